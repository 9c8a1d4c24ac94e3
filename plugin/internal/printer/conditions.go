package printer

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	rootCondition    = "Ready"
	driftedCondition = "Drifted"
)

type condition struct {
	kind, status, reason, message string
}

func conditionsOf(result report.Result) []condition {
	if result.Verdict == report.Rejected {
		return nil
	}
	value, _, _ := unstructured.NestedFieldNoCopy(result.Object, "status", "conditions")
	items, _ := value.([]any)
	conditions := make([]condition, len(items))
	for i, item := range items {
		fields, _ := item.(map[string]any)
		get := func(key string) string { value, _ := fields[key].(string); return value }
		conditions[i] = condition{get("type"), get("status"), get("reason"), get("message")}
	}
	return conditions
}

// good is what a condition says when nothing is wrong.
func (c condition) good() bool {
	if slices.Contains([]string{"Paused", driftedCondition, "EKSControlPlaneCreating", "EKSControlPlaneUpdating"}, c.kind) {
		return c.status == "False"
	}
	return c.status == "True"
}

func (c condition) spans() (name, cause span) {
	switch {
	case c.good() && c.status == "True":
		return green.of("✓ %s", c.kind), span{}
	case c.good():
		return green.of("✓ %s=%s", c.kind, c.status), span{}
	}
	name = red.of("✗ %s=%s", c.kind, c.status)
	if c.status == "Unknown" {
		name = yellow.of("? %s=%s", c.kind, c.status)
	}
	if c.message == "" || c.kind == rootCondition || c.reason == "AwaitingReconciliation" {
		return name, text("%s", c.reason)
	}
	return name, text("%s", strings.TrimPrefix(c.reason+": "+c.message, ": "))
}

// conditions draws them as a tree under Ready.
func (p *page) conditions(conditions []condition) {
	root := slices.IndexFunc(conditions, func(c condition) bool { return c.kind == rootCondition })
	if root >= 0 {
		name, cause := conditions[root].spans()
		p.line(2, name, text("  "), cause)
		conditions = slices.Delete(slices.Clone(conditions), root, root+1)
	}
	for i, c := range conditions {
		branch := "├─ "
		if root < 0 {
			branch = ""
		} else if i == len(conditions)-1 {
			branch = "└─ "
		}
		name, cause := c.spans()
		p.line(2, faint.of("%s", branch), name, text("  "), cause)
	}
}
