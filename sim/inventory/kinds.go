package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/inspect"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Kind is a Kubernetes kind, with what it takes to ask a cluster for it.
type Kind struct {
	schema.GroupKind
	Plural     string
	Namespaced bool
}

// Resource spells the kind as RBAC and kubectl's messages do: ec2nodeclasses.karpenter.k8s.aws.
func (k Kind) Resource() string {
	return strings.TrimSuffix(k.Plural+"."+k.Group, ".")
}

func (k Kind) view() inspect.View {
	if kind := engines.KindOf(k.GroupKind); kind != nil {
		return kind.View
	}
	return inspect.View{}
}

// Tab returns a short title for the kind's table.
func (k Kind) Tab() string {
	return cmp.Or(k.view().Tab, k.Kind+k.Plural[min(len(k.Kind), len(k.Plural)):])
}

// InTab reports whether an object of the kind belongs in its table. Of Pods, only the pending ones do.
func (k Kind) InTab(object *manifest.Object) bool {
	picks := k.view().InTab
	return picks == nil || picks(object)
}

// Hint points to the kinds that this one is mistaken for, or is "".
func (k Kind) Hint() string {
	return k.view().Hint
}

// Rendered returns the title of what the kind renders.
func (k Kind) Rendered() string {
	return cmp.Or(k.view().Rendered, "User data")
}

// IsNode reports whether each object of the kind stands for one node.
func (k Kind) IsNode() bool {
	return k.view().Drift != nil
}

// ShapesNodes reports whether the nodes that are related to an object of the kind take after it.
func (k Kind) ShapesNodes() bool {
	return !k.view().ShapesNoNodes
}

// UnstoredUses says what objects of the kind depend on in AWS without storing it, or is "".
func (k Kind) UnstoredUses() string {
	return k.view().UnstoredUses
}

// Columns returns the columns of the kind's table, which come after the name.
func (k Kind) Columns() []report.Column {
	return k.view().Headings()
}

// ColumnKinds returns the other kinds that the columns draw on. Without them some cells are unknown.
func (k Kind) ColumnKinds() []Kind {
	return lo.FilterMap(k.view().DrawsOn, func(other schema.GroupKind, _ int) (Kind, bool) { return KindOf(other) })
}

// NodeKinds returns the other kinds that tell the name and the class of the node that an object stands for.
func (k Kind) NodeKinds() []Kind {
	return lo.FilterMap(k.view().NodeDrawsOn, func(other schema.GroupKind, _ int) (Kind, bool) { return KindOf(other) })
}

// Kinds returns the simulated kinds that have a table of their own.
func Kinds() []Kind {
	return kindsWhere(func(kind *engine.Kind) bool { return kind.Role == engine.Simulated && !kind.View.Secondary })
}

// TabKinds returns all kinds that the UI has a table of.
func TabKinds() []Kind {
	hasTitle := func(kind *engine.Kind) bool { return kind.View.Tab != "" }
	isFurther := func(kind *engine.Kind) bool {
		return !hasTitle(kind) && (kind.InPlans() || kind.IsNode || kind.Render != nil)
	}
	return slices.Concat(kindsWhere(hasTitle), kindsWhere(isFurther))
}

// NamedKinds returns all kinds whose stored objects a command can name.
func NamedKinds() []Kind {
	return kindsWhere(func(kind *engine.Kind) bool { return slices.Contains(engines.Targets(), kind) })
}

// UsingKinds returns the kinds that can depend on something in AWS.
func UsingKinds() []Kind {
	kinds := kindsWhere(func(kind *engine.Kind) bool { return kind.View.UsesAWS > 0 })
	slices.SortStableFunc(kinds, func(a, b Kind) int { return cmp.Compare(a.view().UsesAWS, b.view().UsesAWS) })
	return kinds
}

func kindsWhere(wanted func(*engine.Kind) bool) []Kind {
	var kinds []Kind
	for _, kind := range engines.Kinds() {
		if wanted(kind) {
			kinds = append(kinds, publicKind(kind))
		}
	}
	return kinds
}

// KindOf returns a kind that is simulated, or read for context.
func KindOf(groupKind schema.GroupKind) (Kind, bool) {
	if kind := engines.KindOf(groupKind); kind != nil {
		return publicKind(kind), true
	}
	return Kind{}, false
}

// KindNamed takes kubectl's spellings of a kind: any letter case, the plural, a short name, resource.group. "" is EC2NodeClass.
func KindNamed(word string) (Kind, error) {
	kind, err := engines.Spelt(word)
	if err != nil {
		return Kind{}, err
	}
	if kind.Role == engine.Workload {
		return Kind{}, fmt.Errorf("stored %s are not read: see them with kubectl, or ask why pod/NAME", kind.Plural)
	}
	return publicKind(kind), nil
}

func publicKind(kind *engine.Kind) Kind {
	return Kind{GroupKind: kind.GroupKind, Plural: kind.Plural, Namespaced: kind.Namespaced}
}

// Definitions returns copies of the CRDs that manifests are checked against.
func Definitions() []*apiextensionsv1.CustomResourceDefinition {
	var definitions []*apiextensionsv1.CustomResourceDefinition
	for _, kind := range engines.Kinds() {
		if kind.CRD != nil {
			definitions = append(definitions, kind.CRD().DeepCopy())
		}
	}
	return definitions
}

// InStorageVersion returns a copy of an object, converted as its kind's conversion webhook would.
func InStorageVersion(object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	gvk := object.GroupVersionKind()
	kind := engines.KindOf(gvk.GroupKind())
	if kind == nil || kind.CRD == nil || kind.Convert == nil || gvk.Version == kind.StorageVersion() {
		return object.DeepCopy(), nil
	}
	return kind.Convert(object.DeepCopy(), kind.StorageVersion())
}
