package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/printer"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const rulesIntroduction = "# Rules\n\n" +
	"A finding is ours, not the controller's: it names something that will go wrong, or the cause of a condition that is not True. " +
	"`error` means certain failure, and makes the exit code 2. The severity given here is the worst that a rule raises. " +
	"A rule whose data was not captured raises nothing, and says so under `unchecked`.\n\n" +
	"Silence a rule with `--ignore ID`, or on one object with the annotation `kubectl-nodeclass/ignore: ID,ID`. Neither changes a verdict.\n"

func writeRules(w io.Writer, rules []report.Rule) error {
	page := generated + rulesIntroduction
	cell := strings.NewReplacer("|", `\|`, "<", "&lt;").Replace
	for _, group := range printer.GroupByKinds(rules) {
		page += "\n## " + printer.KindsOf(group[0]) + "\n\n| rule | severity | when | fix |\n| --- | --- | --- | --- |\n"
		for _, rule := range group {
			page += fmt.Sprintf("| `%s` | %s | **%s.** %s | %s |\n", rule.ID, rule.Severity, cell(rule.Summary), cell(rule.When), cell(rule.Fix))
		}
	}
	_, err := io.WriteString(w, page)
	return err
}
