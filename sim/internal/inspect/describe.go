package inspect

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// A map that takes more than this to spell gets a line for each key.
const briefLength = 90

// Describe returns all that the state holds about an object. manager is the tool that keeps it in step, or "".
func (x *Index) Describe(o *manifest.Object, manager string) report.Description {
	ref := o.Ref()
	v := x.views[ref.GroupKind]
	description := report.Description{
		Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name, APIVersion: o.GetAPIVersion(),
		Health: x.readiness(o).health(), About: x.about(o, manager), Conditions: x.conditions(o), Related: x.related(o),
		Events: x.events(o), EventsKnown: x.listed[EventKind],
	}
	if v.Next != nil {
		description.Next = x.descend(v.Next(x, o), 0)
	}
	if v.Selectors != nil {
		description.Selectors = v.Selectors(x, o)
	}
	root := cmp.Or(v.Spec, "spec")
	fieldpath.Walk(root, fieldpath.Fields(o.Object, root), func(path string, value any) bool {
		if slices.ContainsFunc(description.Selectors, func(s report.Selector) bool { return s.Field == path }) {
			return false
		}
		holdsSelector := slices.ContainsFunc(description.Selectors, func(s report.Selector) bool { return fieldpath.Within(s.Field, path) })
		spelt := Brief(value)
		if path == root || holdsSelector || len(spelt) > briefLength && divisible(value) {
			return true
		}
		if spelt != "" {
			description.Spec = append(description.Spec, report.Fact{Name: strings.TrimPrefix(path, root+"."), Value: spelt})
		}
		return false
	})
	return description
}

func divisible(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return true
	case []any:
		return len(value) > 0 && divisible(value[0])
	}
	return false
}

func (x *Index) about(o *manifest.Object, manager string) []report.Fact {
	facts := []report.Fact{{Name: "api version", Value: o.GetAPIVersion()}}
	for _, c := range x.views[o.Ref().GroupKind].columns() {
		if cell := c.Cell(x, o); cell != "" && cell != Unknown && c.Name != ReadyColumn.Name {
			facts = append(facts, report.Fact{Name: strings.ToLower(c.Name), Value: cell})
		}
	}
	if since := x.Age(fieldpath.Text(o.Object, "metadata.deletionTimestamp")); since != "" {
		facts = append(facts, report.Fact{Name: "being deleted", Value: Words("; waiting for ", "for "+since, strings.Join(o.GetFinalizers(), ", "))})
	}
	if failure := fieldpath.Text(o.Object, "status.failureMessage"); failure != "" {
		facts = append(facts, report.Fact{Name: "failure", Value: failure})
	}
	if manager != "" {
		facts = append(facts, report.Fact{Name: "managed by", Value: manager})
	}
	name := "labels"
	labels := o.GetLabels()
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		facts = append(facts, report.Fact{Name: name, Value: key + "=" + labels[key]})
		name = ""
	}
	return facts
}

// SelectorAt spells a field's terms: each item of a list is one.
func SelectorAt(o *manifest.Object, what, field string) report.Selector {
	s := report.Selector{What: what, Field: field}
	value := fieldpath.Get(o.Object, field)
	terms, isList := value.([]any)
	if !isList {
		terms = []any{value}
	}
	for _, term := range terms {
		if spelt := Brief(term); spelt != "" {
			s.Terms = append(s.Terms, spelt)
		}
	}
	return s
}

// InUse drops the selectors that the spec leaves out, unless they resolved to something all the same.
func InUse(selectors ...report.Selector) []report.Selector {
	return slices.DeleteFunc(selectors, func(s report.Selector) bool { return len(s.Terms)+len(s.Resolved) == 0 })
}

// EventKind is that of the events that Describe shows.
var EventKind = schema.GroupKind{Kind: "Event"}

func subjectOf(event *manifest.Object) manifest.Ref {
	involved := event.Object["involvedObject"]
	kind := schema.FromAPIVersionAndKind(fieldpath.Text(involved, "apiVersion"), fieldpath.Text(involved, "kind")).GroupKind()
	return manifest.Ref{GroupKind: kind, Namespace: fieldpath.Text(involved, "namespace"), Name: fieldpath.Text(involved, "name")}
}

func (x *Index) events(o *manifest.Object) []report.Event {
	var events []report.Event
	for _, event := range x.eventsByRef()[o.Ref()] {
		content := event.Object
		if uid := fieldpath.Text(content, "involvedObject.uid"); uid != "" && o.GetUID() != "" && uid != string(o.GetUID()) {
			continue // of an earlier object with this name
		}
		last := cmp.Or(fieldpath.Text(content, "series.lastObservedTime"), fieldpath.Text(content, "lastTimestamp"), fieldpath.Text(content, "eventTime"), fieldpath.Text(content, "metadata.creationTimestamp"))
		when, _ := time.Parse(time.RFC3339, last) // one with no time comes first
		events = append(events, report.Event{
			Type: fieldpath.Text(content, "type"), Reason: fieldpath.Text(content, "reason"), Message: fieldpath.Text(content, "message"),
			From:  cmp.Or(fieldpath.Text(content, "source.component"), fieldpath.Text(content, "reportingComponent")),
			Count: cmp.Or(fieldpath.Number(content, "series.count"), fieldpath.Number(content, "count"), 1),
			Last:  when, Age: x.Age(last),
		})
	}
	slices.SortStableFunc(events, func(a, b report.Event) int { return a.Last.Compare(b.Last) })
	return events
}
