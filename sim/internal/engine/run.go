package engine

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Question says what is wanted of the engines beyond verdicts. Each field means the same under every command.
type Question struct {
	// Planning asks what becomes of nodes.
	Planning bool
	// Verifying tests the simulator, so a stored status may not stand in for missing facts.
	Verifying bool
	// Explaining asks about the present: for the Causes of the focus or, with none, for all that is in trouble.
	Explaining bool
	// Rehashing means that no controller has seen the edits of stored objects, so that their hash annotations are out of date.
	Rehashing bool
}

// Run is one simulation: the objects, the account and the settings. Lookups are safe side by side; Add and Generate are not.
type Run struct {
	// Account is never nil, though nothing in it may be captured.
	Account *account.Account
	// Now is the clock, in UTC and whole seconds.
	Now time.Time
	// ClusterName, KubernetesVersion and FeatureGates are what the user set. They may be empty.
	ClusterName       string
	KubernetesVersion string
	FeatureGates      map[string]bool
	// KarpenterVersion is what the user set too.
	KarpenterVersion string
	// Definitions are the CRDs that the input has of the engines' kinds. A manifest's outranks a stored one.
	Definitions map[schema.GroupKind]*manifest.Object
	// AsRead returns the manifests and the stored objects of a kind that no engine lists.
	AsRead func(kind schema.GroupKind) []*manifest.Object
	// ServerVersion is the Kubernetes version of the API server. It may be empty.
	ServerVersion string
	Question
	// Unedited means that there are no manifests, so that the change in a plan is what has happened in AWS.
	// It holds beside manifests too if Terraform changes what selectors look at.
	Unedited bool
	// Focus is the object that why or render asks about, unless that is yet to be generated.
	Focus *Object
	// Causes are the objects to which the trouble of an explained focus leads on, nearest first.
	Causes []*Object
	// Covered holds the kinds of which the state has every object, so that one that is not there is known to be absent.
	Covered map[schema.GroupKind]bool
	// Listed has the kinds that a cluster was asked for: true if it answered in full, and false if not.
	Listed map[schema.GroupKind]bool

	objects []*Object
	byKind  map[schema.GroupKind][]*Object
	byName  map[manifest.Ref]*Object

	mu        sync.Mutex
	unchecked []report.Unchecked
}

// Add takes an object in. Results come in the order of adding.
func (r *Run) Add(object *Object) {
	if r.byName == nil {
		r.byKind, r.byName = map[schema.GroupKind][]*Object{}, map[manifest.Ref]*Object{}
	}
	r.objects = append(r.objects, object)
	r.byKind[object.Kind.GroupKind] = append(r.byKind[object.Kind.GroupKind], object)
	r.byName[manifest.Ref{GroupKind: object.Kind.GroupKind, Namespace: object.Namespace, Name: object.Name}] = object
}

// Generate adds, as a subject, an object that a controller would create.
func (r *Run) Generate(kind *Kind, content *unstructured.Unstructured) *Object {
	object := &Object{Kind: kind, Namespace: content.GetNamespace(), Name: content.GetName(), Current: content, Subject: true}
	object.Change.Action = report.Create
	r.Add(object)
	return object
}

// Objects returns every object: the manifests in order, then what only the state has, then what was generated.
func (r *Run) Objects() []*Object {
	return r.objects
}

// Lookup returns an object even if it is rejected or pruned, or nil.
func (r *Run) Lookup(kind *Kind, namespace, name string) *Object {
	return r.byName[manifest.Ref{GroupKind: kind.GroupKind, Namespace: namespace, Name: name}]
}

// Get returns an object that exists after the apply, or nil.
func (r *Run) Get(kind *Kind, namespace, name string) *Object {
	if object := r.Lookup(kind, namespace, name); object != nil && object.Current != nil {
		return object
	}
	return nil
}

// Follow is Get for a reference, whose kind may be another engine's or nobody's.
func (r *Run) Follow(kind schema.GroupKind, namespace, name string) *Object {
	return r.Get(&Kind{GroupKind: kind}, namespace, name)
}

// WhyAbsent says why Follow finds no object.
func (r *Run) WhyAbsent(kind schema.GroupKind, namespace, name string) string {
	switch object := r.byName[manifest.Ref{GroupKind: kind, Namespace: namespace, Name: name}]; {
	case object == nil:
		return fmt.Sprintf("%s %s is not at hand in the namespace %s: add it with -f or --state", kind.Kind, name, namespace)
	case object.Rejected():
		return object.String() + " is rejected"
	default:
		return object.String() + " gets deleted"
	}
}

// ListOf is List for a kind that may be another engine's.
func (r *Run) ListOf(kind schema.GroupKind) []*Object {
	return r.List(&Kind{GroupKind: kind})
}

// List returns the objects of a kind that exist after the apply, in the order of Objects.
func (r *Run) List(kind *Kind) []*Object {
	return r.filter(kind, func(o *Object) bool { return o.Current != nil })
}

// All returns the objects of a kind, even those that are rejected or pruned.
func (r *Run) All(kind *Kind) []*Object {
	return r.byKind[kind.GroupKind]
}

// Unread reports whether a kind was denied, or is missing from a snapshot.
func (r *Run) Unread(kind *Kind) bool {
	answered, asked := r.Listed[kind.GroupKind]
	return asked && !answered
}

// Subjects returns the objects of a kind that are reported and not rejected: those to simulate.
func (r *Run) Subjects(kind *Kind) []*Object {
	return r.filter(kind, func(o *Object) bool { return o.Subject && o.Current != nil && !o.Rejected() })
}

// Pruned returns the stored objects of a kind that the plan deletes.
func (r *Run) Pruned(kind *Kind) []*Object {
	return r.filter(kind, func(o *Object) bool { return o.Change.Action == report.Delete && o.Current == nil })
}

func (r *Run) filter(kind *Kind, keep func(*Object) bool) []*Object {
	var kept []*Object
	for _, object := range r.byKind[kind.GroupKind] {
		if keep(object) {
			kept = append(kept, object)
		}
	}
	return kept
}

// Unchecked records, once, something that concerns the whole run.
func (r *Run) Unchecked(what, why string) {
	r.AddUnchecked(report.Unchecked{What: what, Why: why})
}

// AddUnchecked is Unchecked for a whole entry.
func (r *Run) AddUnchecked(entry report.Unchecked) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.unchecked, entry) {
		r.unchecked = append(r.unchecked, entry)
	}
}

// AllUnchecked returns what Unchecked recorded.
func (r *Run) AllUnchecked() []report.Unchecked {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.unchecked)
}
