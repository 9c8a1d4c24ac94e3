package report

import (
	"strings"
	"time"
)

// Column heads the cells of a Row.
type Column struct {
	Name string
	// Wide columns are for -o wide.
	Wide bool
	// Key columns are the last to give way in a narrow window.
	Key bool
}

// Row is one stored object in a table. Its name and namespace are no cells.
type Row struct {
	// Cells hold <none> where there is nothing, and <unknown> where the objects that would tell were not read.
	Cells []string
	// Health is what the stored status says: Ready, NotReady, Unknown, or "" for a kind that has no status.
	Health Verdict
	// Reason is the stored one for a Health that is not Ready. Drift says what is marked as drifted: the node itself, or some of its own.
	Reason, Drift string
}

// Description is what the cluster holds about one object. Nothing in it is simulated.
type Description struct {
	Kind, Namespace, Name string
	APIVersion            string
	// Health is as in a Row.
	Health Verdict
	// About has the age, the labels, who manages it and the columns of get. Spec has the rest of the spec, in brief.
	About, Spec []Fact
	Conditions  []Condition
	Selectors   []Selector
	// Related are trees that lead down to the object, and on below it.
	Related []Relation
	// Next is the object that decides most about this one. It is not Found if there is none at hand.
	Next Relation
	// Events come oldest first. EventsKnown is false if none were read.
	Events      []Event
	EventsKnown bool
}

// Ref names the object as Result.Ref does.
func (d Description) Ref() string {
	return ref(d.Kind, d.Namespace, d.Name)
}

// Fact is a name and its value, on one line.
type Fact struct {
	Name, Value string
}

// Selector is a field that picks things, beside what the controller last found for it.
type Selector struct {
	What, Field string
	Terms       []string
	Resolved    []Choice
	// Known is false where the cluster keeps no record of the answer, or that was not read.
	Known bool
}

// Relation is an object in a tree of related ones.
type Relation struct {
	Group, Kind, Namespace, Name string
	// Self marks the object that is described.
	Self bool
	// Found means that the object is in the state, and so can be described in turn.
	Found   bool
	Health  Verdict
	Summary string
	// IsNode marks a NodeClaim or the like. Drift is why it is due to be replaced, or "".
	IsNode   bool
	Drift    string
	Children []Relation
}

// Remark is Summary with the drift.
func (r Relation) Remark() string {
	if r.Drift == "" {
		return r.Summary
	}
	return strings.TrimPrefix(r.Summary+", drifted: "+r.Drift, ", ")
}

// Event is a Kubernetes event about an object.
type Event struct {
	Type, Reason, From, Message string
	Count                       int64
	Last                        time.Time
	// Age is the time since Last, as kubectl spells it.
	Age string
}

// Use is an object that depends on something in AWS.
type Use struct {
	Group, Kind, Namespace, Name string
	// Fields are the paths at which it is named. For a node they may be those of its instance, or of its class.
	Fields []string
	// Node is the name of the Kubernetes node that the object stands for, or "".
	Node string
	// Inferred means that the node's instance is not at hand, so that it is taken to have what its class has today.
	Inferred bool
}

// Condition is an entry of a status.
type Condition struct {
	Type, Status, Reason, Message string
	// Age is the time since the last transition, as kubectl spells it, or "".
	Age string
	// Good means that Status is the GoodStatus of Type.
	Good bool
	// Stale is the generation that the condition was written for, if the spec has changed since. Otherwise it is 0.
	Stale int64
}

// IsRoot reports whether the condition sums up the others.
func (c Condition) IsRoot() bool {
	return c.Type == "Ready"
}

// GoodStatus returns what a type of condition says when nothing is wrong: "False" for one such as Paused, and otherwise "True".
func GoodStatus(conditionType string) string {
	switch conditionType {
	case "Paused", "Deleting", "Drifted", "DisruptionReason", "InstanceTerminating", "RollingOut", "ScalingUp", "ScalingDown",
		"Remediating", "Updating", "EKSControlPlaneCreating", "EKSControlPlaneUpdating",
		"MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable":
		return "False"
	default:
		return "True"
	}
}
