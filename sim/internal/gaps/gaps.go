// Package gaps finds the kinds of which exported objects show that the export lacks some.
package gaps

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/inspect"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

// Export is a state under examination.
type Export struct {
	// ByKind has each object once: of two with one identity, the later counts.
	ByKind map[schema.GroupKind]map[manifest.Ref]*manifest.Object
	// anywhere has the objects' refs without their namespaces.
	anywhere  map[manifest.Ref]bool
	nodeKinds []schema.GroupKind
	// owners are those of the objects that are not being deleted, once each.
	owners []manifest.Ref
	// Whole is false for a kind of which objects are shown to be missing, and true for one that is shown to be whole.
	// A kind is left out while nothing speaks of it but its own objects.
	Whole map[schema.GroupKind]bool
}

// New starts from what the files say of themselves. lists are the kinds of which the export has a list that says what it lists,
// and nodeKinds those whose objects stand for one node each.
func New(objects []*manifest.Object, lists, nodeKinds []schema.GroupKind) Export {
	e := Export{
		ByKind:    map[schema.GroupKind]map[manifest.Ref]*manifest.Object{},
		Whole:     map[schema.GroupKind]bool{},
		anywhere:  map[manifest.Ref]bool{},
		nodeKinds: nodeKinds,
	}
	extents := map[schema.GroupKind]map[manifest.Extent]bool{}
	for _, object := range objects {
		own := object.Ref()
		if e.ByKind[own.GroupKind] == nil {
			e.ByKind[own.GroupKind] = map[manifest.Ref]*manifest.Object{}
			extents[own.GroupKind] = map[manifest.Extent]bool{}
		}
		e.ByKind[own.GroupKind][own] = object
		e.anywhere[manifest.Ref{GroupKind: own.GroupKind, Name: own.Name}] = true
		extents[own.GroupKind][object.Extent()] = true
		if !IsDeleting(object) {
			e.owners = append(e.owners, inspect.OwnersOf(object)...)
		}
	}
	e.owners = lo.Uniq(e.owners)
	for _, kind := range lists {
		e.Whole[kind] = true
	}
	for kind, seen := range extents {
		if seen[manifest.OnePage] || !seen[manifest.Whole] {
			e.Whole[kind] = false
		}
	}
	return e
}

// has takes an object with no namespace, as old manifests have them, to be in any.
func (e Export) has(r manifest.Ref) bool {
	unplaced := manifest.Ref{GroupKind: r.GroupKind, Name: r.Name}
	return e.ByKind[r.GroupKind][r] != nil || e.ByKind[r.GroupKind][unplaced] != nil || r.Namespace == "" && e.anywhere[unplaced]
}

// Demand notes a gap if an object that must exist is absent.
func (e Export) Demand(r manifest.Ref) {
	if r.Name != "" && !e.has(r) {
		e.Lacks(r.GroupKind)
	}
}

// Lacks notes a gap. That an export has no nodes at all is usual, and says nothing but that they cannot be counted.
func (e Export) Lacks(kind schema.GroupKind) {
	isNode := slices.Contains(e.nodeKinds, kind)
	if !isNode || len(e.ByKind[kind]) > 0 || e.Whole[kind] {
		e.Whole[kind] = false
	}
}

// FollowOwners demands each owner of some API groups, since garbage collection deletes an object whose owner is gone.
func (e Export) FollowOwners(ofGroup func(string) bool) {
	for _, owner := range e.owners {
		if ofGroup(owner.Group) {
			e.Demand(owner)
		}
	}
}

// IsDeleting reports whether an object is on its way out, so that what it refers to may be gone.
func IsDeleting(object *manifest.Object) bool {
	return object.GetDeletionTimestamp() != nil
}

// Quantity reads a count that is written as a number or as text.
func Quantity(object *manifest.Object, path string) (int64, bool) {
	parsed, err := resource.ParseQuantity(fmt.Sprint(fieldpath.Get(object.Object, path)))
	return parsed.Value(), err == nil
}
