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
