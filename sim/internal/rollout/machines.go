package rollout

import (
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/labels/format"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/clusterapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
)

// owner is a MachineDeployment or a control plane, as its Machines' labels name it.
type owner struct {
	namespace, label, name string
}

type machineIndex map[owner][]*engine.Object

func indexMachines(run *engine.Run) machineIndex {
	index := machineIndex{}
	for _, machine := range run.List(clusterapi.MachineKind) {
		if machine.Stored == nil || machine.Stored.GetDeletionTimestamp() != nil {
			continue
		}
		labels := machine.Stored.GetLabels()
		for _, label := range []string{clusterv1.MachineDeploymentNameLabel, clusterv1.MachineControlPlaneNameLabel} {
			if name, ok := labels[label]; ok {
				key := owner{machine.Namespace, label, name}
				index[key] = append(index[key], machine)
			}
		}
	}
	return index
}

func (i machineIndex) of(object *engine.Object) []*engine.Object {
	label := clusterv1.MachineControlPlaneNameLabel
	if object.Kind == clusterapi.MachineDeploymentKind {
		label = clusterv1.MachineDeploymentNameLabel
	}
	return i[owner{object.Namespace, label, format.MustFormatValue(object.Name)}]
}
