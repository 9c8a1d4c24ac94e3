package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/fixtures"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

// Need is what a command cannot do without.
type Need int

const (
	// Manifests are needed by simulate.
	Manifests Need = iota
	// State is needed by what compares with the cluster.
	State
	// Objects are needed by what looks at one object, be it a manifest or a stored one.
	Objects
)

// Load reads what the flags name, for a command that is about all of it.
func (f *Flags) Load(ctx context.Context, need Need) (sim.Input, error) {
	return f.LoadFor(ctx, need, sim.Scope{})
}

// LoadFor reads what the flags name and, of a cluster, only what bears on the scope.
// The scope's manifests, if it has any, take the place of those of the flags.
func (f *Flags) LoadFor(ctx context.Context, need Need, scope sim.Scope) (sim.Input, error) {
	if err := f.check(need); err != nil {
		return sim.Input{}, err
	}
	input, err := f.loadFiles(ctx)
	if err != nil {
		return input, err
	}
	if scope.Manifests != nil {
		input.Manifests = scope.Manifests
	}
	if f.UsesCluster(need) {
		err = f.loadCluster(ctx, &input, scope)
	}
	return input, err
}

// UsesCluster reports whether the state comes from the kubeconfig's cluster, since nothing stands in for it.
func (f *Flags) UsesCluster(need Need) bool {
	if f.demo || len(f.states) > 0 {
		return false
	}
	return need == State || need == Objects && !f.hasManifests()
}

func (f *Flags) loadFiles(ctx context.Context) (sim.Input, error) {
	input, err := f.settings()
	if err != nil {
		return input, err
	}
	input.Account = account.New()
	if f.demo {
		if err := loadDemo(ctx, &input); err != nil {
			return input, fmt.Errorf("reading the demo: %w", err)
		}
	}
	// Side by side, but the error that is reported does not depend on which is faster.
	var group sync.WaitGroup
	var manifestsErr, stateErr error
	group.Go(func() { manifestsErr = f.loadManifests(ctx, &input) })
	group.Go(func() { stateErr = f.loadState(ctx, &input) })
	accountErr := input.Account.Load(ctx, f.accounts...)
	group.Wait()
	if err := cmp.Or(manifestsErr, stateErr, accountErr); err != nil {
		return input, err
	}
	input.Account.AssumeRegion(f.region)
	return input, nil
}

func (f *Flags) hasManifests() bool {
	return len(f.files) > 0 || f.kustomize != ""
}

func (f *Flags) check(need Need) error {
	switch {
	case slices.Contains(f.files, "-") && slices.Contains(f.states, "-"):
		return errors.New("only one of -f and --state can read standard input")
	case need == Manifests && !f.hasManifests() && !f.demo:
		return errors.New("give manifests with -f or -k, or try --demo")
	}
	return nil
}

func loadDemo(ctx context.Context, input *sim.Input) error {
	demo, err := fixtures.Demo(ctx)
	input.Manifests, input.State, input.Account = demo.Manifests, demo.State, demo.Account
	input.Now = cmp.Or(input.Now, demo.Now)
	return err
}

func (f *Flags) loadManifests(ctx context.Context, input *sim.Input) error {
	if !f.hasManifests() {
		return nil
	}
	variables, err := f.lookupVariable()
	if err != nil {
		return err
	}
	input.Manifests, err = manifest.Load(ctx, manifest.Options{
		Paths: f.files, Recursive: f.recursive, Kustomize: f.kustomize, Stdin: f.streams.In, Variables: variables,
	})
	if err == nil && len(input.Manifests) == 0 {
		names := slices.DeleteFunc(append(slices.Clone(f.files), f.kustomize), func(name string) bool { return name == "" })
		if i := slices.Index(names, "-"); i >= 0 {
			names[i] = "standard input"
		}
		return fmt.Errorf("there is no object in %s", strings.Join(names, ", "))
	}
	return err
}

func (f *Flags) loadState(ctx context.Context, input *sim.Input) error {
	stored, err := manifest.Load(ctx, manifest.Options{Paths: f.states, Recursive: f.recursive, Stdin: f.streams.In})
	input.State = append(input.State, stored...)
	return err
}
