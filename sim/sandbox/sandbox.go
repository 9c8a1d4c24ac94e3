// Package sandbox runs the simulator against an API server and an AWS emulator that are there to be changed.
// It writes only to a cluster that Up has marked, and to an emulator, with dummy credentials.
// Of Up, Load and Down only one works on a sandbox at a time, in any process. Another fails at once.
package sandbox

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/emulator"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/guard"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/kube"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/store"
)

// DefaultName is that of the sandbox when there is no need for several.
const DefaultName = "default"

// Sandbox is one that Up has recorded. Open and Up return one.
type Sandbox struct {
	name   string
	folder store.Folder
	record store.Record
}

// Names returns those of all sandboxes, sorted.
func Names() ([]string, error) { return store.Names() }

// Open returns a sandbox that is up. It opens no connection.
func Open(name string) (*Sandbox, error) {
	s, found, err := find(name)
	switch {
	case err != nil:
		return nil, err
	case !found:
		return nil, s.missing()
	case !s.record.Ready:
		return nil, fmt.Errorf("the sandbox %q is only half made; run `%s` again, or `%s`", name, s.command("up"), s.command("down"))
	default:
		return s, s.hosts().Check("the AWS endpoint", s.record.Endpoint)
	}
}

func find(name string) (s *Sandbox, found bool, err error) {
	s = &Sandbox{name: name}
	if s.folder, err = store.Named(name); err == nil {
		found, err = s.folder.Read(store.RecordFile, &s.record)
	}
	return s, found, err
}

func (s *Sandbox) missing() error {
	others := ""
	if names, _ := Names(); len(names) > 0 { // only a hint
		others = ", only " + strings.Join(names, ", ")
	}
	return fmt.Errorf("there is no sandbox %q%s; make it with `%s`", s.name, others, s.command("up"))
}

func (s *Sandbox) command(verb string) string {
	if s.name != DefaultName {
		verb += " --name " + s.name
	}
	return "kubectl nodeclass sandbox " + verb
}

func (s *Sandbox) save() error { return s.folder.Write(store.RecordFile, s.record) }

func (s *Sandbox) hosts() guard.Hosts { return guard.Hosts{Allowed: s.record.AllowedHosts} }

func (s *Sandbox) emulator() emulator.Emulator {
	return emulator.Emulator{Hosts: s.hosts(), Endpoint: s.record.Endpoint, Region: s.record.Region}
}

// server reads the private kubeconfig and no other.
func (s *Sandbox) server() (*kube.Server, error) {
	kubeconfig, err := clientcmd.LoadFromFile(s.folder.Kubeconfig())
	if err != nil {
		return nil, fmt.Errorf("reading the sandbox's kubeconfig: %w", err)
	}
	return connect(s.hosts(), kubeconfig)
}

func (s *Sandbox) cluster(ctx context.Context) (*kube.Cluster, error) {
	server, err := s.server()
	if err != nil {
		return nil, err
	}
	cluster, err := server.Marked(ctx, s.record.ID)
	switch {
	case err == nil || ctx.Err() != nil:
		return cluster, err
	case s.record.Runtime != "":
		return nil, fmt.Errorf("%w\n`%s` brings the sandbox back", err, s.command("up"))
	default:
		return nil, fmt.Errorf("%w\nif the sandbox's server is gone, forget it with `%s` and attach again", err, s.command("down"))
	}
}

// Kubeconfig returns the path of the sandbox's private kubeconfig, once it has seen the mark on that cluster.
func (s *Sandbox) Kubeconfig(ctx context.Context) (string, error) {
	if _, err := s.cluster(ctx); err != nil {
		return "", err
	}
	return s.folder.Kubeconfig(), nil
}
