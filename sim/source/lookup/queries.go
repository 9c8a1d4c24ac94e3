// Package lookup says what to read of a cluster for a question, and which kinds the answers show in full.
package lookup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/inspect"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

// Query is one read of a cluster. What is empty does not narrow it.
type Query struct {
	Kind inventory.Kind
	// Version is used if the server serves it.
	Version         string
	Namespace, Name string
	// Labels and Fields are selectors, as kubectl spells them.
	Labels, Fields string
	// Partial means that the answer leaves out objects that a simulation could look for.
	Partial bool
	// Cached lets the server answer from the cache that controllers read, which may be a moment behind.
	Cached bool
}

// AsContext is for a list that is only shown beside what was asked for. The cache gives no pages, so it is not for Pods and their like.
func (q Query) AsContext() Query {
	q.Cached = q.Name == "" && strings.Contains(q.Kind.Group, ".")
	return q
}

// Keeps reports whether an object of the answer is of any use. Most of a cluster's Pods, for one, are not.
func (q Query) Keeps(object *unstructured.Unstructured) bool {
	kind := engines.KindOf(q.Kind.GroupKind)
	return kind == nil || kind.Needs(object)
}

// Scope says what a simulation is about, from which follows what to read of a cluster.
// With neither manifests nor a target it is about everything.
type Scope struct {
	Manifests []*manifest.Object
	Target    *sim.Target
	// Namespace holds the target, and the manifests that name none. For everything, "" means all namespaces.
	Namespace string
	// Plan adds what can hold back the replacement of a node.
	Plan bool
	// Explain asks why things are as they are, which takes in nodes and their pods.
	Explain bool
	// Prune adds every kind that can bear on nodes, since any may be deleted.
	Prune bool
	// ChangesAWS adds every kind in every namespace, since a change of the account can bear on any object.
	ChangesAWS bool
	// Shown means that the target is only described, so that the other kinds are read AsContext.
	Shown bool
}

func (s Scope) explainsNode() bool {
	if s.Target == nil {
		return false
	}
	kind, err := engines.Spelt(s.Target.Kind)
	return err == nil && kind.Explained
}

// readsNodes reports whether the question takes the numerous kinds: Nodes, Pods and their volumes.
func (s Scope) readsNodes() bool {
	isWorkload := func(read *manifest.Object) bool { return engines.WorkloadOf(read) != nil }
	return s.Plan || s.Explain || s.explainsNode() || slices.ContainsFunc(s.Manifests, isWorkload)
}

// Queries returns the reads that can start at once. Their answers lead to FollowUps.
func (s Scope) Queries() []Query {
	var queries []Query
	readsNodes := s.readsNodes()
	for _, kind := range s.kinds() {
		query := Query{Kind: publicKind(kind), Version: s.version(kind.GroupKind)}
		if s.Shown && s.Target != nil && s.Target.Kind != kind.Kind {
			query = query.AsContext()
		}
		switch {
		case kind.Reads.OnlyNamed:
		case kind.Reads.OnlyForNodes && !readsNodes:
		case s.readsOnlyTarget(kind):
			query.Name = s.Target.Name
			query.Partial = true
			queries = append(queries, query)
		case s.Plan && s.edits(kind.Reads.EverywhereForEditsOf):
			queries = append(queries, query)
		case ofClusterAPI(kind):
			for _, query.Namespace = range s.namespaces() {
				queries = append(queries, query)
			}
		default:
			queries = append(queries, narrowed(query, kind)...)
		}
	}
	for _, read := range s.Manifests {
		if kind := engines.KindOf(read.GroupVersionKind().GroupKind()); kind != nil && kind.CRD != nil {
			queries = append(queries, definitionOf(kind))
		}
		if s.Plan && engine.IsController(read) {
			queries = append(queries, Query{Kind: publicKind(engine.Deployment), Name: read.GetName()})
		}
	}
	return lo.Uniq(queries)
}

func (s Scope) edits(kind schema.GroupKind) bool {
	return slices.ContainsFunc(s.Manifests, func(read *manifest.Object) bool { return read.GroupVersionKind().GroupKind() == kind })
}

// readsOnlyTarget reports whether the question is about one stored object, on which no other of its kind bears.
func (s Scope) readsOnlyTarget(kind *engine.Kind) bool {
	if s.Target == nil || s.Target.Name == "" || s.Plan || len(s.Manifests) > 0 {
		return false
	}
	asked, _ := engines.Spelt(s.Target.Kind)
	return kind == asked && kind.Independent && !kind.Namespaced
}

