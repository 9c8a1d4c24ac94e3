package printer

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	rootCondition    = "Ready"
	driftedCondition = "Drifted"
)

// conditionsOf returns the predicted ones.
func conditionsOf(result report.Result) []report.Condition {
	if result.Verdict == report.Rejected {
		return nil
	}
	value, _, _ := unstructured.NestedFieldNoCopy(result.Object, "status", "conditions")
	items, _ := value.([]any)
	conditions := make([]report.Condition, len(items))
	for i, item := range items {
		fields, _ := item.(map[string]any)
		get := func(key string) string { value, _ := fields[key].(string); return value }
		conditions[i] = report.Condition{
			Type: get("type"), Status: get("status"), Reason: get("reason"), Message: get("message"),
			Good: get("status") == report.GoodStatus(get("type")),
		}
	}
	return conditions
}

func isGood(c report.Condition) bool { return c.Good }

func isRoot(c report.Condition) bool { return c.Type == rootCondition }

func conditionSpans(c report.Condition) (name, cause span) {
	switch {
	case c.Good && c.Status == "True":
		return green.of("✓ %s", c.Type), span{}
	case c.Good:
		return green.of("✓ %s=%s", c.Type, c.Status), span{}
	}
	name = red.of("✗ %s=%s", c.Type, c.Status)
	if c.Status == "Unknown" {
		name = yellow.of("? %s=%s", c.Type, c.Status)
	}
	if c.Message == "" || isRoot(c) || c.Reason == "AwaitingReconciliation" {
		return name, text("%s", c.Reason)
	}
	return name, text("%s", strings.TrimPrefix(c.Reason+": "+c.Message, ": "))
}

// underRoot puts Ready first, and yields each condition with the branch that leads to it. With no Ready there is no tree.
func underRoot(conditions []report.Condition) iter.Seq2[string, report.Condition] {
	root := slices.IndexFunc(conditions, isRoot)
	if root > 0 {
		conditions = slices.Concat(conditions[root:root+1], conditions[:root], conditions[root+1:])
	}
	return func(yield func(string, report.Condition) bool) {
		for i, c := range conditions {
			branch := ""
			if root >= 0 && i > 0 {
				branch, _ = branches(i == len(conditions)-1)
			}
			if !yield(branch, c) {
				return
			}
		}
	}
}

func (p *page) conditions(conditions []report.Condition) {
	for branch, c := range underRoot(conditions) {
		name, cause := conditionSpans(c)
		p.line(2, faint.of("%s", branch), name, text("  "), cause)
	}
}

func (p *page) storedConditions(conditions []report.Condition) {
	var rows [][]span
	for branch, c := range underRoot(conditions) {
		name, cause := conditionSpans(c)
		if !c.Good && c.Status == "True" {
			name, cause = yellow.of("! %s=True", c.Type), text("%s", cmp.Or(c.Message, c.Reason))
		}
		name.text = branch + name.text
		stale := span{}
		if c.Stale > 0 {
			stale = yellow.of("stale: of generation %d", c.Stale)
		}
		rows = append(rows, []span{name, faint.of("%s", c.Age), stale, cause})
	}
	p.table(2, rows)
}
