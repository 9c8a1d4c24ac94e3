package account

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"sync"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Forecast is what a tool such as Terraform knows of an account, and is about to do to it. The zero value says nothing.
type Forecast struct {
	// Known adds what the tool shows to exist. Steps come after it, in order.
	Known, Steps []Step
	// Planned means that the tool has made a plan, even an empty one. The change in question is then that, and not what has happened in AWS.
	Planned bool
	// Changes are all that the plan has, with a step or not.
	Changes []report.ResourceChange
	// Pending are the objects whose manifests are not known until the plan is applied.
	Pending []report.Result
	// Secrets are texts that no report may show.
	Secrets []string
}

// Step is one edit of an account, and the address of the resource that it is for.
type Step struct {
	Address string
	Apply   func(*Draft)
}

// Draft is a copy of an account that steps edit. Its lists may be changed only with Put, Edit, Remove and Unsettle.
type Draft struct {
	*Account
	// Names reports whether any spec names a tag's key, a role or the like.
	Names  func(word string) bool
	Doubts []Doubt
}

// Doubt is something that a step could not put into the account.
type Doubt struct {
	Address, Why string
	// OfNodes means that it may bear on any node. Otherwise the step has unsettled a list, and it bears on what reads that.
	OfNodes bool
}

// With returns what some steps make of the account, which stays as it is.
func (a *Account) With(names func(string) bool, steps ...Step) *Draft {
	copied := *a
	copied.extras = maps.Clone(a.extras)
	draft := &Draft{Account: &copied, Names: names}
	for _, step := range steps {
		step.Apply(draft)
	}
	return draft
}

// ExtrasToEdit returns the draft's own copy of what belongs to an EKS cluster.
func (d *Draft) ExtrasToEdit(cluster string) *ClusterExtras {
	own := *d.Extras(cluster)
	d.extras[cluster] = &own
	return &own
}

// Put adds an item to a draft's list, or replaces the one with its id.
func (l *List[T]) Put(item T) {
	l.items = slices.Clone(l.items)
	l.byID = maps.Clone(l.byID)
	l.put(item)
	l.sort()
}

// Edit changes a copy of an item of a draft's list, and reports whether there is one.
func (l *List[T]) Edit(id string, change func(*T)) bool {
	at, found := l.byID[l.folded(id)]
	if !found {
		return false
	}
	var item T
	text, _ := json.Marshal(l.items[at]) // the SDK's structs are plain data
	_ = json.Unmarshal(text, &item)
	change(&item)
	l.items = slices.Clone(l.items)
	l.items[at] = item
	l.facets = &sync.Map{}
	return true
}

// EditAll is Edit for each item that passes a test.
func (l *List[T]) EditAll(matches func(T) bool, change func(*T)) {
	for _, item := range l.items {
		if matches(item) {
			l.Edit(l.id(item), change)
		}
	}
}

// Remove deletes an item of a draft's list. That it is gone is certain, and no sign of a narrowed export.
func (l *List[T]) Remove(id string) {
	item, found := l.Peek(id)
	if !found {
		return
	}
	l.drop(id)
	l.removed = append(slices.Clip(l.removed), item)
	l.answers = maps.Clone(l.answers)
	delete(l.answers, l.keyOf(Query{ID: id}))
	l.remember(Answer{Query: Query{Key: l.key, ID: id}})
}

// Unsettle says that a draft's list may hold other items than it shows. Those with some ids are no longer known.
func (l *List[T]) Unsettle(why string, ids ...string) {
	if l.looksWhole() {
		l.disproof = why
	}
	l.unsettled = true
	l.searches = nil
	l.answers = maps.Clone(l.answers)
	maps.DeleteFunc(l.answers, func(_ string, answer Answer) bool { return answer.ID == "" || len(ids) == 0 && l.reach != endless })
	for _, id := range ids {
		l.drop(id)
		delete(l.answers, l.keyOf(Query{ID: id}))
	}
}

// StartEmpty makes a draft's list one that is known to hold nothing.
func (l *List[T]) StartEmpty() {
	*l = List[T]{key: l.key, command: l.command, id: l.id, fold: l.fold, check: l.check, listed: true, answered: true, readWhole: true}
}

func (l *List[T]) drop(id string) {
	at, found := l.byID[l.folded(id)]
	if !found {
		return
	}
	l.items = slices.Delete(slices.Clone(l.items), at, at+1)
	l.facets = &sync.Map{}
	l.byID = make(map[string]int, len(l.items))
	for i, item := range l.items {
		l.byID[l.folded(l.id(item))] = i
	}
}

func (l *List[T]) wasRemoved(id string) bool {
	return slices.ContainsFunc(l.removed, func(item T) bool { return l.folded(l.id(item)) == l.folded(id) })
}

// SelectsAlike reports whether every selector and alias is sure to find the same in both accounts.
func (a *Account) SelectsAlike(other *Account) bool {
	return reflect.DeepEqual(a.selectable(), other.selectable())
}

// selectable is all that a selector can look at, by id.
func (a *Account) selectable() map[string]any {
	seen := map[string]any{}
	for _, subnet := range a.Subnets.items {
		seen[*subnet.SubnetId] = subnet.Tags
	}
	for _, group := range a.SecurityGroups.items {
		seen[*group.GroupId] = []any{group.GroupName, group.Tags}
	}
	for _, image := range a.Images.items {
		seen[*image.ImageId] = image.Tags
	}
	for _, reservation := range a.CapacityReservations.items {
		seen[*reservation.CapacityReservationId] = reservation.Tags
	}
	for _, parameter := range a.Parameters.items {
		if strings.HasPrefix(*parameter.Value, "ami-") {
			seen["parameter "+*parameter.Name] = *parameter.Value
		}
	}
	for _, cluster := range a.Clusters.items {
		seen["cluster "+*cluster.Name] = aws.ToString(cluster.Version)
	}
	seen["unsettled"] = []bool{
		a.Subnets.unsettled, a.SecurityGroups.unsettled, a.Images.unsettled, a.Parameters.unsettled,
		a.CapacityReservations.unsettled, a.PlacementGroups.unsettled, a.Clusters.unsettled,
	}
	return seen
}
