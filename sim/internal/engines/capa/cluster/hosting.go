package cluster

import (
	"cmp"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/capi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// hosting is where a control plane runs. With no load balancer, CAPA launches machines only for one that is hosted.
type hosting int

const (
	onMachines hosting = iota
	hosted
	hostingUnknown
)

var unknownHosting = report.Unchecked{
	What: "whether machines launch with no load balancer",
	Why:  "CAPA launches them only if the control plane has status.externalManagedControlPlane: add the stored one with --state",
}

// hostingOf takes nil for a Cluster that is not at hand.
func hostingOf(run *engine.Run, cluster *engine.Object) hosting {
	if cluster == nil {
		return hostingUnknown
	}
	ref := capi.ReadCluster(cluster).ControlPlane
	if ref.Name == "" || ref.GroupKind == capi.KubeadmControlPlaneKind.GroupKind || ref.GroupKind == capi.MicroK8sControlPlane {
		return onMachines
	}
	for _, plane := range run.AsRead(ref.GroupKind) {
		isNamed := plane.GetName() == ref.Name && cmp.Or(plane.GetNamespace(), cluster.Namespace) == cluster.Namespace
		if isNamed && fieldpath.Get(plane.Object, "status.externalManagedControlPlane") == true {
			return hosted
		}
	}
	return hostingUnknown
}
