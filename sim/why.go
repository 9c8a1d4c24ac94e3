package sim

import (
	"context"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Why gives the result of one object, from the manifests or the state, with the causes and choices behind it.
func Why(ctx context.Context, input Input, target Target) (*report.Report, error) {
	s, object, err := simulateOne(ctx, input, target)
	if err != nil {
		return nil, err
	}
	explained := s.report(nil)
	explained.Skipped = []report.Skipped{}
	explained.Results = []report.Result{s.result(object)}
	return explained, nil
}
