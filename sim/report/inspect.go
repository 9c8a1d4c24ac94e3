package report

import "time"

// Column heads the cells of a Row.
type Column struct {
	Name string
	// Wide columns are for -o wide.
	Wide bool
}

// Row is one stored object in a table. Its name and namespace are no cells.
type Row struct {
	// Cells hold <none> where there is nothing, and <unknown> where the objects that would tell were not read.
	Cells []string
	// Health is what the stored status says: Ready, NotReady, Unknown, or "" for a kind that has no status.
	Health Verdict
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
	Found    bool
	Health   Verdict
	Summary  string
	Children []Relation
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
	// Fields are the paths at which it is named.
	Fields []string
}
