package karpenter

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"cmp"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/inspect"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

// classOf is zero where a spec refers to another provider's class.
func classOf(o *manifest.Object, spec string) manifest.Ref {
	ref := fieldpath.Fields(o.Object, spec+".nodeClassRef")
	if kind := fieldpath.Text(ref, "kind"); kind != controller.ClassKind.Kind && kind != "" {
		return manifest.Ref{}
	}
	return manifest.Ref{GroupKind: controller.ClassKind.GroupKind, Name: fieldpath.Text(ref, "name")}
}

func driftedShare(x *inspect.Index, claims []*manifest.Object) string {
	drifted := 0
	for _, claim := range claims {
		if driftOf(claim) != "" {
			drifted++
		}
	}
	return x.IfListed(controller.ClaimKind.GroupKind, inspect.OutOf(drifted, len(claims)))
}

func driftOf(claim *manifest.Object) string {
	if drift := inspect.Condition(claim, "Drifted"); fieldpath.Text(drift, "status") == "True" {
		return cmp.Or(fieldpath.Text(drift, "reason"), "Drifted")
	}
	return ""
}

func nodePoolView() inspect.View {
	drifted := func(x *inspect.Index, o *manifest.Object) string {
		return driftedShare(x, x.Children(o, controller.ClaimKind.GroupKind))
	}
	return inspect.View{
		Columns: []inspect.Column{inspect.ReadyColumn, inspect.ReasonColumn, {Name: "NODECLASS", Cell: inspect.At("spec.template.spec.nodeClassRef.name")}, {Name: "DRIFTED", Key: true, Cell: drifted}, inspect.AgeColumn},
		DrawsOn: []schema.GroupKind{controller.ClaimKind.GroupKind},
		Tab:     "NodePools",
		Nodes: func(x *inspect.Index, o *manifest.Object) []*manifest.Object {
			return x.Children(o, controller.ClaimKind.GroupKind)
		},
		Secondary: true,
		Next:      func(_ *inspect.Index, o *manifest.Object) manifest.Ref { return classOf(o, inspect.TemplateSpec) },
		Links: func(_ *inspect.Index, o *manifest.Object, link func(parent, child manifest.Ref)) {
			link(classOf(o, inspect.TemplateSpec), o.Ref())
		},
		Summary: func(x *inspect.Index, o *manifest.Object) string {
			if cell := drifted(x, o); cell != inspect.Unknown {
				return cell + " nodes drifted"
			}
			return ""
		},
	}
}

func nodeClaimView() inspect.View {
	labelled := func(key string) inspect.Cell {
		return func(_ *inspect.Index, o *manifest.Object) string { return inspect.Label(o, key) }
	}
	instanceType := labelled("node.kubernetes.io/instance-type")
	zone := labelled("topology.kubernetes.io/zone")
	return inspect.View{
		Columns: []inspect.Column{
			inspect.ReadyColumn, inspect.ReasonColumn,
			{Name: "NODECLASS", Cell: inspect.At("spec.nodeClassRef.name")},
			{Name: "NODEPOOL", Cell: labelled(karpv1.NodePoolLabelKey)},
			{Name: "TYPE", Cell: instanceType},
			{Name: "ZONE", Cell: zone},
			{Name: "DRIFT", Cell: func(_ *inspect.Index, o *manifest.Object) string { return driftOf(o) }},
			inspect.AgeColumn,
			{Name: "IMAGE", Wide: true, Cell: inspect.At("status.imageID")},
			{Name: "NODE", Wide: true, Cell: inspect.At("status.nodeName")},
		},
		Tab:         "Nodes",
		Next:        poolOf,
		UsesAWS:     2,
		Node:        nodeOfClaim,
		NodeDrawsOn: []schema.GroupKind{controller.ClassKind.GroupKind},
		Drift:       driftOf,
		Links:       linkNodeClaim,
		Summary: func(x *inspect.Index, o *manifest.Object) string {
			return inspect.Words(", ", instanceType(x, o), zone(x, o))
		},
	}
}

func poolOf(_ *inspect.Index, node *manifest.Object) manifest.Ref {
	return manifest.Ref{GroupKind: controller.PoolKind.GroupKind, Name: inspect.Label(node, karpv1.NodePoolLabelKey)}
}

func linkNodeClaim(x *inspect.Index, claim *manifest.Object, link func(parent, child manifest.Ref)) {
	class := classOf(claim, "spec")
	poolRef := poolOf(x, claim)
	link(poolRef, claim.Ref())
	// A pool that has moved to another class leaves its nodes on the old one.
	if pool := x.Get(poolRef); pool == nil || classOf(pool, inspect.TemplateSpec) != class {
		link(class, claim.Ref())
	}
	link(claim.Ref(), manifest.Ref{GroupKind: controller.NodeKind.GroupKind, Name: fieldpath.Text(claim.Object, "status.nodeName")})
}
