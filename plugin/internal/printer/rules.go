package printer

import (
	"io"
	"strings"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Rules lists rules, one a line, under the kinds that they are about.
func Rules(w io.Writer, rules []report.Rule) error {
	p := newPage(w, true)
	for _, group := range GroupByKinds(rules) {
		p.blank()
		p.line(0, bold.of("%s", KindsOf(group[0])))
		var rows [][]span
		for _, rule := range group {
			rows = append(rows, []span{text("%s", rule.ID), severityStyles[rule.Severity].of("%s", rule.Severity), text("%s", rule.Summary)})
		}
		p.table(2, rows)
	}
	return p.flush()
}

// Rule explains one rule.
func Rule(w io.Writer, rule report.Rule) error {
	p := newPage(w, true)
	p.line(0, bold.of("%s", rule.ID), text(": %s", rule.Summary))
	p.blank()
	p.line(0, faint.of("severity  "), severityStyles[rule.Severity].of("%s", rule.Severity))
	p.line(0, faint.of("kinds     "), text("%s", KindsOf(rule)))
	p.paragraph(0, faint.of("when      "), text("%s", rule.When))
	p.paragraph(0, faint.of("fix       "), text("%s", rule.Fix))
	p.paragraph(0, faint.of("silence   "), text("--ignore %[1]s, or the annotation kubectl-nodeclass/ignore: %[1]s on one object", rule.ID))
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
