package printer

import (
	"strings"

	"github.com/samber/lo"

	"al.essio.dev/pkg/shellescape"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

func (p *page) plan(rep *report.Report) {
	if p.Verbose {
		for _, e := range entriesOf(rep) {
			p.Blank()
			p.inFull(e)
		}
		p.Blank()
	} else {
		p.sections(rep)
		p.Blank()
		p.leftOpen(rep)
	}
	p.footer(rep)
	p.conclusion(rep)
}

func (p *page) inFull(e entry) {
	if change := e.change; change.Kind != "" {
		p.line(0, draw.VerbLooks[change.Action].Marked(), draw.Bold.Of(change.Ref()), draw.Faint.Fmt("  %s", changeRemark(change)))
		p.diff(4, diffLines(change))
		for _, sentence := range consequences(change) {
			p.line(2, draw.Plain.Of(sentence))
		}
		p.nodes(change)
	}
	if e.result.Kind != "" {
		p.heading(e.result, reasonOf(e.result))
		p.problems(e.result)
		p.unchecked(2, particular(e.result.Unchecked))
		p.actions(withoutSkips(e.result.Actions))
	}
}

func (p *page) diff(indent int, lines []diffLine) {
	shown, more := shorten(p, lines, mostRows)
	for _, line := range shown {
		var remark draw.Span
		if line.remark != "" {
			remark = draw.Red.Fmt("  # %s", line.remark)
		}
		p.line(indent, diffStyles[line.mark].Fmt("%s %s", line.mark, line.text), remark)
	}
	if more > 0 {
		p.line(indent, andMore(more))
	}
}

// conclusion stands alone: what fails, what is deleted, and what becomes of the nodes.
func (p *page) conclusion(rep *report.Report) {
	if drifted := driftedAlready(rep.Changes); !p.Verbose && drifted != "" {
		p.line(0, draw.Faint.Fmt("For a node that is drifted already: kubectl nodeclass why %s", shellescape.Quote(drifted)))
	}
	if !p.Verbose && countFailing(rep) > mostWithFixes {
		p.line(0, draw.Faint.Of("For the fixes, and all else: -v"))
	}
	var deleted []string
	for _, result := range rep.Results {
		for _, action := range result.Actions {
			if action.Verb == report.Delete {
				deleted = append(deleted, action.Type+" "+action.Name)
			}
		}
	}
	if len(deleted) > 0 {
		p.line(0, draw.Yellow.Fmt("! The controllers delete %s.", p.listed(deleted, mostNames)))
	}
	if n := countFailing(rep); n > 0 {
		p.line(0, draw.Red.Fmt("✗ %s will not work.", report.Count(n, "object")))
	}
	if n := lo.CountBy(rep.Results, func(result report.Result) bool { return result.Verdict == report.Unknown && !result.Fails() }); n > 0 {
		p.line(0, draw.Yellow.Fmt("? Of %s it is not known whether %s.", report.Count(n, "object"), report.Agree(n, "it works", "they work")))
	}
	p.line(0, draw.Bold.Of(planSummary(rep, p.MaxReplaced)))
}

func countFailing(rep *report.Report) int {
	return lo.CountBy(rep.Results, report.Result.Fails)
}

// driftedAlready names one such node, or is "".
func driftedAlready(changes []report.Change) string {
	for _, change := range changes {
		if node, found := lo.Find(change.Replaced, func(node report.Replacement) bool { return node.Already }); found {
			return node.Name
		}
	}
	return ""
}

// quiet reports whether nothing at all happens to an object.
func quiet(change report.Change) bool {
	return change.Action == report.None && len(change.Replaced)+len(change.Undecided)+len(change.Notes) == 0
}

// isBare reports whether a change has nothing to show below its heading.
func isBare(change report.Change) bool {
	return len(change.Fields)+len(change.Replaced)+len(change.Undecided)+len(change.Notes) == 0 && !change.Uncounted
}

var diffStyles = map[string]draw.Style{"+": draw.Green, "-": draw.Red, "~": draw.Yellow, " ": draw.Faint}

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
	var rows [][]draw.Span
	for _, replaced := range change.Replaced {
		rows = append(rows, []draw.Span{draw.Plain.Of(replaced.Name), draw.Plain.Of(replaced.Reason), draw.Faint.Of(replacementRemark(replaced))})
	}
	p.table(4, rows)
	p.undecided(2, "undecided: ", change.Undecided)
}

func (p *page) undecided(indent int, label string, entries []report.Undecided) {
	for _, group := range groupByReason(entries) {
		names := lo.Map(group, func(entry report.Undecided, _ int) string { return entry.Name })
		p.paragraph(indent, draw.Yellow.Of(label), draw.Plain.Fmt("%s: %s", p.listed(names, mostNames), group[0].Why))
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
