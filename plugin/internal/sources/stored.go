package sources

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/cluster"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
)

// Namespace is where to look for stored objects, and "" for everywhere.
// Files have no current namespace, so without -n all of theirs count.
func (l *Loader) Namespace() (string, error) {
	if l.allNamespaces {
		return "", nil
	} else if !l.UsesCluster(State) {
		return l.given.Namespace, nil
	}
	client, err := l.Cluster()
	if err != nil {
		return "", err
	}
	return client.Namespace, nil
}

// Stored answers queries from the cluster. Where files stand in for it, it returns all that they hold, and answers only where a snapshot failed.
func (l *Loader) Stored(ctx context.Context, queries []lookup.Query) (sim.Input, cluster.State, error) {
	if !l.UsesCluster(State) {
		facts, err := l.load(ctx, State, lookup.Scope{})
		return facts.Input, failedReads(facts), err
	}
	client, err := l.Cluster()
	if err != nil {
		return sim.Input{}, cluster.State{}, err
	}
	state, err := client.Read(ctx, queries)
	if err != nil {
		return sim.Input{}, state, err
	}
	if l.UsesSandbox() {
		if state.Objects, err = l.overKeptAside(state.Objects); err != nil {
			return sim.Input{}, state, err
		}
	}
	input, err := l.InputOf(state)
	if err != nil {
		return input, state, err
	}
	laidOver, err := l.files.ReadState(ctx)
	input.State = append(input.State, laidOver.Objects...)
	return input, state, err
}

// InputOf returns an input with a cluster's state and the flags' settings, and reads nothing.
func (l *Loader) InputOf(state cluster.State) (sim.Input, error) {
	input, err := l.settings()
	input.State, input.Listed = slices.Clip(state.Objects), state.Listed()
	if !l.UsesSandbox() { // its API server stands in for a cluster of any version
		input.ServerVersion = state.ServerVersion
	}
	return input, err
}

// TakeManifests reads -f and -k for a command to which they only name objects. Later loads leave them out.
func (l *Loader) TakeManifests(ctx context.Context) ([]*manifest.Object, error) {
	var input sim.Input
	err := l.files.FillManifests(ctx, &input)
	l.TakePaths()
	l.files.Commands = nil
	return input.Manifests, err
}

// FindOne returns a stored object. Of a cluster it reads no other kind.
func (l *Loader) FindOne(ctx context.Context, target sim.Target) (sim.Input, *manifest.Object, error) {
	kind, err := inventory.KindNamed(target.Kind)
	if err != nil {
		return sim.Input{}, nil, err
	}
	namespace, err := l.Namespace()
	if err != nil {
		return sim.Input{}, nil, err
	}
	input, state, err := l.Stored(ctx, []lookup.Query{{Kind: kind, Namespace: namespace, Name: target.Name}})
	if err != nil {
		return input, nil, err
	}
	object, err := Pick(inventory.New(input).Objects(kind), kind, namespace, target.Name)
	if err != nil {
		return input, nil, cmp.Or(state.Err(kind), err)
	}
	return input, object, nil
}

// overKeptAside lays the objects of the sandbox's API server over those that it cannot hold.
func (l *Loader) overKeptAside(served []*manifest.Object) ([]*manifest.Object, error) {
	box, err := l.Sandbox()
	if err != nil {
		return nil, err
	}
	aside, err := box.KeptAside()
	return cluster.Latest(append(aside, served...)), err
}

// NotCapturedError means that a snapshot asked for a kind, and was denied it or failed to read it.
type NotCapturedError struct {
	Kind    inventory.Kind
	Problem string
}

func (e *NotCapturedError) Error() string {
	return "the snapshot could not read " + e.Kind.Resource() + " (" + e.Problem + ")"
}

// failedReads gives the reads of snapshots that went wrong as a cluster's answers, unless another read makes up for them.
func failedReads(facts source.Facts) cluster.State {
	var state cluster.State
	for _, read := range facts.Reads {
		kind, known := inventory.KindOf(schema.ParseGroupKind(read.Kind))
		if known && read.Problem != "" && !facts.Listed[kind.GroupKind] {
			state.Answers = append(state.Answers, cluster.Answer{Query: lookup.Query{Kind: kind}, Err: &NotCapturedError{kind, read.Problem}})
		}
	}
	return state
}

// LoadSelection reads all that bears on some stored objects. unread are the kinds that were denied or whose read failed.
func (l *Loader) LoadSelection(ctx context.Context, selection *Selection) (_ sim.Input, unread []inventory.Kind, err error) {
	scope := selection.Scope()
	facts, err := l.load(ctx, State, scope)
	if err != nil {
		return facts.Input, nil, err
	}
	failed := failedReads(facts)
	fromCluster := l.UsesCluster(State)
	for _, query := range scope.Queries() {
		listed, asked := facts.Listed[query.Kind.GroupKind]
		refused := fromCluster && asked && !listed && !query.Partial
		if (refused || failed.Err(query.Kind) != nil) && !slices.Contains(unread, query.Kind) {
			unread = append(unread, query.Kind)
		}
	}
	return facts.Input, unread, nil
}

// SoleKindNamed asks the cluster which kind has an object of a name, so that no more need be read than bears on that.
// The default kind outranks the others. It is "" if that does not settle it.
func (l *Loader) SoleKindNamed(ctx context.Context, namespace, name string) string {
	client, err := l.Cluster()
	if err != nil {
		return ""
	}
	queries := lo.Map(inventory.NamedKinds(), func(kind inventory.Kind, _ int) lookup.Query {
		return lookup.Query{Kind: kind, Namespace: namespace, Name: name}
	})
	for _, some := range [][]lookup.Query{queries[:1], queries[1:]} {
		state, _ := client.Read(ctx, some) // the load that follows meets the same error
		if len(state.Objects) == 1 {
			return state.Objects[0].GetKind()
		}
	}
	return ""
}
