package printer

import (
	"bufio"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Changes returns just the changes and the headline of a plan, coloured and wrapped for a pane of the terminal UI.
func Changes(rep *report.Report, width int) string {
	var text strings.Builder
	p := &page{out: bufio.NewWriter(&text), colour: true, width: width}
	results := resultsByRef(rep)
	for _, change := range rep.Changes {
		if !quiet(change) || len(rep.Changes) == 1 {
			p.blank()
			p.change(change, report.Result{Actions: results[change.Ref()].Actions})
		}
	}
	p.blank()
	p.paragraph(0, span{}, bold.of("%s", planSummary(rep, nil)))
	_ = p.flush() // a Builder cannot fail
	return text.String()
}
