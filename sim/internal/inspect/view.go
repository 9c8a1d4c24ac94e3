package inspect

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// view is how the objects of one kind are shown. All of it is optional.
type view struct {
	columns []column
	// drawsOn are the other kinds that the columns read.
	drawsOn []schema.GroupKind
	// spec is the path of the spec, if that is not "spec".
	spec string
	// readiness replaces what the Ready condition says.
	readiness func(x *Index, o *object) readiness
	selectors func(x *Index, o *object) []report.Selector
	// links names the object's parents and children.
	links func(x *Index, o *object, link func(parent, child Ref))
	// summary says a few words about the object, in a tree.
	summary func(x *Index, o *object) string
}

// templateSpec is where a template, a NodePool or a MachineDeployment holds the spec of what it makes.
const templateSpec = "spec.template.spec"

type column struct {
	name string
	wide bool
	cell func(x *Index, o *object) string
}

// at makes a cell of the text at a path.
func at(path string) func(*Index, *object) string {
	return func(_ *Index, o *object) string { return text(o.Object, path) }
}

var (
	readyColumn  = column{name: "READY", cell: func(x *Index, o *object) string { return cmp.Or(x.readiness(o).status, "Unknown") }}
	reasonColumn = column{name: "REASON", cell: func(x *Index, o *object) string { return x.readiness(o).reason }}
	ageColumn    = column{name: "AGE", cell: func(x *Index, o *object) string {
		return cmp.Or(x.age(text(o.Object, "metadata.creationTimestamp")), unknown)
	}}
	plainColumns = []column{readyColumn, reasonColumn, ageColumn}
)

// views is filled in init, since its functions refer back to it.
var views map[schema.GroupKind]view

func init() {
	views = map[schema.GroupKind]view{
		nodeClassKind:            nodeClassView(),
		nodePoolKind:             nodePoolView(),
		nodeClaimKind:            nodeClaimView(),
		awsMachineKind:           awsMachineView(),
		awsMachineTemplateKind:   awsMachineTemplateView(),
		controlPlaneKind:         controlPlaneView(),
		microK8sConfigKind:       microK8sConfigView(),
		microK8sTemplateKind:     microK8sTemplateView(),
		setKind:                  setView(),
		bindingKind:              bindingView(),
		clusterKind:              {links: linkCluster, summary: at("status.phase")},
		machineKind:              {links: linkMachine, summary: machineSummary},
		machineSetKind:           {links: linkMachineSet, summary: replicasSummary},
		machineDeploymentKind:    {links: linkMachineDeployment, summary: replicasSummary},
		kubeadmControlPlaneKind:  {links: linkControlPlane, summary: replicasSummary},
		microK8sControlPlaneKind: {links: linkControlPlane, summary: replicasSummary},
	}
}

func columnsOf(kind schema.GroupKind) []column {
	if columns := views[kind].columns; columns != nil {
		return columns
	}
	return plainColumns
}

// Columns returns the columns of a kind's table.
func Columns(kind schema.GroupKind) []report.Column {
	var columns []report.Column
	for _, c := range columnsOf(kind) {
		columns = append(columns, report.Column{Name: c.name, Wide: c.wide})
	}
	return columns
}

// ColumnKinds returns the other kinds that a kind's columns draw on.
func ColumnKinds(kind schema.GroupKind) []schema.GroupKind {
	return slices.Clone(views[kind].drawsOn)
}

// Row returns an object's cells.
func (x *Index) Row(o *object) report.Row {
	row := report.Row{Health: x.readiness(o).health()}
	for _, c := range columnsOf(refOf(o).GroupKind) {
		row.Cells = append(row.Cells, cmp.Or(c.cell(x, o), none))
	}
	return row
}
