// Package inventory tells what stored objects there are and how they are related, for get, describe and the UI.
package inventory

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"maps"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/inspect"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/near"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Inventory tells what a state holds, and how it is connected. It runs no engine, so it is cheap to make anew
// at every change. It is safe for use side by side.
type Inventory struct {
	index *inspect.Index
	// facts may be nil.
	facts *account.Account
}

// New takes an input's State, Listed, Namespace and Now, and the instances of its Account.
func New(input sim.Input) *Inventory {
	objects := slices.Clone(input.State)
	for i, object := range objects {
		if kind := engines.KindOf(object.GroupVersionKind().GroupKind()); kind != nil && kind.Namespaced && object.GetNamespace() == "" {
			placed := *object
			placed.Unstructured = *object.DeepCopy()
			placed.SetNamespace(cmp.Or(input.Namespace, "default"))
			objects[i] = &placed
		}
	}
	views := map[schema.GroupKind]inspect.View{}
	for _, kind := range engines.Kinds() {
		views[kind.GroupKind] = kind.View
	}
	return &Inventory{inspect.NewIndex(objects, input.Listed, views, cmp.Or(input.Now, time.Now())), input.Account}
}

// Objects returns those of a kind, by namespace and name.
func (i *Inventory) Objects(kind Kind) []*manifest.Object {
	return slices.Clone(i.index.List(kind.GroupKind))
}

// Get returns an object, or nil.
func (i *Inventory) Get(kind schema.GroupKind, namespace, name string) *manifest.Object {
	return i.index.Get(manifest.Ref{GroupKind: kind, Namespace: namespace, Name: name})
}

// Row returns an object's cells, one for each of its kind's Columns.
func (i *Inventory) Row(object *manifest.Object) report.Row {
	return i.index.Row(object)
}

// Describe returns all that the state holds about an object.
func (i *Inventory) Describe(object *manifest.Object) report.Description {
	return i.index.Describe(object, Manager(object))
}

// Uses returns the objects of UsingKinds whose spec or status names a subnet, security group, image or role, and the nodes that run with it.
func (i *Inventory) Uses(id string) []report.Use {
	var kinds []schema.GroupKind
	for _, kind := range UsingKinds() {
		kinds = append(kinds, kind.GroupKind)
	}
	return i.index.Uses(kinds, id, cmp.Or(i.facts, account.New()))
}

// Near leaves out the stored objects that an edit of one object cannot touch.
// A plan judges every node that it is given, which in a large cluster is too slow to follow typing.
func Near(input sim.Input, edited *manifest.Object) sim.Input {
	kind := engines.KindOf(edited.GroupVersionKind().GroupKind())
	if kind == nil || kind.Near == nil {
		return input
	}
	isNear := kind.Near(input.State, edited)
	near, far := lo.FilterReject(input.State, func(object *manifest.Object, _ int) bool { return isNear(object) })
	listed := map[schema.GroupKind]bool{}
	for _, object := range far {
		listed[object.GroupVersionKind().GroupKind()] = true // having none left must not read as not having looked
	}
	maps.Copy(listed, input.Listed)
	input.State = near
	input.Listed = listed
	return input
}

// NearestName returns the name among some objects that a word is most likely a slip for, or "".
func NearestName(word string, objects []*manifest.Object) string {
	nearest, _ := near.Closest(word, inspect.Names(objects))
	return nearest
}
