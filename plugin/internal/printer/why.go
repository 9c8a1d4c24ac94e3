package printer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

// why leads from each failing condition to its cause. For an object with nothing failing, it gives the reasons for each choice.
func (p *page) why(result report.Result) {
	p.heading(result, "")
	explains := func(c report.Condition) func(report.Finding) bool {
		return func(f report.Finding) bool { return f.Condition == c.Type }
	}
	for _, c := range failingConditions(result) {
		if slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return strings.Contains(f.Message, c.Message) }) {
			c.Message = "" // the finding repeats it
		}
		p.line(2, draw.ConditionLook(c).Label(), draw.Space(2), causeOf(c))
		for _, finding := range result.Findings {
			if explains(c)(finding) {
				p.finding(4, result, finding)
			}
		}
		result.Findings = slices.DeleteFunc(slices.Clone(result.Findings), explains(c))
	}
	p.problems(result)
	p.unchecked(2, particular(result.Unchecked))
	if result.Verdict == report.Ready && !result.Fails() {
		p.reasons(result.Selections)
		p.tables(result.Tables)
		p.actions(result.Actions)
	}
}

func (p *page) reasons(selections []report.Selection) {
	for _, selection := range selections {
		if len(selection.Chosen) == 0 {
			continue
		}
		p.Blank()
		p.line(2, draw.Bold.Of(selection.What), draw.Faint.Fmt("  %s", selection.Field))
		p.choices(draw.Green.Of("✓ "), selection.Chosen)
		p.choices(draw.Faint.Of("- "), selection.PassedOver)
	}
}

func (p *page) choices(mark draw.Span, choices []report.Choice) {
	for i, choice := range choices {
		p.line(4, mark, draw.Plain.Of(strings.TrimSpace(choice.ID+"  "+choice.Name)), draw.Faint.Fmt("  %s", choice.Detail))
		// Neighbours with one reason share it.
		if choice.Why != "" && (i == len(choices)-1 || choices[i+1].Why != choice.Why) {
			p.paragraph(8, draw.Span{}, draw.Plain.Of(choice.Why))
		}
	}
}

// mostAlike bounds the rows of one cause in a survey.
const mostAlike = 3

// survey gives a row to each object that needs a look, the worst first.
func (p *page) survey(rep *report.Report) {
	entries := slices.DeleteFunc(entriesOf(rep), func(e entry) bool { return e.problem() == "" })
	slices.SortStableFunc(entries, func(a, b entry) int { return a.urgency() - b.urgency() })
	var rows [][]draw.Span
	for _, group := range lo.PartitionBy(entries, func(e entry) string { return e.kind() + e.result.Problem() + report.Reasons(e.change.Replaced) }) {
		shown, more := shorten(p, group, mostAlike)
		for _, e := range shown {
			look := draw.LookOf(cmp.Or(e.result.Verdict, report.Ready), cmp.Or(e.seriousness(), report.Warning))
			rows = append(rows, []draw.Span{look.Style.Fmt("%s %s", look.Mark, e.ref()), draw.Plain.Of(e.problem())})
		}
		if more > 0 {
			rows = append(rows, []draw.Span{draw.Faint.Fmt("  … and %d more like these (-v shows all)", more)})
		}
	}
	p.table(0, rows)
	p.Blank()
	p.leftOpen(rep)
	p.caveats(rep)
	all := len(entriesOf(rep))
	switch n := len(entries); {
	case all == 0:
		p.line(0, draw.Bold.Of("There is no object to explain."))
	case n == 0:
		p.line(0, draw.Bold.Fmt("Nothing was found wrong with %s.", report.Count(all, "object")))
	default:
		p.line(0, draw.Faint.Of("For a cause and its fix: kubectl nodeclass why KIND/NAME"))
		p.line(0, draw.Bold.Fmt("%d of %s %s a look.", n, report.Count(all, "object"), report.Agree(n, "needs", "need")))
	}
}
