package rollout

import (
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/clusterapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/diff"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// planControlPlane lists a KubeadmControlPlane only when its Machines may go, since no schema or defaults are at hand to compare the rest by.
func planControlPlane(run *engine.Run, after clusterapi.MachineSource, machines []*engine.Object) {
	if !after.Edited() {
		return
	}
	before, change := clusterapi.StoredMachineSource(after.Object), &after.Change
	rolling, configEdited := rollingPaths(before, after, run.Now), false
	for _, field := range diff.Spec(after.Stored.Object["spec"], after.Current.Object["spec"], false) {
		configEdited = configEdited || fieldpath.Within(field.Path, "spec.kubeadmConfigSpec")
		if withinAny(field.Path, rolling) {
			field.Source, field.Replaces = after.SourceOf(field.Path), true
			change.Fields = append(change.Fields, field)
		}
	}
	if change.Nodes = len(machines); len(change.Fields) > 0 || configEdited && len(machines) > 0 {
		change.Action = report.Update
	}
	var replaced []report.Replacement
	for _, machine := range machines {
		if replacement, goes := replacementOf(machine, before, before, after, run.Now); goes {
			replaced = append(replaced, replacement)
		} else if configEdited {
			after.LeaveUndecided(machine.Name, "kubeadmConfigSpec differs, which replaces Machines unless it only spells out a default; kubeadm's webhook is not simulated")
		}
	}
	settle(run, after, replaced, func(clusterapi.MachineSource) (int, string) { return 1, "etcd's quorum" })
}
