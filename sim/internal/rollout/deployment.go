package rollout

import (
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/clusterapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

func planDeployment(run *engine.Run, after clusterapi.MachineSource, machines []*engine.Object, sets map[owner]clusterapi.MachineSource) {
	before, change := clusterapi.StoredMachineSource(after.Object), &after.Change
	change.Nodes = len(machines)
	rolling := rollingPaths(before, after, run.Now)
	for i := range change.Fields {
		change.Fields[i].Replaces = withinAny(change.Fields[i].Path, rolling)
	}
	var replaced []report.Replacement
	for _, machine := range machines {
		// A MachineSet tells a Machine that an earlier rollout has not reached, or that a rollback keeps.
		template, ok := sets[owner{machine.Namespace, clusterv1.MachineSetNameLabel, machine.Stored.GetLabels()[clusterv1.MachineSetNameLabel]}]
		if !ok {
			template = before
		}
		if replacement, goes := replacementOf(machine, template, before, after, run.Now); goes {
			replaced = append(replaced, replacement)
		}
	}
	if after.Replicas == 0 && len(replaced) > 0 {
		after.Notef("replicas is 0, so the Machines are deleted and not replaced.")
		return
	}
	settle(run, after, replaced, deploymentPace)
}

func noteDeletion(deployment *engine.Object, machines []*engine.Object) {
	var names []string
	for _, machine := range machines {
		names = append(names, machine.Name)
	}
	if deployment.Change.Nodes = len(names); len(names) > 0 {
		deployment.Notef("That drains and deletes %s, with no replacement: %s.", engine.Count(len(names), "Machine"), engine.Listed(names))
	} else {
		deployment.Notef("Its Machines are drained and deleted with it; the state holds none to count.")
	}
}
