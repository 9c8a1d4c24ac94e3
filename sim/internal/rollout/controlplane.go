package rollout

import (
	"slices"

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
	fields := diff.Spec(after.Stored.Object["spec"], after.Current.Object["spec"], false)
	causes, change := differences(clusterapi.StoredMachineSource(after.Object), after), &after.Change
	for i := range causes {
		if causes[i].path == templatePath+"version" {
			causes[i].path = "spec.version"
		} else {
			causes[i].path = infrastructurePath(after)
		}
	}
	for _, field := range fields {
		if slices.ContainsFunc(causes, func(cause difference) bool { return fieldpath.Within(field.Path, cause.path) }) {
			field.Source, field.Replaces = after.SourceOf(field.Path), true
			change.Fields = append(change.Fields, field)
		}
	}
	configEdited := slices.ContainsFunc(fields, func(field report.Field) bool { return fieldpath.Within(field.Path, "spec.kubeadmConfigSpec") })
	if len(causes) == 0 && (!configEdited || len(machines) == 0) {
		return
	}
	change.Action, change.Nodes = report.Update, len(machines)
	var replaced []report.Replacement
	for _, machine := range machines {
		if len(causes) > 0 {
			replaced = append(replaced, replace(machine, after, causes))
		} else {
			change.Undecided = append(change.Undecided, report.Undecided{
				Name: machine.Name, Why: "kubeadmConfigSpec differs, which replaces Machines unless it only spells out a default; kubeadm's webhook is not simulated",
			})
		}
	}
	settle(run, after, replaced, func(clusterapi.MachineSource) (int, string) { return 1, "etcd's quorum" })
}

func infrastructurePath(source clusterapi.MachineSource) string {
	if source.Current.GroupVersionKind().Version == clusterapi.OldVersion {
		return "spec.machineTemplate.infrastructureRef"
	}
	return "spec.machineTemplate.spec.infrastructureRef"
}
