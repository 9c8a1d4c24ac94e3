package inspect

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// View is how the objects of one kind are shown. All of it is optional.
type View struct {
	// Tab is a short title for the kind's table. The kinds that have one come first.
	Tab string
	// InTab picks the objects for that table, where the others are too many to be of use.
	InTab func(o *manifest.Object) bool
	// Hint points to the kinds that this one is mistaken for.
	Hint string
	// Next is the object that decides most about this one, as a pool does about its nodes.
	Next    func(x *Index, o *manifest.Object) manifest.Ref
	Columns []Column
	// DrawsOn are the other kinds that the columns read.
	DrawsOn []schema.GroupKind
	// Spec is the path of the spec, if that is not "spec".
	Spec string
	// Readiness replaces what the Ready condition says.
	Readiness func(x *Index, o *manifest.Object) Readiness
	Selectors func(x *Index, o *manifest.Object) []report.Selector
	// Links names the object's parents and children.
	Links func(x *Index, o *manifest.Object, link func(parent, child manifest.Ref))
	// Summary says a few words about the object, in a tree.
	Summary Cell
	// Drift is set for a kind whose objects are nodes. It says why one is due to be replaced, or is "".
	Drift func(o *manifest.Object) string
	// Nodes is set for a kind that has a count of drifted nodes among its columns. It returns them all.
	Nodes func(x *Index, o *manifest.Object) []*manifest.Object
	// Secondary keeps a simulated kind out of get all.
	Secondary bool
	// ShapesNoNodes means that the nodes in the object's tree owe it nothing.
	ShapesNoNodes bool
	// Rendered names what the kind renders, if that is not user data.
	Rendered string
	// ParentsBelow lists the parents under the object, where a tree for each would be too many.
	ParentsBelow bool
	// MayBeElsewhere means that an object which the state lacks may exist in another cluster.
	MayBeElsewhere bool
	// UsesAWS is the kind's place, from 1, among those that can depend on something in AWS.
	UsesAWS int
	// Node is set for a kind whose objects each stand for an instance. NodeDrawsOn are the other kinds that it reads.
	Node        func(x *Index, o *manifest.Object) Node
	NodeDrawsOn []schema.GroupKind
	// UnstoredUses says what an object depends on without storing it, if there is such.
	UnstoredUses string
}

// TemplateSpec is where a template holds the spec of what it makes.
const TemplateSpec = "spec.template.spec"

// Cell spells one fact of an object.
type Cell func(x *Index, o *manifest.Object) string

// Column is one column of a table. A wide one is shown only on request.
type Column struct {
	Name string
	Wide bool
	// Key columns are the last to give way in a narrow window.
	Key  bool
	Cell Cell
}

// At makes a cell of the text at a path.
func At(path string) Cell {
	return func(_ *Index, o *manifest.Object) string { return fieldpath.Text(o.Object, path) }
}

// The columns that any kind can have.
var (
	ReadyColumn  = Column{Name: "READY", Cell: func(x *Index, o *manifest.Object) string { return cmp.Or(x.readiness(o).Status, "Unknown") }}
	ReasonColumn = Column{Name: "REASON", Cell: func(x *Index, o *manifest.Object) string { return x.readiness(o).Reason }}
	AgeColumn    = Column{Name: "AGE", Cell: func(x *Index, o *manifest.Object) string {
		return cmp.Or(x.Age(fieldpath.Text(o.Object, "metadata.creationTimestamp")), Unknown)
	}}
	plainColumns = []Column{ReadyColumn, ReasonColumn, AgeColumn}
)

func (v View) columns() []Column {
	if v.Columns == nil {
		return plainColumns
	}
	return v.Columns
}

// Headings returns the columns of the kind's table.
func (v View) Headings() []report.Column {
	var headings []report.Column
	for _, c := range v.columns() {
		headings = append(headings, report.Column{Name: c.Name, Wide: c.Wide, Key: c.Key})
	}
	return headings
}

// Row returns an object's cells.
func (x *Index) Row(o *manifest.Object) report.Row {
	readiness := x.readiness(o)
	row := report.Row{Health: readiness.health(), Reason: readiness.Reason}
	row.Drift = x.drift(o)
	for _, c := range x.views[o.Ref().GroupKind].columns() {
		row.Cells = append(row.Cells, cmp.Or(c.Cell(x, o), none))
	}
	return row
}

// drift says why a node is marked as due to be replaced, or how many of an object's nodes are.
func (x *Index) drift(o *manifest.Object) string {
	view := x.views[o.Ref().GroupKind]
	if view.Drift != nil {
		return view.Drift(o)
	}
	if view.Nodes == nil {
		return ""
	}
	nodes := view.Nodes(x, o)
	marked := report.Change{Nodes: len(nodes)}
	for _, node := range nodes {
		if reason := x.drift(node); reason != "" {
			marked.Replaced = append(marked.Replaced, report.Replacement{Reason: reason})
		}
	}
	return marked.Drift()
}
