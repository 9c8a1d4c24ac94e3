// Package world turns facts into tables. A world is made off the UI's goroutine and never changes, so no key waits for one.
package world

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

// World is what is stored or, in a preview, what the manifests would become.
type World struct {
	source.Facts
	Preview   bool
	Tables    []Table
	Inventory *inventory.Inventory
	// Plan is nil unless this is a preview.
	Plan *report.Report
	// Survey is the latest of the stored objects, which may be of older facts. It is nil until the first is done.
	Survey *report.Report
	// Rollouts are those of the Plan or the Survey.
	Rollouts []Rollout

	standings standings
	results   map[manifest.Ref]*report.Result
}

// Stored returns the world of the stored objects. It runs no engine, and survey may be nil.
func Stored(facts source.Facts, survey *report.Report) *World {
	w := &World{Facts: facts, Inventory: inventory.New(facts.Input), Survey: survey}
	if survey != nil {
		w.take(survey)
	}
	for _, kind := range inventory.TabKinds() {
		objects := slices.DeleteFunc(w.Inventory.Objects(kind), func(object *manifest.Object) bool { return !kind.InTab(object) })
		w.Tables = append(w.Tables, w.table(kind, objects))
	}
	return w
}

// NewSurvey simulates every stored object.
func (w *World) NewSurvey(ctx context.Context) (*report.Report, error) {
	input := w.Input
	input.Manifests = nil
	return sim.Survey(ctx, input)
}

// LacksAWS reports whether no fact of an account is at hand, so that the marks are little more than the stored statuses.
func (w *World) LacksAWS() bool {
	return w.Input.Account == nil || !w.Input.Account.Subnets.Captured()
}

// Previewed returns the world as it would be with the manifests applied.
func Previewed(ctx context.Context, facts source.Facts) (*World, error) {
	plan, err := sim.Plan(ctx, facts.Input)
	if err != nil {
		return nil, err
	}
	w := &World{Facts: facts, Preview: true, Plan: plan, results: map[manifest.Ref]*report.Result{}}
	w.take(plan)
	tabs := inventory.TabKinds()
	input, byKind := facts.Input, map[schema.GroupKind][]*manifest.Object{}
	input.State = slices.Concat(input.State, input.Manifests)
	var others []*manifest.Object
	for i, result := range plan.Results {
		object := &manifest.Object{Unstructured: *(&unstructured.Unstructured{Object: result.Object}).DeepCopy()}
		object.SetNamespace(result.Namespace)
		ref := object.Ref()
		input.State, w.results[ref] = append(input.State, object), &plan.Results[i]
		if kind, _ := inventory.KindOf(ref.GroupKind); slices.Contains(tabs, kind) {
			byKind[ref.GroupKind] = append(byKind[ref.GroupKind], object)
		} else {
			others = append(others, object)
		}
	}
	w.Inventory = inventory.New(input)
	for _, kind := range tabs {
		w.Tables = append(w.Tables, w.table(kind, byKind[kind.GroupKind]))
	}
	if len(others) > 0 {
		w.Tables = append(w.Tables, w.otherTable(others))
	}
	return w, nil
}

// Namespaces returns those of the objects in the tables.
func (w *World) Namespaces() []string {
	seen := map[string]bool{}
	for _, table := range w.Tables {
		for _, row := range table.Rows {
			seen[row.Ref.Namespace] = true
		}
	}
	delete(seen, "")
	return slices.Sorted(maps.Keys(seen))
}

// Get returns an object, or nil.
func (w *World) Get(ref manifest.Ref) *manifest.Object {
	return w.Inventory.Get(ref.GroupKind, ref.Namespace, ref.Name)
}

// Editable returns what an edit of an object starts from: in a preview its manifest, and otherwise its stored form. It may be nil.
func (w *World) Editable(ref manifest.Ref) *manifest.Object {
	if !w.Preview {
		return w.Get(ref)
	}
	for _, read := range slices.Backward(w.Input.Manifests) {
		if own := read.Ref(); own.GroupKind == ref.GroupKind && own.Name == ref.Name &&
			(ref.Namespace == "" || ref.Namespace == cmp.Or(own.Namespace, w.Input.Namespace, "default")) {
			return read
		}
	}
	return nil
}
