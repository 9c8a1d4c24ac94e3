// Package sources turns the flags that every command shares into the simulator's input.
package sources

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/status"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/capture"
)

// Flags say where the facts come from.
type Flags struct {
	// Line takes the warnings of a load, and the progress of the command.
	*status.Line
	streams genericiooptions.IOStreams

	files     []string
	recursive bool
	kustomize string
	variables []string
	env       bool

	accounts []string
	states   []string
	snapshot string
	live     bool
	demo     bool
	sandbox  sandboxFlag
	aws      capture.Options

	connection *connection

	namespace         string
	region            string
	clusterName       string
	kubernetesVersion string
	featureGates      []string
	now               string
	ignore            []string
	applier           string
	fieldManager      string
}

// AddFlags gives a command the shared flags.
func AddFlags(command *cobra.Command, streams genericiooptions.IOStreams) *Flags {
	f := &Flags{Line: status.New(streams.ErrOut), streams: streams}
	flags := command.Flags()
	flags.StringSliceVarP(&f.files, "filename", "f", nil, "Manifests: a file, a folder, a URL, or - for standard input")
	flags.BoolVarP(&f.recursive, "recursive", "R", false, "Read the subfolders of -f, --state and --account too")
	flags.StringVarP(&f.kustomize, "kustomize", "k", "", "Manifests: a kustomization's folder")
	flags.StringArrayVar(&f.variables, "var", nil, "A value for ${NAME} in the manifests, old and new, as NAME=VALUE")
	flags.BoolVar(&f.env, "env", false, "Take values for ${NAME} from the environment")
	flags.StringArrayVar(&f.accounts, "account", nil, "AWS facts: a file or folder of AWS CLI output, or a snapshot")
	flags.StringArrayVar(&f.states, "state", nil, "The cluster's objects today: a file or folder of kubectl get -o yaml output, or a snapshot")
	flags.StringVar(&f.snapshot, "snapshot", "", "AWS facts and the cluster's objects, from a file that the snapshot command wrote")
	flags.BoolVar(&f.live, "live", false, "AWS facts straight from AWS, read-only, and the objects of the kubeconfig's cluster")
	flags.StringVar(&f.aws.Profile, "profile", "", "The AWS profile, for --live and snapshot")
	flags.StringVar(&f.aws.Endpoint, "aws-endpoint-url", "", "Another endpoint than AWS's own, for --live and snapshot")
	flags.DurationVar(&f.aws.Timeout, "aws-timeout", capture.DefaultTimeout, "How long to wait for one answer of AWS")
	flags.BoolVar(&f.demo, "demo", false, "Use the built-in example's manifests, account and state")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "The namespace of objects that name none")
	flags.StringVar(&f.region, "region", "", "The AWS region to read, or that of account files that give none")
	flags.StringVar(&f.clusterName, "cluster-name", "", "Karpenter's cluster name (default: from its Deployment, else the account's only EKS cluster)")
	flags.StringVar(&f.kubernetesVersion, "kubernetes-version", "", "The Kubernetes version, such as 1.35, to rehearse an upgrade (default: the EKS cluster's)")
	flags.StringSliceVar(&f.featureGates, "feature-gates", nil, "The controllers' gates, as NAME=true,… (default: from their Deployments, else upstream's)")
	flags.StringVar(&f.now, "now", "", "The clock, such as 2026-01-31T12:00:00Z (default: the present)")
	flags.StringSliceVar(&f.ignore, "ignore", nil, "Rules to silence, by id")
	flags.StringVar(&f.applier, "applier", "", "The tool that applies the manifests: kubectl, server-side or helm (default: what each stored object shows)")
	flags.StringVar(&f.fieldManager, "field-manager", "", "The field manager of a server-side apply (default: what each stored object shows)")
	for _, name := range []string{"filename", "kustomize", "state", "account", "snapshot"} {
		flag := flags.Lookup(name)
		flag.Value, flag.DefValue = path{flag.Value}, ""
	}
	f.connection = addConnectionFlags(command, &f.namespace, func(message string) { f.Warn(message) })
	f.addSandboxFlag(command)
	return f
}

// path is a flag that refuses the empty value of an unset variable, which would read as if the flag were not given.
type path struct{ pflag.Value }

func (p path) Set(value string) error {
	if value == "" {
		return errors.New("the path is empty")
	}
	return p.Value.Set(value)
}

// settings returns an input with all that needs no file.
func (f *Flags) settings() (sim.Input, error) {
	input := sim.Input{
		Namespace:         f.namespace,
		ClusterName:       f.clusterName,
		KubernetesVersion: f.kubernetesVersion,
		FeatureGates:      map[string]bool{},
		Ignore:            f.ignore,
		Applier:           f.applier,
		FieldManager:      f.fieldManager,
	}
	var err error
	if f.now != "" {
		if input.Now, err = time.Parse(time.RFC3339, f.now); err != nil {
			return input, fmt.Errorf("--now %q must read like 2026-01-31T12:00:00Z", f.now)
		}
	}
	for _, gate := range f.featureGates {
		name, value, _ := strings.Cut(gate, "=")
		if input.FeatureGates[strings.TrimSpace(name)], err = strconv.ParseBool(strings.TrimSpace(value)); err != nil {
			return input, fmt.Errorf("--feature-gates %q must read NAME=true or NAME=false", gate)
		}
	}
	return input, nil
}

// lookupVariable returns nil when no substitution was asked for.
func (f *Flags) lookupVariable() (func(string) (string, bool), error) {
	if len(f.variables) == 0 && !f.env {
		return nil, nil
	}
	values := map[string]string{}
	for _, variable := range f.variables {
		name, value, ok := strings.Cut(variable, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("--var %q must read NAME=VALUE", name)
		}
		values[name] = value
	}
	return func(name string) (string, bool) {
		if value, ok := values[name]; ok || !f.env {
			return value, ok
		}
		return os.LookupEnv(name)
	}, nil
}
