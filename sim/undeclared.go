package sim

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

// IsUndeclared reports whether a kind may bear on nodes although no engine lists it. Only a cluster's discovery says how to read one.
func IsUndeclared(kind schema.GroupKind) bool {
	return kindOf(kind) == nil && (engine.GroupBearsOnNodes(kind.Group) || isWrapper(kind))
}

// MayHoldUndeclared reports whether an API group is worth discovering.
func MayHoldUndeclared(group string) bool {
	return engine.GroupBearsOnNodes(group) || slices.ContainsFunc(wrapperKinds, func(kind schema.GroupKind) bool { return kind.Group == group })
}

// NeedsDiscovery reports whether UndeclaredQueries may return any.
func (s Scope) NeedsDiscovery() bool {
	return s.Plan && (s.reachesAnything() || len(s.undeclaredKinds()) > 0)
}

// UndeclaredQueries returns the reads of those kinds that a cluster serves, that no engine lists, and that the plan needs.
func (s Scope) UndeclaredQueries(served []Kind) []Query {
	all, written := s.reachesAnything(), s.undeclaredKinds()
	var queries []Query
	for _, kind := range served {
		isWritten := func(other Kind) bool { return other.GroupKind == kind.GroupKind }
		if IsUndeclared(kind.GroupKind) && (all || slices.ContainsFunc(written, isWritten)) {
			queries = append(queries, s.queriesOf(kind)...)
		}
	}
	return queries
}

func (s Scope) queriesOf(kind Kind) []Query {
	query := Query{Kind: kind, Version: s.version(kind.GroupKind)}
	if !kind.Namespaced || !engine.OfClusterAPI(kind.Group) {
		return []Query{query}
	}
	var queries []Query
	for _, query.Namespace = range s.namespaces() {
		queries = append(queries, query)
	}
	return queries
}

// reachesAnything reports whether the plan may touch objects of any kind: by pruning them, or by way of a wrapper or a controller.
func (s Scope) reachesAnything() bool {
	return s.Plan && (s.Prune || slices.ContainsFunc(s.Manifests, reachesAnywhere))
}

func reachesAnywhere(read *manifest.Object) bool {
	return isWrapper(read.GroupVersionKind().GroupKind()) || isController(read)
}

func isController(read *manifest.Object) bool {
	return read.GroupVersionKind().GroupKind() == engine.Deployment.GroupKind && engine.Deployment.Needs(&read.Unstructured)
}

// undeclaredKinds returns those of the manifests, with no plural.
func (s Scope) undeclaredKinds() []Kind {
	var kinds []Kind
	for _, read := range s.Manifests {
		if kind := read.GroupVersionKind().GroupKind(); IsUndeclared(kind) {
			kinds = append(kinds, Kind{GroupKind: kind, Namespaced: seemsNamespaced(kind)})
		}
	}
	return unique(kinds)
}

func (s *simulation) undeclaredKind(groupKind schema.GroupKind) *engine.Kind {
	if s.undeclared == nil {
		s.undeclared = map[schema.GroupKind]*engine.Kind{}
	}
	if s.undeclared[groupKind] == nil {
		s.undeclared[groupKind] = &engine.Kind{GroupKind: groupKind, Namespaced: seemsNamespaced(groupKind), Undeclared: true}
	}
	return s.undeclared[groupKind]
}

// seemsNamespaced goes by the custom of each project, for a kind whose CRD is not at hand.
func seemsNamespaced(kind schema.GroupKind) bool {
	if !engine.OfClusterAPI(kind.Group) {
		return isWrapper(kind)
	}
	isAWSIdentity := strings.HasPrefix(kind.Kind, "AWS") && strings.HasSuffix(kind.Kind, "Identity")
	return !isAWSIdentity && kind.Kind != "ExtensionConfig"
}

// UsuallyUndeclared stands for what discovery finds, where a role has to be written without asking a cluster.
// The plural "*" is all the kinds of a group.
func UsuallyUndeclared() []Kind {
	var kinds []Kind
	for _, kind := range allKinds() {
		if engine.GroupBearsOnNodes(kind.Group) {
			kinds = append(kinds, Kind{GroupKind: schema.GroupKind{Group: kind.Group}, Plural: "*"})
		}
	}
	for _, group := range []string{autoModeGroup, "ipam.cluster.x-k8s.io", "runtime.cluster.x-k8s.io"} {
		kinds = append(kinds, Kind{GroupKind: schema.GroupKind{Group: group}, Plural: "*"})
	}
	for _, kind := range wrapperKinds {
		kinds = append(kinds, Kind{GroupKind: kind, Plural: strings.ToLower(kind.Kind) + "s"})
	}
	return unique(kinds)
}
