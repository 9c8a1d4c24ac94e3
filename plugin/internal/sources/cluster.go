package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/cluster"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/status"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
)

// connection is the way to the kubeconfig's cluster, opened when it is first asked for.
type connection struct {
	line   *status.Line
	flags  *genericclioptions.ConfigFlags
	client func() (*cluster.Client, error)
	// allNamespaces is -A, of the commands that have it.
	allNamespaces bool
}

// Help explains these, and only names the rest of kubectl's connection flags.
var everydayFlags = []string{"kubeconfig", "context", "as", "request-timeout"}

func addConnectionFlags(command *cobra.Command, namespace *string, line *status.Line) *connection {
	c := newConnection(genericclioptions.NewConfigFlags(true), line)
	set := pflag.NewFlagSet("connection", pflag.ContinueOnError)
	c.flags.Namespace = nil // offline sources take -n too, so it is declared with them
	c.flags.AddFlags(set)
	c.flags.Namespace = namespace
	set.Lookup("request-timeout").Usage = "How long to wait for one answer of the cluster, such as 10s; 0 is for ever"
	set.VisitAll(func(flag *pflag.Flag) { flag.Hidden = !slices.Contains(everydayFlags, flag.Name) })
	command.Flags().AddFlagSet(set)
	c.completeFlags(command)
	return c
}

func newConnection(flags *genericclioptions.ConfigFlags, line *status.Line) *connection {
	warn := func(message string) { line.Warn(message) }
	connect := func() (*cluster.Client, error) {
		client, err := cluster.Connect(flags, warn)
		if err == nil {
			client.Progress = line.Listed
		}
		return client, err
	}
	return &connection{line: line, flags: flags, client: sync.OnceValues(connect)}
}

// Cluster returns the client of the kubeconfig's cluster. It sends no request.
func (c *connection) Cluster() (*cluster.Client, error) {
	client, err := c.client()
	if errors.Is(err, cluster.ErrNoKubeconfig) {
		return nil, fmt.Errorf("%w; set KUBECONFIG, give what runs today with --state, or try --demo", err)
	}
	return client, err
}

// GivenNamespace is the value of -n.
func (c *connection) GivenNamespace() string { return *c.flags.Namespace }

func (c *connection) lacksKubeconfig() bool {
	_, err := c.client()
	return errors.Is(err, cluster.ErrNoKubeconfig)
}

// clusterSource lays what bears on a scope, of the cluster's objects, under those that there are.
type clusterSource struct {
	*connection
	scope lookup.Scope
}

// Fill implements source.Source.
func (c clusterSource) Fill(ctx context.Context, facts *source.Facts) error {
	client, err := c.Cluster()
	if err != nil {
		return err
	}
	scope := c.scope
	scope.Manifests = slices.Concat(facts.Manifests, facts.Base)
	scope.Namespace = cmp.Or(scope.Namespace, facts.Namespace)
	if len(scope.Manifests) > 0 || scope.Target != nil {
		scope.Namespace, facts.Namespace = client.Namespace, client.Namespace
	}
	if c.allNamespaces {
		scope.Namespace = ""
	}
	if c.allNamespaces && len(scope.Manifests) == 0 {
		facts.Namespace = ""
	}
	state, err := client.ReadScope(ctx, scope)
	if err != nil {
		return err
	}
	if err := c.checkSubjects(state, scope); err != nil {
		return err
	}
	c.line.Warn(state.Warnings()...)
	facts.State = append(state.Objects, facts.State...)
	facts.Listed = state.Listed()
	facts.Refused = state.Refused()
	facts.ServerVersion = state.ServerVersion
	return nil
}

// checkSubjects refuses to go on without the stored form of what was asked about: an update would pass for a new object.
func (c clusterSource) checkSubjects(state cluster.State, scope lookup.Scope) error {
	if scope.Target != nil {
		kind, err := inventory.KindNamed(scope.Target.Kind)
		if err != nil {
			return err
		}
		return state.Err(kind)
	}
	for _, read := range scope.Manifests {
		kind, _ := inventory.KindOf(read.GroupVersionKind().GroupKind())
		if err := state.Err(kind); cluster.IsNotServed(err) {
			c.line.Warn(err.Error() + ", so applying its manifests would fail")
		} else if err != nil && slices.Contains(inventory.Kinds(), kind) {
			return fmt.Errorf("%w\nwithout the stored objects there is nothing to compare with; simulate needs none", err)
		}
	}
	if len(scope.Manifests) == 0 {
		return state.ErrOfAll(inventory.Kinds())
	}
	return nil
}

// Contexts returns the names of the kubeconfig's.
func (c *connection) Contexts() []string {
	config, err := c.flags.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return nil // connecting has said so
	}
	return slices.Sorted(maps.Keys(config.Contexts))
}

// InContext returns a loader for another context of the kubeconfig. The flags that name a server or a credential stay behind.
func (l *Loader) InContext(name string) *Loader {
	flags := *l.Flags
	flags.given.Namespace = ""
	flags.Line = status.New(io.Discard) // the caller redirects it
	config := genericclioptions.NewConfigFlags(true)
	config.Context = &name
	config.KubeConfig = l.flags.KubeConfig
	config.Timeout = l.flags.Timeout
	config.Impersonate = l.flags.Impersonate
	config.ImpersonateUID = l.flags.ImpersonateUID
	config.ImpersonateGroup = l.flags.ImpersonateGroup
	flags.connection = newConnection(config, flags.Line)
	flags.allNamespaces = l.allNamespaces
	return &Loader{&flags}
}
