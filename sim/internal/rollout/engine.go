// Package rollout says which Machines Cluster API replaces after an edit, and at what pace.
// Upstream keeps this logic under internal/, so it cannot be linked.
package rollout

import (
	"context"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/labels/format"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/clusterapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
)

// Engine stands for the controllers of MachineDeployments and kubeadm control planes.
var Engine = &engine.Engine{
	Versions: map[string]string{"cluster-api": clusterapi.Version},
	Kinds:    slices.Concat(clusterapi.Kinds, []*engine.Kind{engine.Deployment}),
	Simulate: simulate,
}

func simulate(_ context.Context, run *engine.Run) error {
	if !run.Planning {
		return nil
	}
	machines, sources := indexMachines(run), clusterapi.MachineSources(run)
	sets := map[owner]clusterapi.MachineSource{}
	for _, source := range sources {
		if source.Kind == clusterapi.MachineSetKind {
			sets[owner{source.Namespace, clusterv1.MachineSetNameLabel, format.MustFormatValue(source.Name)}] = source
		}
	}
	planned := false
	for _, source := range sources {
		if source.Stored == nil || !source.Subject || source.Rejected() {
			continue
		}
		switch source.Kind {
		case clusterapi.MachineDeploymentKind:
			planned = true
			planDeployment(run, source, machines.of(source.Object), sets)
		case clusterapi.KubeadmControlPlaneKind:
			planned = true
			planControlPlane(run, source, machines.of(source.Object))
		}
	}
	for _, object := range run.Pruned(clusterapi.MachineDeploymentKind) {
		noteDeletion(object, machines.of(object))
	}
	if !planned {
		return nil
	}
	_, err := run.Controller(engine.ClusterAPIController, clusterapi.Version)
	return err
}
