package capi

import (
	"cmp"
	"strconv"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/inspect"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

var phaseColumn = inspect.Column{Name: "PHASE", Cell: inspect.At("status.phase")}

func machineView() inspect.View {
	return inspect.View{
		Columns: []inspect.Column{
			ClusterColumn, inspect.ReadyColumn, inspect.ReasonColumn, phaseColumn,
			{Name: "VERSION", Cell: inspect.At("spec.version")}, {Name: "NODE", Cell: inspect.At("status.nodeRef.name")}, inspect.AgeColumn,
		},
		Hint: "Machines are Cluster API's. For their instances, get awsmachines. For Karpenter's nodes, get nodeclaims.",
		Next: func(_ *inspect.Index, o *manifest.Object) manifest.Ref {
			return storedRefAt(o, "spec.infrastructureRef")
		},
		Links:   linkMachine,
		Summary: machineSummary,
		Drift:   machineDrift,
	}
}

func clusterView() inspect.View {
	class := func(_ *inspect.Index, o *manifest.Object) string { return ClassKey(&o.Unstructured).Name }
	return inspect.View{
		Columns: []inspect.Column{
			inspect.ReadyColumn, inspect.ReasonColumn, phaseColumn, {Name: "CLASS", Cell: class}, {Name: "VERSION", Cell: clusterVersion}, inspect.AgeColumn,
		},
		Rendered: "Objects",
		DrawsOn:  []schema.GroupKind{KubeadmControlPlaneKind.GroupKind, MicroK8sControlPlane, {Group: ControlPlaneGroup, Kind: "AWSManagedControlPlane"}},
		Links:    linkCluster,
		Summary:  phaseColumn.Cell,
	}
}

func clusterVersion(x *inspect.Index, cluster *manifest.Object) string {
	if plane := x.Get(storedRefAt(cluster, "spec.controlPlaneRef")); plane != nil {
		return VersionOf(plane)
	}
	return cmp.Or(fieldpath.Text(cluster.Object, "spec.topology.version"), inspect.Unknown)
}

func classView() inspect.View {
	clusters := func(x *inspect.Index, class *manifest.Object) string {
		users := lo.Filter(x.List(ClusterKind.GroupKind), func(cluster *manifest.Object, _ int) bool {
			return ClassKey(&cluster.Unstructured) == client.ObjectKeyFromObject(class)
		})
		return x.IfListed(ClusterKind.GroupKind, inspect.Few(inspect.Names(users)))
	}
	count := func(path string) inspect.Cell {
		return func(_ *inspect.Index, o *manifest.Object) string {
			return strconv.Itoa(len(fieldpath.Items(o.Object, path)))
		}
	}
	return inspect.View{
		Columns: []inspect.Column{
			{Name: "CLUSTERS", Cell: clusters}, {Name: "VARIABLES", Cell: count("spec.variables")}, {Name: "PATCHES", Cell: count("spec.patches")}, inspect.AgeColumn,
		},
		DrawsOn: []schema.GroupKind{ClusterKind.GroupKind},
		Links:   linkClass,
	}
}

func linkClass(_ *inspect.Index, class *manifest.Object, link func(parent, child manifest.Ref)) {
	fieldpath.Walk("spec", class.Object["spec"], func(path string, _ any) bool {
		if template := storedRefAt(class, path); template.Kind != "" {
			link(class.Ref(), template)
		}
		return path != "spec.patches" && path != "spec.variables"
	})
}

func replicasView(links func(*inspect.Index, *manifest.Object, func(parent, child manifest.Ref))) inspect.View {
	replicas := func(_ *inspect.Index, o *manifest.Object) string {
		return inspect.OutOf(int(fieldpath.Number(o.Object, "status.readyReplicas")), int(fieldpath.Number(o.Object, "spec.replicas")))
	}
	return inspect.View{
		Columns: []inspect.Column{
			ClusterColumn, inspect.ReadyColumn, inspect.ReasonColumn, {Name: "NODES", Cell: replicas},
			{Name: "VERSION", Cell: func(_ *inspect.Index, o *manifest.Object) string { return VersionOf(o) }}, inspect.AgeColumn,
		},
		Links:   links,
		Summary: ReplicasSummary,
	}
}
