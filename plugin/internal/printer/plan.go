package printer

import (
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	mostNodes     = 8
	mostUndecided = 3
)

func (p *page) plan(rep *report.Report, options Options) {
	results := resultsByRef(rep)
	var bare []report.Change
	for _, change := range rep.Changes {
		result := results[change.Ref()]
		switch {
		case quiet(change) && !p.verbose:
		case isBare(change) && len(result.Actions) == 0:
			bare = append(bare, change)
		default:
			p.blank()
			p.change(change, result)
		}
	}
	p.blank()
	for _, change := range bare {
		p.change(change, results[change.Ref()])
	}
	for _, result := range rep.Results {
		if !healthy(result) || p.verbose && len(result.Findings)+len(particular(result.Unchecked)) > 0 {
			p.blank()
			p.heading(result)
			p.problems(result)
		}
	}
	p.footer(rep)
	if len(rep.Results) > 0 {
		p.line(0, text("Afterwards: %s.", tally(rep.Results)))
	}
	p.paragraph(0, span{}, bold.of("%s", planSummary(rep, options.MaxReplaced)))
}

func resultsByRef(rep *report.Report) map[string]report.Result {
	results := map[string]report.Result{}
	for _, result := range rep.Results {
		results[result.Ref()] = result
	}
	return results
}

// quiet reports whether nothing at all happens to an object.
func quiet(change report.Change) bool {
	return change.Action == report.None && len(change.Replaced)+len(change.Undecided)+len(change.Notes) == 0
}

// isBare reports whether a change has nothing to show below its heading.
func isBare(change report.Change) bool {
	return len(change.Fields)+len(change.Replaced)+len(change.Undecided)+len(change.Notes) == 0 && !change.Uncounted
}

func (p *page) change(change report.Change, result report.Result) {
	look := verbLooks[change.Action]
	p.line(0, look.style.of("%s ", look.mark), bold.of("%s", change.Ref()), faint.of("  %s", changeRemark(change)))
	shown, more := shorten(p, diffLines(change), 2*mostRows)
	for _, line := range shown {
		remark := red.of("  # %s", line.remark)
		if line.remark == "" {
			remark = span{}
		}
		p.line(4, diffStyles[line.mark].of("%s %s", line.mark, line.text), remark)
	}
	if more > 0 {
		p.line(4, andMore(more))
	}
	for _, sentence := range consequences(change) {
		p.paragraph(2, span{}, text("%s", sentence))
	}
	p.nodes(change)
	p.actions(withoutSkips(result.Actions))
	if healthy(result) && !p.verbose {
		p.unchecked(2, particular(result.Unchecked))
	}
}

var diffStyles = map[string]style{"+": green, "-": red, "~": yellow, " ": faint}

func changeRemark(change report.Change) string {
	switch {
	case change.Rejected:
		return "is refused, so none of this takes effect"
	case change.Uncompared:
		return "could not be compared with what is stored"
	case change.Action == report.Create:
		return "is new"
	case change.Action == report.Delete:
		return "gets deleted"
	case change.Action == report.None && len(change.Undecided) == 0:
		return "is unchanged"
	case change.Action == report.None:
		return "has no certain change"
	default:
		return ""
	}
}

func (p *page) nodes(change report.Change) {
	var rows [][]span
	shown, more := shorten(p, change.Replaced, mostNodes)
	for _, replaced := range shown {
		rows = append(rows, []span{text("%s", replaced.Name), text("%s", replaced.Reason), faint.of("%s", replacementRemark(replaced))})
	}
	if more > 0 {
		rows = append(rows, []span{andMore(more)})
	}
	p.table(4, rows)
	p.undecided(2, "undecided: ", change.Undecided)
}

func (p *page) undecided(indent int, label string, entries []report.Undecided) {
	for _, group := range groupByReason(entries) {
		shown, more := shorten(p, group, mostUndecided)
		var names []string
		for _, entry := range shown {
			names = append(names, entry.Name)
		}
		if more > 0 {
			names = append(names, fmt.Sprintf("%d more", more))
		}
		p.paragraph(indent, yellow.of("%s", label), text("%s: %s", strings.Join(names, ", "), group[0].Why))
	}
}

func replacementRemark(replaced report.Replacement) string {
	var parts []string
	if replaced.Already {
		parts = append(parts, "drifted already")
	}
	if replaced.BlockedBy != "" {
		parts = append(parts, "blocked by "+replaced.BlockedBy)
	}
	if replaced.Detail != "" && len(replaced.Fields) == 0 {
		parts = append(parts, replaced.Detail)
	}
	return strings.Join(parts, "; ")
}

func groupByReason(undecided []report.Undecided) [][]report.Undecided {
	return lo.PartitionBy(undecided, func(entry report.Undecided) string { return entry.Why })
}
