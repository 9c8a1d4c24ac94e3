package edit

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// failure tells one fault from another, whatever words and values the message has.
type failure struct{ object, rule, field string }

// NewlyFailing names the objects that fail after the edit in a way in which they did not fail before.
func (p *Plan) NewlyFailing(ctx context.Context) ([]string, error) {
	after := failuresOf(p.Report)
	if len(after) == 0 {
		return nil, nil
	}
	old, err := sim.Plan(ctx, p.before)
	if err != nil {
		return nil, fmt.Errorf("planning without the edit: %w", err)
	}
	before := failuresOf(old)
	var objects []string
	for _, found := range after {
		if !slices.Contains(before, found) && !slices.Contains(objects, found.object) {
			objects = append(objects, found.object)
		}
	}
	return objects, nil
}

func failuresOf(rep *report.Report) []failure {
	var failures []failure
	for _, result := range rep.Results {
		if result.Verdict == report.NotReady {
			failures = append(failures, failure{object: result.Ref()})
		}
		for _, finding := range result.Findings {
			if finding.Severity == report.Error {
				failures = append(failures, failure{result.Ref(), finding.Rule, finding.Field})
			}
		}
	}
	return failures
}
