package inspect

import (
	"cmp"
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

func (x *Index) conditions(o *object) []report.Condition {
	var conditions []report.Condition
	for _, item := range items(o.Object, "status.conditions") {
		c := report.Condition{
			Type: text(item, "type"), Status: text(item, "status"), Reason: text(item, "reason"), Message: text(item, "message"),
			Age: x.age(text(item, "lastTransitionTime")),
		}
		c.Good = c.Status == report.GoodStatus(c.Type)
		if seen := cmp.Or(number(item, "observedGeneration"), number(o.Object, "status.observedGeneration")); seen < o.GetGeneration() {
			c.Stale = seen
		}
		conditions = append(conditions, c)
	}
	return conditions
}

func condition(o *object, name string) any {
	for _, item := range items(o.Object, "status.conditions") {
		if text(item, "type") == name {
			return item
		}
	}
	return nil
}

// readiness has the status of a condition, or "" if nothing is said of that.
type readiness struct {
	status, reason string
}

func (r readiness) health() report.Verdict {
	switch r.status {
	case "":
		return ""
	case "True":
		return report.Ready
	case "False":
		return report.NotReady
	default:
		return report.Unknown
	}
}

func (x *Index) readiness(o *object) readiness {
	var r readiness
	if own := views[refOf(o).GroupKind].readiness; own != nil {
		r = own(x, o)
	} else {
		r = x.readinessBy(o, "Ready", "Available")
	}
	if o.GetDeletionTimestamp() != nil {
		r.reason = "Deleting"
	}
	return r
}

// mustReport is for a kind whose controller always writes a status, so that having none is worth a word.
func mustReport(x *Index, o *object) readiness {
	return cmp.Or(x.readinessBy(o, "Ready"), readiness{"Unknown", "NoStatus"})
}

// readinessBy goes by the first of some conditions that the object has, else by status.ready.
func (x *Index) readinessBy(o *object, roots ...string) readiness {
	conditions := x.conditions(o)
	for _, name := range roots {
		at := slices.IndexFunc(conditions, func(c report.Condition) bool { return c.Type == name })
		switch {
		case at < 0:
		case !conditions[at].Good:
			return readiness{conditions[at].Status, cause(conditions[at], conditions)}
		case conditions[at].Stale > 0:
			return readiness{"True", "StaleStatus"}
		default:
			return readiness{"True", ""}
		}
	}
	switch fieldpath.Get(o.Object, "status.ready") {
	case true:
		return readiness{"True", ""}
	case false:
		return readiness{"False", cmp.Or(text(o.Object, "status.failureReason"), cause(report.Condition{}, conditions))}
	}
	return readiness{}
}

// cause looks past a root that only says that something under it fails, and past what merely waits for that.
func cause(root report.Condition, conditions []report.Condition) string {
	summaries := []string{"", "UnhealthyDependents", "ReconcilingDependents", "DependenciesNotReady", "AwaitingReconciliation"}
	for _, status := range []string{"False", "Unknown"} {
		for _, c := range append([]report.Condition{root}, conditions...) {
			if !c.Good && c.Status == status && !slices.Contains(summaries, c.Reason) {
				return c.Reason
			}
		}
	}
	return root.Reason
}
