package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/guard"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/kube"
)

// Attachment names an API server and an emulator that already run.
type Attachment struct {
	// Kubeconfig is only read. Context defaults to its current one.
	Kubeconfig, Context string
	// Endpoint is the URL of LocalStack or moto.
	Endpoint string
	// AllowedHosts may be used although they are not loopback. AWS's own never are.
	AllowedHosts []string
}

func (a *Attachment) endpoint() string { return strings.TrimRight(a.Endpoint, "/") }

// attach checks both addresses before it connects to either, and both servers before it records anything.
func (s *Sandbox) attach(ctx context.Context, options Options) error {
	attachment := options.Attach
	hosts := guard.Hosts{Allowed: attachment.AllowedHosts}
	if err := hosts.Check("the AWS endpoint", attachment.endpoint()); err != nil {
		return err
	}
	kubeconfig, err := attachment.privateKubeconfig("nodeclass-" + s.name)
	if err != nil {
		return fmt.Errorf("reading the kubeconfig %s: %w", attachment.Kubeconfig, err)
	}
	server, err := connect(hosts, kubeconfig)
	if err != nil {
		return err
	}
	if earlier, err := s.server(); err == nil && earlier.Address() != server.Address() {
		return fmt.Errorf("the sandbox %q exists, with the API server at %s; remove it with `%s`, or give another --name", s.name, earlier.Address(), s.command("down"))
	}
	emulator, err := hosts.Identify(ctx, attachment.endpoint())
	if err != nil {
		return err
	}
	options.Progress("emulator", emulator+" answers at "+attachment.endpoint())
	if err := server.CheckFree(ctx, s.name); err != nil {
		return err
	}
	options.Progress("cluster", server.Address()+" has no Karpenter, no CAPA and no node on AWS")
	text, err := clientcmd.Write(*kubeconfig)
	if err != nil {
		return fmt.Errorf("encoding the sandbox's kubeconfig: %w", err)
	}
	s.record.Endpoint, s.record.AllowedHosts = attachment.endpoint(), attachment.AllowedHosts
	if err := s.save(); err != nil {
		return err
	}
	return s.folder.WriteKubeconfig(text)
}

// privateKubeconfig copies one context, so that switching contexts in the user's file cannot move the sandbox.
func (a *Attachment) privateKubeconfig(context string) (*clientcmdapi.Config, error) {
	kubeconfig, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: a.Kubeconfig}).Load()
	if err != nil {
		return nil, err
	}
	if kubeconfig.CurrentContext = cmp.Or(a.Context, kubeconfig.CurrentContext); kubeconfig.CurrentContext == "" {
		return nil, errors.New("it has no current context; name one with --context")
	}
	if err := cmp.Or(clientcmdapi.MinifyConfig(kubeconfig), clientcmdapi.FlattenConfig(kubeconfig)); err != nil {
		return nil, err
	}
	chosen := kubeconfig.Contexts[kubeconfig.CurrentContext]
	chosen.Namespace = ""
	kubeconfig.Contexts, kubeconfig.CurrentContext = map[string]*clientcmdapi.Context{context: chosen}, context
	return kubeconfig, nil
}

func connect(hosts guard.Hosts, kubeconfig *clientcmdapi.Config) (*kube.Server, error) {
	config, err := clientcmd.NewDefaultClientConfig(*kubeconfig, nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	return kube.Connect(hosts, config)
}
