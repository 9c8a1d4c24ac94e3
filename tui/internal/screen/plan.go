package screen

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/detail"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

// verdictOf sums a plan up for the title of its pane, which does not scroll. The plan may be nil.
func verdictOf(plan *report.Report) (line draw.Line) {
	if plan == nil {
		return nil
	}
	if len(plan.Results) > 0 {
		worst := slices.MinFunc(plan.Results, func(a, b report.Result) int { return rank(a) - rank(b) })
		line = draw.Line{draw.Space(2), draw.LookOfResult(worst).Label()}
	}
	nodes := detail.Replaces(plan.Changes)
	if nodes == nil && plan.Summary.Complete {
		nodes = draw.Line{draw.Green.Of("replaces no node")}
	}
	if nodes != nil {
		line = slices.Concat(line, draw.Line{draw.Faint.Of(" · ")}, nodes)
	}
	return line
}

func rank(result report.Result) int {
	switch {
	case result.Fails():
		return 0
	case result.Verdict == report.Unknown:
		return 1
	case !result.Fine():
		return 2
	default:
		return 3
	}
}

// writePlan puts what fails first, since a small window shows little more.
func writePlan(page *detail.Page, out outside, plan source.Plan) {
	for _, problem := range plan.Problems {
		page.Say(draw.Plain.Of(problem.Error()), draw.Red.Of("✗ "))
	}
	if plan.Report == nil || len(plan.Problems) > 0 {
		return
	}
	for _, warning := range plan.Warnings {
		page.Say(draw.Plain.Of(warning), draw.Yellow.Of("! "))
	}
	edited := lo.FlatMap(plan.Report.Changes, func(change report.Change, _ int) []report.Field { return change.Fields })
	var unchecked []report.Unchecked
	for i, result := range plan.Report.Results {
		findings := worthShowing(result.Findings, edited)
		if len(plan.Report.Results) > 1 && (len(findings) > 0 || !result.Fine()) {
			page.Verdict(&plan.Report.Results[i])
		}
		page.Rejections(result.Rejections)
		page.Findings(findings)
		unchecked = append(unchecked, result.Unchecked...)
	}
	page.Append(out.source.Changes(plan.Report, page.Width))
	page.Unchecked(lo.Uniq(slices.Concat(unchecked, plan.Report.Unchecked)))
}

// worthShowing leaves out the notes on fields that the edit does not touch.
func worthShowing(findings []report.Finding, edited []report.Field) []report.Finding {
	return lo.Filter(findings, func(finding report.Finding, _ int) bool {
		touches := func(field report.Field) bool {
			return strings.HasPrefix(finding.Field, field.Path) || strings.Contains(finding.Field, ".") && strings.HasPrefix(field.Path, finding.Field)
		}
		return finding.Severity != report.Note || slices.ContainsFunc(edited, touches)
	})
}
