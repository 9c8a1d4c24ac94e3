package private

import (
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// NothingToRender is a kind's answer for an object whose document would hold a digest. What would boot is then unknown.
func NothingToRender(object *engine.Object) []report.Document {
	if object.Result.Verdict == report.Ready {
		object.Result.Verdict = report.Unknown
	}
	return nil
}
