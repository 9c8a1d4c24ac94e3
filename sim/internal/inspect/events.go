package inspect

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// EventKind is that of the events that Describe shows.
var EventKind = schema.GroupKind{Kind: "Event"}

func subjectOf(event *object) Ref {
	involved := event.Object["involvedObject"]
	kind := schema.FromAPIVersionAndKind(text(involved, "apiVersion"), text(involved, "kind")).GroupKind()
	return Ref{kind, text(involved, "namespace"), text(involved, "name")}
}

func (x *Index) events(o *object) []report.Event {
	var events []report.Event
	for _, event := range x.eventsByRef()[refOf(o)] {
		content := event.Object
		if uid := text(content, "involvedObject.uid"); uid != "" && o.GetUID() != "" && uid != string(o.GetUID()) {
			continue // of an earlier object with this name
		}
		last := cmp.Or(text(content, "series.lastObservedTime"), text(content, "lastTimestamp"), text(content, "eventTime"), text(content, "metadata.creationTimestamp"))
		when, _ := time.Parse(time.RFC3339, last) // one with no time comes first
		events = append(events, report.Event{
			Type: text(content, "type"), Reason: text(content, "reason"), Message: text(content, "message"),
			From:  cmp.Or(text(content, "source.component"), text(content, "reportingComponent")),
			Count: cmp.Or(number(content, "series.count"), number(content, "count"), 1),
			Last:  when, Age: x.age(last),
		})
	}
	slices.SortStableFunc(events, func(a, b report.Event) int { return a.Last.Compare(b.Last) })
	return events
}
