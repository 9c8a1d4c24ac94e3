package microk8s

import (
	"fmt"
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/clusterapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// plan notes the edits that reach no running node, and what a deletion takes with it.
func (w *world) plan() {
	for _, config := range w.run.Subjects(configKind) {
		if edits(config, "spec") && fieldpath.Get(config.Stored.Object, "status.ready") == true {
			note(config, "This has no effect: the bootstrap data is made already. Only a new Machine gets new data.")
		}
	}
	for _, template := range w.run.Subjects(templateKind) {
		if edits(template, "spec") {
			note(template, "Only Machines made from now on get this edit. To replace those that run, give the template a new name and point configRef at it.")
		}
	}
	for _, plane := range w.run.Subjects(controlPlaneKind) {
		if edits(plane, controlPlaneSpec) {
			note(plane, "The edit of controlPlaneConfig reaches only control-plane Machines made from now on.")
		}
		if edits(plane, "spec.version") {
			w.leaveUpgradeOpen(plane)
		}
	}
	w.planDeletions()
}

func (w *world) planDeletions() {
	for _, config := range w.run.Pruned(configKind) {
		if secret := clusterapi.Text(config.Stored.Object, "status.dataSecretName"); secret != "" {
			note(config, "The Secret %s, with its bootstrap data, is deleted with it.", secret)
		}
		if users := w.userNames(config); users != "" {
			note(config, "It is still named by %s.", users)
		}
	}
	for _, template := range w.run.Pruned(templateKind) {
		if users := w.userNames(template); users != "" {
			note(template, "It is still named by %s, which can then make no new Machine.", users)
		}
	}
	for _, plane := range w.run.Pruned(controlPlaneKind) {
		note(plane, "Its Machines are deleted with it, which leaves its Cluster without a control plane.")
	}
}

func edits(object *engine.Object, parent string) bool {
	return slices.ContainsFunc(object.Change.Fields, func(field report.Field) bool { return fieldpath.Within(field.Path, parent) })
}

func note(object *engine.Object, format string, args ...any) {
	object.Change.Notes = append(object.Change.Notes, fmt.Sprintf(format, args...))
}

func (w *world) userNames(object *engine.Object) string {
	var names []string
	for _, user := range w.usersOf(object) {
		names = append(names, user.Kind.Kind+" "+user.Name)
	}
	return engine.Listed(names)
}

// leaveUpgradeOpen keeps a plan from saying that a new version replaces no node.
func (w *world) leaveUpgradeOpen(plane *engine.Object) {
	const why = "the control-plane provider upgrades a Machine in place or by replacing it, and is not simulated"
	if c := w.clusters[objectName{plane.Namespace, w.sources[plane].ClusterName}]; c != nil {
		for _, machine := range c.machines {
			plane.Change.Undecided = append(plane.Change.Undecided, report.Undecided{Name: machine.Name, Why: why})
		}
	}
	if plane.Change.Nodes = len(plane.Change.Undecided); plane.Change.Nodes == 0 {
		note(plane, "The new version may replace nodes: %s.", why)
	}
}
