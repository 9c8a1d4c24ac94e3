package printer

import (
	"io"
	"strings"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

// Rules lists rules, one a line, under the kinds that they are about.
func Rules(w io.Writer, rules []report.Rule, color Color) error {
	p := newPage(w, Options{Color: color})
	for _, group := range GroupByKinds(rules) {
		p.Blank()
		p.line(0, draw.Bold.Of(KindsOf(group[0])))
		var rows [][]draw.Span
		for _, rule := range group {
			rows = append(rows, []draw.Span{draw.Plain.Of(rule.ID), draw.SeverityLooks[rule.Severity].Style.Of(string(rule.Severity)), draw.Plain.Of(rule.Summary)})
		}
		p.table(2, rows)
	}
	return p.flush()
}

// Rule explains one rule.
func Rule(w io.Writer, rule report.Rule, color Color) error {
	p := newPage(w, Options{Color: color})
	p.line(0, draw.Bold.Of(rule.ID), draw.Plain.Fmt(": %s", rule.Summary))
	p.Blank()
	p.line(0, draw.Faint.Of("severity  "), draw.SeverityLooks[rule.Severity].Style.Of(string(rule.Severity)))
	p.line(0, draw.Faint.Of("kinds     "), draw.Plain.Of(KindsOf(rule)))
	p.paragraph(0, draw.Faint.Of("when      "), draw.Plain.Of(rule.When))
	p.paragraph(0, draw.Faint.Of("fix       "), draw.Plain.Of(rule.Fix))
	p.paragraph(0, draw.Faint.Of("silence   "), draw.Plain.Fmt("--ignore %[1]s, or the annotation kubectl-nodeclass/ignore: %[1]s on one object", rule.ID))
	return p.flush()
}

// GroupByKinds puts together the rules that are about the same kinds.
func GroupByKinds(rules []report.Rule) [][]report.Rule {
	return lo.PartitionBy(rules, KindsOf)
}

// KindsOf spells the kinds that a rule is about.
func KindsOf(rule report.Rule) string {
	if len(rule.Kinds) == 0 {
		return "Every kind"
	}
	return strings.Join(rule.Kinds, ", ")
}
