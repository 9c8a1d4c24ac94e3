// Package gaps finds the kinds of which exported objects show that the export lacks some.
package gaps

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

type ref struct {
	kind            schema.GroupKind
	namespace, name string
}

func refOf(object *manifest.Object) ref {
	return ref{object.GroupVersionKind().GroupKind(), object.GetNamespace(), object.GetName()}
}

// export is a state under examination.
type export struct {
	// byKind has each object once: of two with one identity, the later counts.
	byKind map[schema.GroupKind]map[ref]*manifest.Object
	// anywhere has the objects' refs without their namespaces.
	anywhere map[ref]bool
	// whole is the verdict so far. A kind is left out while nothing speaks of it but its own objects.
	whole map[schema.GroupKind]bool
}

// Judge returns false for each kind of which objects are shown to be missing, and true for each that is shown to be whole.
// lists are the kinds of which the export has a list that says what it lists.
func Judge(objects []*manifest.Object, lists []schema.GroupKind) map[schema.GroupKind]bool {
	e := export{byKind: map[schema.GroupKind]map[ref]*manifest.Object{}, anywhere: map[ref]bool{}, whole: map[schema.GroupKind]bool{}}
	extents := map[schema.GroupKind]map[manifest.Extent]bool{}
	for _, object := range objects {
		own := refOf(object)
		if e.byKind[own.kind] == nil {
			e.byKind[own.kind], extents[own.kind] = map[ref]*manifest.Object{}, map[manifest.Extent]bool{}
		}
		e.byKind[own.kind][own], e.anywhere[ref{kind: own.kind, name: own.name}] = object, true
		extents[own.kind][object.Extent()] = true
	}
	for _, kind := range lists {
		e.whole[kind] = true
	}
	for kind, seen := range extents {
		if seen[manifest.OnePage] || !seen[manifest.Whole] {
			e.whole[kind] = false
		}
	}
	e.followClaims()
	e.countClaims()
	e.followMachines()
	e.countMachines()
	e.followOwners()
	return e.whole
}

// has takes an object with no namespace, as old manifests have them, to be in any.
func (e export) has(r ref) bool {
	unplaced := ref{kind: r.kind, name: r.name}
	return e.byKind[r.kind][r] != nil || e.byKind[r.kind][unplaced] != nil || r.namespace == "" && e.anywhere[unplaced]
}

// demand notes a gap if an object that must exist is absent.
func (e export) demand(r ref) {
	if r.name != "" && !e.has(r) {
		e.lacks(r.kind)
	}
}

// lacks notes a gap. That an export has no nodes at all is usual, and says nothing but that they cannot be counted.
func (e export) lacks(kind schema.GroupKind) {
	isNode := kind == claimKind || kind == machineKind
	if !isNode || len(e.byKind[kind]) > 0 || e.whole[kind] {
		e.whole[kind] = false
	}
}

// followOwners demands each owner, since garbage collection deletes an object whose owner is gone.
func (e export) followOwners() {
	for _, objects := range e.byKind {
		for _, object := range objects {
			for _, owner := range ownersOf(object) {
				ours := owner.kind.Group == claimKind.Group || engine.OfClusterAPI(owner.kind.Group)
				if ours && !isDeleting(object) {
					e.demand(owner)
				}
			}
		}
	}
}

func ownersOf(object *manifest.Object) []ref {
	var owners []ref
	for _, owner := range fieldpath.Items(object.Object["metadata"], "ownerReferences") {
		kind := schema.FromAPIVersionAndKind(fieldpath.Text(owner, "apiVersion"), fieldpath.Text(owner, "kind")).GroupKind()
		owners = append(owners, ref{kind, object.GetNamespace(), fieldpath.Text(owner, "name")})
	}
	return owners
}

func isDeleting(object *manifest.Object) bool {
	return object.GetDeletionTimestamp() != nil
}
