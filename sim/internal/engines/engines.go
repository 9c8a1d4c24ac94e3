// Package engines lists the engines, and finds their kinds. Everything else learns of a kind from here.
package engines

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/capa"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/clusterapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/microk8s"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/resourceset"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/gaps"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/gitops"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/near"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/private"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

// All are the engines, in the order in which they run.
var All = []*engine.Engine{
	karpenter.Engine,
	capa.Engine,
	microk8s.Engine,
	clusterapi.Engine, // it draws on the providers' results
	resourceset.Engine,
}

// Kinds returns the kinds of all engines, each once.
var Kinds = sync.OnceValue(func() []*engine.Kind {
	var kinds []*engine.Kind
	for _, e := range All {
		for _, kind := range e.Kinds {
			if !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
})

// KindOf returns nil for a kind that no engine lists.
func KindOf(groupKind schema.GroupKind) *engine.Kind {
	for _, kind := range Kinds() {
		if kind.GroupKind == groupKind {
			return kind
		}
	}
	return nil
}

// WorkloadOf returns the kind that takes a manifest as a workload, or nil.
func WorkloadOf(read *manifest.Object) *engine.Kind {
	groupKind := read.GroupVersionKind().GroupKind()
	for _, e := range All {
		for _, kind := range e.Workloads {
			if kind.GroupKind == groupKind && !engine.IsController(read) {
				return kind
			}
		}
	}
	return nil
}

// Versions returns the versions of the upstream code that is linked.
func Versions() map[string]string {
	versions := map[string]string{}
	for _, e := range All {
		maps.Copy(versions, e.Versions)
	}
	return versions
}

// Targets returns the kinds that a command can name.
var Targets = sync.OnceValue(func() []*engine.Kind {
	kinds := slices.Clone(Kinds())
	for _, e := range All {
		kinds = append(kinds, e.Workloads...)
	}
	kinds = slices.DeleteFunc(kinds, func(kind *engine.Kind) bool {
		return !kind.InPlans() && !kind.Explained && !kind.IsNode && kind.Render == nil
	})
	return lo.UniqBy(kinds, func(kind *engine.Kind) schema.GroupKind { return kind.GroupKind })
})

func spelledKind(word string) *engine.Kind {
	resource, group, _ := strings.Cut(strings.ToLower(word), ".")
	for _, kind := range Targets() {
		spelt := resource == strings.ToLower(kind.Kind) || resource == kind.Plural || slices.Contains(kind.ShortNames, resource)
		_, afterVersion, _ := strings.Cut(group, ".")
		if spelt && (strings.HasPrefix(kind.Group, group) || afterVersion == kind.Group && strings.HasPrefix(group, "v")) {
			return kind
		}
	}
	return nil
}

// Spelt returns the kind that a word spells in one of kubectl's ways. No word spells the first kind.
func Spelt(word string) (*engine.Kind, error) {
	if kind := spelledKind(cmp.Or(word, Kinds()[0].Kind)); kind != nil {
		return kind, nil
	}
	var names []string
	for _, kind := range Targets() {
		names = append(names, strings.ToLower(kind.Kind))
	}
	if nearest, found := near.Closest(word, names); found {
		return nil, fmt.Errorf("%q is not a kind; did you mean %s?", word, nearest)
	}
	return nil, fmt.Errorf("%q is not one of the kinds %s", word, strings.Join(names, ", "))
}

// IsUndeclared reports whether a kind may bear on nodes although no engine lists it. Only a cluster's discovery says how to read one.
func IsUndeclared(kind schema.GroupKind) bool {
	return KindOf(kind) == nil && (engine.GroupBearsOnNodes(kind.Group) || gitops.IsWrapper(kind))
}

// SeemsNamespaced goes by the custom of each project, for a kind whose CRD is not at hand.
func SeemsNamespaced(kind schema.GroupKind) bool {
	if !engine.OfClusterAPI(kind.Group) {
		return gitops.IsWrapper(kind)
	}
	isAWSIdentity := strings.HasPrefix(kind.Kind, "AWS") && strings.HasSuffix(kind.Kind, "Identity")
	return !isAWSIdentity && kind.Kind != "ExtensionConfig"
}

// PrivateFields takes a kind that has no schema here, or is nil, as one whose every field may hold a token.
func PrivateFields(kind *engine.Kind) private.Fields {
	if kind == nil {
		return private.Fields{Unknown: true}
	}
	return private.Fields{Scripts: kind.Scripts, Unknown: kind.CRD == nil}
}

// JudgeExport returns false for each kind of which objects are shown to be missing, and true for each that is shown to be whole.
// lists are the kinds of which the export has a list that says what it lists.
func JudgeExport(objects []*manifest.Object, lists []schema.GroupKind) map[schema.GroupKind]bool {
	var nodeKinds []schema.GroupKind
	for _, kind := range Kinds() {
		if kind.IsNode {
			nodeKinds = append(nodeKinds, kind.GroupKind)
		}
	}
	export := gaps.New(objects, lists, nodeKinds)
	for _, e := range All {
		if e.Gaps != nil {
			e.Gaps(export)
		}
	}
	return export.Whole
}
