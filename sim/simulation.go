package sim

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/near"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// question is how the commands differ.
type question struct {
	plan, verify bool
	// stored gives results to the objects that only the state has.
	stored bool
	target *Target
}

// simulation is the frame around one run of the engines.
type simulation struct {
	input   Input
	run     *engine.Run
	skipped []report.Skipped
	// clusterSchemas are the state's own CRDs, which outrank the linked ones.
	clusterSchemas map[kindVersion]lazySchema
}

var kubernetesVersion = regexp.MustCompile(`^v?(1\.\d+)(\.\d+)?$`)

func simulate(ctx context.Context, input Input, asked question) (*simulation, error) {
	s, err := newSimulation(input)
	if err != nil {
		return nil, err
	}
	s.run.Planning, s.run.Verifying = asked.plan, asked.verify
	if err := s.takeIn(asked); err != nil {
		return nil, err
	}
	if err := engine.Each(ctx, s.run.Objects(), func(object *engine.Object) error { return s.admit(ctx, object) }); err != nil {
		return nil, err
	}
	if asked.target != nil {
		if err := s.focus(*asked.target); err != nil {
			return nil, err
		}
	}
	if asked.plan || s.run.Focus != nil && s.run.Focus.Kind.Explained {
		s.compareSpecs()
	}
	for _, e := range engines {
		if e.Simulate == nil {
			continue
		}
		if crash := engine.Recover(func() { err = e.Simulate(ctx, s.run) }); crash != nil {
			return nil, fmt.Errorf("internal error, please report it: %w", crash)
		}
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func newSimulation(input Input) (*simulation, error) {
	if err := checkNames(input); err != nil {
		return nil, err
	}
	run := &engine.Run{
		Account:      input.Account,
		Now:          cmp.Or(input.Now, time.Now()).UTC().Truncate(time.Second),
		ClusterName:  input.ClusterName,
		FeatureGates: input.FeatureGates,
	}
	if run.Account == nil {
		run.Account = account.New()
	}
	if input.KubernetesVersion != "" {
		parts := kubernetesVersion.FindStringSubmatch(input.KubernetesVersion)
		if parts == nil {
			return nil, fmt.Errorf("the Kubernetes version %q must read like 1.34", input.KubernetesVersion)
		}
		run.KubernetesVersion = parts[1]
	}
	return &simulation{input: input, run: run, skipped: []report.Skipped{}}, nil
}

// checkNames refuses a misspelt rule or gate, which would otherwise do nothing without a word.
func checkNames(input Input) error {
	var gates []string
	for _, e := range engines {
		gates = append(gates, e.FeatureGates...)
	}
	for _, gate := range slices.Sorted(maps.Keys(input.FeatureGates)) {
		if !slices.Contains(gates, gate) {
			return fmt.Errorf("no controller has the feature gate %q%s", gate, didYouMean(gate, gates))
		}
	}
	for _, id := range input.Ignore {
		if _, err := Rule(id); err != nil {
			return err
		}
	}
	return nil
}

// Rule returns the rule with an id.
func Rule(id string) (report.Rule, error) {
	var ids []string
	for _, rule := range Rules() {
		if rule.ID == id {
			return rule, nil
		}
		ids = append(ids, rule.ID)
	}
	return report.Rule{}, fmt.Errorf("there is no rule %q%s", id, cmp.Or(didYouMean(id, ids), "; the command rules lists them"))
}

func didYouMean(typed string, candidates []string) string {
	if meant, ok := near.Closest(typed, candidates); ok {
		return fmt.Sprintf("; did you mean %q?", meant)
	}
	return ""
}
