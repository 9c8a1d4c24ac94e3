package printer

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

// problems writes what is refused, and what was found.
func (p *page) problems(result report.Result) {
	for _, rejection := range result.Rejections {
		p.rejection(2, rejection)
	}
	for _, finding := range result.Findings {
		p.finding(2, result, finding)
	}
}

func (p *page) rejection(indent int, rejection report.Rejection) {
	p.line(indent, draw.Red.Of("refused "), place(rejection.Source, rejection.Field), draw.Plain.Of(rejection.Message))
}

func (p *page) finding(indent int, result report.Result, finding report.Finding) {
	p.cause(indent, finding)
	p.fix(indent+2, result, finding)
}

func (p *page) cause(indent int, finding report.Finding) {
	severity := draw.SeverityLooks[finding.Severity].Style.Fmt("%s ", finding.Severity)
	p.line(indent, severity, place(finding.Source, finding.Field), draw.Plain.Of(finding.Message), draw.Faint.Fmt(" [%s]", finding.Rule))
}

func (p *page) fix(indent int, result report.Result, finding report.Finding) {
	label := draw.Faint.Of("fix: ")
	known := finding.Edit.Field != ""
	switch {
	case known && p.Stored: // a command that is wrapped cannot be pasted
		p.Add(draw.Space(indent), label, draw.Plain.Of(p.editCommand(result, finding.Edit)))
	case known:
		p.paragraph(indent, label, draw.Plain.Fmt("set %s to %s", finding.Edit.Field, finding.Edit.Value))
	}
	if finding.Fix != "" && (!known || p.Verbose) {
		p.paragraph(indent, label, draw.Plain.Of(finding.Fix))
	}
}

func (p *page) editCommand(result report.Result, edit report.Edit) string {
	words := []string{"kubectl", "nodeclass", "edit", strings.ToLower(result.Kind) + "/" + result.Name}
	if result.Namespace != "" {
		words = append(words, "-n", result.Namespace)
	}
	return shellescape.QuoteCommand(slices.Concat(words, p.ClusterFlags, []string{"--set", edit.String()}))
}

// place leads up to a message.
func place(source report.Place, field string) draw.Span {
	words := strings.Join(lo.Compact([]string{source.String(), field}), " ")
	if words == "" {
		return draw.Span{}
	}
	return draw.Faint.Of(words + ": ")
}

// failingConditions leaves out the one that sums up the others, and those that merely wait for another.
func failingConditions(result report.Result) []report.Condition {
	failing := slices.DeleteFunc(conditionsOf(result), func(c report.Condition) bool { return c.Good || c.IsRoot() })
	explained := lo.Filter(failing, func(c report.Condition, _ int) bool {
		return slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Condition == c.Type })
	})
	if len(explained) > 0 {
		return explained
	}
	return failing
}

// reasonOf gives the controller's words for an object that is not ready, to follow those of its verdict.
func reasonOf(result report.Result) string {
	reasons := lo.Compact(lo.Uniq(lo.Map(failingConditions(result), func(c report.Condition, _ int) string { return c.Reason })))
	if result.Verdict != report.NotReady || len(reasons) == 0 {
		return ""
	}
	return fmt.Sprintf(" (%s)", strings.Join(reasons, ", "))
}

// unexplained writes the failing conditions of an object that is not ready, if no finding gives a cause.
func (p *page) unexplained(result report.Result) {
	if result.Verdict != report.NotReady || result.Worst() == report.Error {
		return
	}
	for _, c := range failingConditions(result) {
		p.line(2, draw.ConditionLook(c).Label(), draw.Space(2), causeOf(c))
	}
}
