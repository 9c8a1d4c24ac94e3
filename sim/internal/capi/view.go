package capi

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/inspect"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

var (
	// TemplateUsers make Machines from templates.
	TemplateUsers    = []schema.GroupKind{MachineDeploymentKind.GroupKind, MachineSetKind.GroupKind, KubeadmControlPlaneKind.GroupKind, MicroK8sControlPlane}
	templateRefPaths = []string{"spec.template.spec.infrastructureRef", "spec.template.spec.bootstrap.configRef"}
)

// The views are set here, since their functions refer back to the kinds.
func init() {
	statusless := inspect.View{Columns: []inspect.Column{inspect.AgeColumn}}
	ClusterKind.View = clusterView()
	ClusterClassKind.View = classView()
	KubeadmConfigTemplateKind.View = statusless
	KubeadmControlPlaneTemplateKind.View = statusless
	MachinePool.View = replicasView(linkMachineDeployment)
	MachineKind.View = machineView()
	MachineSetKind.View = inspect.View{Links: linkMachineSet, Summary: ReplicasSummary}
	MachineDeploymentKind.View = replicasView(linkMachineDeployment)
	KubeadmControlPlaneKind.View = replicasView(LinkControlPlane)
}

func storedRefAt(o *manifest.Object, path string) manifest.Ref {
	ref := RefAt(o.Object, path)
	return manifest.Ref{GroupKind: ref.GroupKind, Namespace: o.GetNamespace(), Name: ref.Name}
}

// OwnerOf returns the first owner that is of one of some kinds, or the zero inspect.Ref.
func OwnerOf(o *manifest.Object, kinds ...schema.GroupKind) manifest.Ref {
	for _, owner := range inspect.OwnersOf(o) {
		if slices.Contains(kinds, owner.GroupKind) {
			return owner
		}
	}
	return manifest.Ref{}
}

// ClusterOf returns the Cluster that an object says it belongs to, or the zero Ref.
func ClusterOf(o *manifest.Object) manifest.Ref {
	return inspect.Sibling(o, ClusterKind.GroupKind, cmp.Or(fieldpath.Text(o.Object, "spec.clusterName"), inspect.Label(o, Group+"/cluster-name"), OwnerOf(o, ClusterKind.GroupKind).Name))
}

func deploymentOf(o *manifest.Object) manifest.Ref {
	return cmp.Or(OwnerOf(o, MachineDeploymentKind.GroupKind), inspect.Sibling(o, MachineDeploymentKind.GroupKind, inspect.Label(o, Group+"/deployment-name")))
}

// ClusterColumn names the Cluster that an object belongs to.
var ClusterColumn = inspect.Column{Name: "CLUSTER", Cell: func(x *inspect.Index, o *manifest.Object) string {
	name := ClusterOf(o).Name
	for _, parent := range x.Parents(o, ClusterKind.GroupKind, MachineKind.GroupKind, MachinePool.GroupKind) {
		name = cmp.Or(name, ClusterOf(parent).Name)
		if parent.Ref().GroupKind == ClusterKind.GroupKind {
			return parent.GetName()
		}
	}
	return name
}}

// UsedByColumn names what makes Machines from a template.
func UsedByColumn() inspect.Column {
	return inspect.Column{Name: "USED-BY", Cell: func(x *inspect.Index, o *manifest.Object) string {
		if users := inspect.Names(x.Parents(o, TemplateUsers...)); len(users) > 0 {
			return inspect.Few(users)
		}
		// One kind that was denied could hide a user. One that an export merely lacks is taken to have none.
		if slices.ContainsFunc(TemplateUsers, x.Unread) {
			return inspect.Unknown
		}
		return x.IfListed(MachineDeploymentKind.GroupKind, "")
	}}
}

func linkCluster(_ *inspect.Index, cluster *manifest.Object, link func(parent, child manifest.Ref)) {
	link(cluster.Ref(), storedRefAt(cluster, "spec.controlPlaneRef"))
	link(cluster.Ref(), storedRefAt(cluster, "spec.infrastructureRef"))
}

// LinkControlPlane puts a control plane between its Cluster and its machine template.
func LinkControlPlane(_ *inspect.Index, o *manifest.Object, link func(parent, child manifest.Ref)) {
	link(ClusterOf(o), o.Ref())
	for _, path := range []string{"infrastructureRef", "spec.infrastructureRef", "infrastructureTemplate"} {
		link(o.Ref(), storedRefAt(o, "spec.machineTemplate."+path))
	}
}

func linkMachineDeployment(_ *inspect.Index, o *manifest.Object, link func(parent, child manifest.Ref)) {
	link(ClusterOf(o), o.Ref())
	for _, path := range templateRefPaths {
		link(o.Ref(), storedRefAt(o, path))
	}
}

// linkMachineSet leaves out what repeats the set's MachineDeployment, and the sets that earlier rollouts have emptied.
func linkMachineSet(x *inspect.Index, o *manifest.Object, link func(parent, child manifest.Ref)) {
	deployment := x.Get(deploymentOf(o))
	if deployment != nil && fieldpath.Number(o.Object, "spec.replicas")+fieldpath.Number(o.Object, "status.replicas") == 0 {
		return
	}
	link(cmp.Or(deploymentOf(o), ClusterOf(o)), o.Ref())
	for _, path := range templateRefPaths {
		if deployment == nil || storedRefAt(deployment, path) != storedRefAt(o, path) {
			link(o.Ref(), storedRefAt(o, path))
		}
	}
}

func linkMachine(x *inspect.Index, machine *manifest.Object, link func(parent, child manifest.Ref)) {
	parent := OwnerOf(machine, TemplateUsers...)
	if x.Get(parent) == nil {
		parent = cmp.Or(deploymentOf(machine), ClusterOf(machine))
	}
	link(parent, machine.Ref())
	link(machine.Ref(), storedRefAt(machine, "spec.infrastructureRef"))
	link(machine.Ref(), storedRefAt(machine, "spec.bootstrap.configRef"))
	link(machine.Ref(), manifest.Ref{GroupKind: schema.GroupKind{Kind: "Node"}, Name: fieldpath.Text(machine.Object, "status.nodeRef.name")})
}

// LinkToOwningMachine puts an object under its Machine.
func LinkToOwningMachine(_ *inspect.Index, o *manifest.Object, link func(parent, child manifest.Ref)) {
	link(OwnerOf(o, MachineKind.GroupKind), o.Ref())
}

func machineDrift(o *manifest.Object) string {
	if upToDate := inspect.Condition(o, "UpToDate"); fieldpath.Text(upToDate, "status") == "False" {
		return cmp.Or(fieldpath.Text(upToDate, "reason"), "UpToDate=False")
	}
	return ""
}

func machineSummary(_ *inspect.Index, o *manifest.Object) string {
	return inspect.Words(", ", fieldpath.Text(o.Object, "status.phase"), fieldpath.Text(o.Object, "spec.version"))
}

// ReplicasSummary says how many Machines are ready, and their version.
func ReplicasSummary(_ *inspect.Index, o *manifest.Object) string {
	if fieldpath.Get(o.Object, "status.replicas") == nil {
		return VersionOf(o)
	}
	return inspect.Words(", ", fmt.Sprintf("%d/%d ready", fieldpath.Number(o.Object, "status.readyReplicas"), fieldpath.Number(o.Object, "spec.replicas")), VersionOf(o))
}

// VersionOf returns the Kubernetes version that an object asks for.
func VersionOf(o *manifest.Object) string {
	return cmp.Or(fieldpath.Text(o.Object, "spec.version"), fieldpath.Text(o.Object, "spec.template.spec.version"))
}
