package sim

import (
	"context"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// SimulateStored says what the controllers would make of the state as it is. It takes no manifests, and plans nothing.
func SimulateStored(ctx context.Context, input Input) (*report.Report, error) {
	input.Manifests, input.Prune = nil, false
	s, err := simulate(ctx, input, question{stored: true})
	if err != nil {
		return nil, err
	}
	return s.report(s.run.Objects()), nil
}

// DriftStored returns the NodeClaims whose Drifted condition the controller would change. Predicted is the reason, or nil for none.
// A NodeClaim whose drift is undecided is left out.
func DriftStored(ctx context.Context, input Input) ([]report.Difference, error) {
	input.Manifests, input.Prune = nil, false
	s, err := simulate(ctx, input, question{plan: true, verify: true, stored: true})
	if err != nil {
		return nil, err
	}
	var differences []report.Difference
	for _, object := range s.run.Objects() {
		if object.Compared {
			differences = append(differences, s.differences(object, &report.Report{})...)
		}
	}
	return differences, nil
}
