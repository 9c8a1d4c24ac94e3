package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/cluster"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/status"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/capture"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/redact"
)

// Capture is a snapshot about to be taken: its files are read and its connections checked.
type Capture struct {
	// AWS and Cluster are nil for a half that is left out, or that files stand in for.
	AWS     *capture.Reader
	Cluster *cluster.Client

	line  *status.Line
	facts source.Facts
}

// Halves says which of AWS and the cluster a capture must not read.
type Halves struct{ NoAWS, NoCluster bool }

// Region returns the region that a capture would read, or "".
func (l *Loader) Region(ctx context.Context) (string, error) {
	return capture.ConfiguredRegion(ctx, l.awsConnection().options)
}

// StartCapture does all that can fail quickly.
func (l *Loader) StartCapture(ctx context.Context, halves Halves) (c *Capture, err error) {
	if err := l.check(State); err != nil {
		return nil, err
	}
	c = &Capture{line: l.Line}
	if c.facts, err = l.loadLocal(ctx); err != nil {
		return nil, err
	}
	settings := c.facts.Input
	settings.Manifests, settings.State = nil, nil
	if _, err := sim.Simulate(ctx, settings); err != nil { // a misspelt gate or version
		return nil, err
	}
	if !halves.NoCluster && !l.offline() && (l.live || len(l.files.States) == 0) {
		if c.Cluster, err = l.client(); err == nil {
			_, err = c.Cluster.Read(ctx, nil)
		}
		if err != nil {
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w\n--no-cluster captures AWS alone", err))
		}
	}
	if !halves.NoAWS && !l.offline() {
		if c.AWS, err = l.awsConnection().connect(ctx, c.facts.Account, c.Cluster != nil, l.Called); err != nil {
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w\n--no-aws captures the cluster alone", err))
		}
	}
	if l.offline() && halves.NoAWS {
		c.facts.Account = nil
	} else if l.offline() && halves.NoCluster {
		c.facts.State, c.facts.Reads = nil, nil
	}
	return c, nil
}

// Take reads the cluster, and then what its objects need of AWS. The state comes back redacted.
func (c *Capture) Take(ctx context.Context) (capture.Snapshot, error) {
	// Facts from an earlier snapshot stay as old as they are.
	snapshot := capture.Snapshot{CapturedAt: cmp.Or(c.facts.CapturedAt, c.facts.Now, time.Now())}
	scope := lookup.Scope{Manifests: c.facts.Manifests, Namespace: c.facts.Namespace}
	state, err := c.readState(ctx, scope)
	if err != nil {
		return snapshot, err
	}
	if state.Objects, err = redact.ForSnapshot(state.Objects); err != nil {
		return snapshot, err
	}
	if len(state.Reads) > 0 {
		snapshot.State, c.facts.State, c.facts.Listed = &state, state.Objects, scope.Listed(state)
		c.facts.ServerVersion = state.ServerVersion
	}
	if c.AWS != nil {
		warnings, err := c.AWS.ReadAll(ctx, c.facts.Input)
		c.line.Warn(warnings...)
		if err != nil {
			return snapshot, err
		}
		if failures := c.AWS.Failures(); len(failures) > 0 {
			return snapshot, fmt.Errorf("nothing was written, since reading AWS failed: %s", strings.Join(failures, ", "))
		}
	}
	if c.AWS != nil || c.facts.Account != nil && len(c.facts.Account.Counts()) > 0 {
		snapshot.Account = c.facts.Account
	}
	if snapshot.Account == nil && snapshot.State == nil {
		return snapshot, errors.New("with both halves left out there is nothing to capture")
	}
	return snapshot, nil
}

func (c *Capture) readState(ctx context.Context, scope lookup.Scope) (manifest.State, error) {
	files := manifest.State{Objects: c.facts.State, Reads: c.facts.Reads, ServerVersion: c.facts.ServerVersion}
	if c.Cluster == nil {
		return askFiles(files, scope), nil
	}
	var state manifest.State
	served, err := c.Cluster.Served(ctx)
	if err != nil {
		return state, err
	}
	err = c.ask(ctx, &state, scope.SnapshotQueries(served))
	if err == nil {
		err = c.ask(ctx, &state, scope.SnapshotFollowUps(slices.Concat(state.Objects, files.Objects)))
	}
	state.Objects = append(state.Objects, files.Objects...)
	return state, err
}

func (c *Capture) ask(ctx context.Context, state *manifest.State, queries []lookup.Query) error {
	found, err := c.Cluster.Read(ctx, queries)
	state.Objects = append(state.Objects, found.Objects...)
	state.ServerVersion = found.ServerVersion
	for _, answer := range found.Answers {
		read := answer.Query.Read()
		if apierrors.IsForbidden(answer.Err) {
			read.Problem = manifest.Denied
		} else if answer.Err != nil && !cluster.IsNotServed(answer.Err) {
			return fmt.Errorf("nothing was written, since reading the cluster failed: %w", answer.Err)
		}
		state.Reads = append(state.Reads, read)
	}
	return err
}

// askFiles reads exports as if they were a cluster, which has all of a kind if they hold any.
// A Secret or ConfigMap that nothing names stays behind.
func askFiles(files manifest.State, scope lookup.Scope) manifest.State {
	if len(files.Reads) > 0 {
		return files
	}
	byName := map[inventory.Kind]bool{}
	for _, query := range lookup.SnapshotQueriesOfAnyName() {
		byName[query.Kind] = true
	}
	named, held := map[manifest.Read]bool{}, map[inventory.Kind]bool{}
	followUps := scope.SnapshotFollowUps(files.Objects)
	for _, query := range followUps {
		named[query.Read()] = true
	}
	var state manifest.State
	for _, object := range files.Objects {
		kind, known := inventory.KindOf(object.GroupVersionKind().GroupKind())
		if groupKind := object.GroupVersionKind().GroupKind(); lookup.IsUndeclared(groupKind) {
			kind, known = inventory.Kind{GroupKind: groupKind}, true
		}
		own := lookup.Query{Kind: kind, Namespace: cmp.Or(object.GetNamespace(), scope.Namespace, "default"), Name: object.GetName()}
		if !byName[kind] || named[own.Read()] {
			state.Objects = append(state.Objects, object)
		}
		if known && !held[kind] && !byName[kind] {
			state.Reads = append(state.Reads, lookup.Query{Kind: kind}.Read())
		}
		held[kind] = true
	}
	for _, query := range followUps {
		if held[query.Kind] {
			state.Reads = append(state.Reads, query.Read())
		}
	}
	return state
}