// narrowed asks for just the few objects that are read of a kind such as Deployment, wherever they are.
func narrowed(query Query, kind *engine.Kind) []Query {
	var queries []Query
	for _, name := range slices.Concat(kind.Reads.Names, kind.Reads.FoundByName) {
		queries = append(queries, Query{Kind: query.Kind, Name: name})
	}
	if kind.Reads.FoundByLabel != "" {
		queries = append(queries, Query{Kind: query.Kind, Labels: kind.Reads.FoundByLabel})
	}
	if len(queries) == 0 {
		return []Query{query}
	}
	return queries
}

// engines returns those that take any of the objects in question.
func (s Scope) engines() []*engine.Engine {
	if len(s.Manifests) == 0 && s.Target == nil || s.reachesAnything() {
		return engines.All
	}
	asked := map[*engine.Kind]bool{}
	if s.Target != nil {
		kind, _ := engines.Spelt(s.Target.Kind)
		asked[kind] = true
	}
	for _, read := range s.Manifests {
		edited := read.GroupVersionKind().GroupKind()
		if workload := engines.WorkloadOf(read); workload != nil {
			asked[workload.Beside[0]] = true
		}
		// Kubernetes' own kinds are context to all engines, and a reason to run none of them.
		if kind := engines.KindOf(edited); kind != nil && strings.Contains(kind.Group, ".") {
			asked[kind] = true
			continue
		}
		for _, kind := range engines.Kinds() {
			if s.Plan && kind.Reads.ForEditsOf != nil && kind.Reads.ForEditsOf(edited) {
				asked[kind] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(engines.All), func(e *engine.Engine) bool {
		return !slices.ContainsFunc(e.Kinds, func(kind *engine.Kind) bool { return asked[kind] })
	})
}

func (s Scope) kinds() []*engine.Kind {
	var kinds []*engine.Kind
	for _, e := range s.engines() {
		kinds = append(kinds, e.Kinds...)
	}
	for _, kind := range lo.Uniq(kinds) {
		for _, other := range engines.Kinds() {
			if slices.Contains(kind.Reads.WithGroups, other.Group) {
				kinds = append(kinds, other)
			}
		}
		if s.Plan {
			kinds = append(kinds, kind.Reads.WithInPlans...)
		}
	}
	return lo.Uniq(kinds)
}

// ofClusterAPI kinds refer to nothing outside their namespace, so no other is read.
func ofClusterAPI(kind *engine.Kind) bool {
	return kind.Namespaced && engine.OfClusterAPI(kind.Group)
}

func (s Scope) namespaces() []string {
	var names []string
	for _, read := range s.Manifests {
		kind := read.GroupVersionKind().GroupKind()
		if engine.OfClusterAPI(kind.Group) && engines.SeemsNamespaced(kind) || s.Plan && isOnlyNamed(kind) {
			names = append(names, s.namespaceOf(read))
		}
	}
	if s.Plan && (s.ChangesAWS || slices.ContainsFunc(s.Manifests, reachesAnywhere)) {
		return []string{""}
	}
	if len(names) == 0 || s.Target != nil {
		names = append(names, s.Namespace)
	}
	return lo.Uniq(names)
}

func isOnlyNamed(groupKind schema.GroupKind) bool {
	kind := engines.KindOf(groupKind)
	return kind != nil && kind.Reads.OnlyNamed
}

func (s Scope) namespaceOf(object *manifest.Object) string {
	return cmp.Or(object.GetNamespace(), s.Namespace, "default")
}

// version is that of the kind's manifests, so that the server converts what they are merged with.
func (s Scope) version(kind schema.GroupKind) string {
	for _, read := range s.Manifests {
		if gvk := read.GroupVersionKind(); gvk.GroupKind() == kind {
			return gvk.Version
		}
	}
	return ""
}

// PendingPodsQuery asks for the few Pods that wait, in a namespace or in all.
func PendingPodsQuery(namespace string) Query {
	pods, _ := inventory.KindOf(schema.GroupKind{Kind: "Pod"})
	return Query{Kind: pods, Namespace: namespace, Fields: "status.phase=Pending", Partial: true}
}

// EventsQuery asks for the events of an object or, with no name, of a kind.
func EventsQuery(kind inventory.Kind, namespace, name string) Query {
	query := Query{Kind: inventory.Kind{GroupKind: inspect.EventKind, Plural: "events", Namespaced: true}}
	query.Fields = "involvedObject.kind=" + kind.Kind
	if name != "" {
		query.Fields += ",involvedObject.name=" + fields.EscapeValue(name)
	}
	if kind.Namespaced {
		query.Namespace = namespace
	}
	return query
}

func publicKind(kind *engine.Kind) inventory.Kind {
	return inventory.Kind{GroupKind: kind.GroupKind, Plural: kind.Plural, Namespaced: kind.Namespaced}
}
