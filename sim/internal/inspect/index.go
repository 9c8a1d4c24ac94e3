// Package inspect reads stored objects for people: columns, selectors and relations.
// It takes objects as they come, in any version and unchecked, and simulates nothing.
package inspect

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

type object = manifest.Object

// Ref is the identity of an object, which need not exist.
type Ref struct {
	schema.GroupKind
	Namespace, Name string
}

func refOf(o *object) Ref {
	return Ref{o.GroupVersionKind().GroupKind(), o.GetNamespace(), o.GetName()}
}

// Index finds the objects of one state. What only some questions need is worked out when they are first asked.
type Index struct {
	now    time.Time
	byRef  map[Ref]*object
	byKind map[schema.GroupKind][]*object
	listed map[schema.GroupKind]bool

	graph         func() *graph
	poolsByClass  func() map[string][]*object
	claimsByClass func() map[string][]*object
	eventsByRef   func() map[Ref][]*object
	clustersIn    func() map[string][]*object
}

// NewIndex takes the objects and listed as sim.Input has them. Of two with one identity, the later counts.
func NewIndex(objects []*object, listed map[schema.GroupKind]bool, now time.Time) *Index {
	x := &Index{now: now, byRef: make(map[Ref]*object, len(objects)), byKind: map[schema.GroupKind][]*object{}, listed: map[schema.GroupKind]bool{}}
	for _, o := range objects {
		x.byRef[refOf(o)] = o
	}
	for _, ref := range slices.SortedFunc(maps.Keys(x.byRef), compareRefs) {
		x.byKind[ref.GroupKind] = append(x.byKind[ref.GroupKind], x.byRef[ref])
		x.listed[ref.GroupKind] = true
	}
	maps.Copy(x.listed, listed)
	x.graph = sync.OnceValue(x.link)
	x.claimsByClass = grouped(x.byKind[nodeClaimKind], func(claim *object) string { return classOf(claim, "spec").Name })
	x.poolsByClass = grouped(x.byKind[nodePoolKind], func(pool *object) string { return classOf(pool, templateSpec).Name })
	x.eventsByRef = grouped(x.byKind[EventKind], subjectOf)
	x.clustersIn = grouped(x.byKind[clusterKind], (*object).GetNamespace)
	return x
}

func compareRefs(a, b Ref) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

func grouped[K comparable](objects []*object, keyOf func(*object) K) func() map[K][]*object {
	return sync.OnceValue(func() map[K][]*object {
		groups := map[K][]*object{}
		for _, o := range objects {
			key := keyOf(o)
			groups[key] = append(groups[key], o)
		}
		return groups
	})
}

// List returns the objects of a kind, by namespace and name.
func (x *Index) List(kind schema.GroupKind) []*object {
	return x.byKind[kind]
}

// Get returns an object, or nil.
func (x *Index) Get(ref Ref) *object {
	return x.byRef[ref]
}

// ifListed keeps a count or a list of objects from passing for the truth when their kind was not read.
func (x *Index) ifListed(kind schema.GroupKind, cell string) string {
	if !x.listed[kind] {
		return unknown
	}
	return cell
}
