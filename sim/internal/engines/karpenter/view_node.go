package karpenter

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/inspect"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

func nodeOfClaim(x *inspect.Index, claim *manifest.Object) inspect.Node {
	providerID := fieldpath.Text(claim.Object, "status.providerID")
	node := inspect.Node{
		Name:     fieldpath.Text(claim.Object, "status.nodeName"),
		Instance: providerID[strings.LastIndex(providerID, "/")+1:],
		Class:    x.Get(classOf(claim, "spec")),
	}
	node.Takes = func(field string) bool {
		if subnet, isID := strings.CutSuffix(field, ".id"); isID && fieldpath.Within(field, "status.subnets") {
			return fieldpath.Text(node.Class.Object, subnet+".zone") == inspect.Label(claim, corev1.LabelTopologyZone)
		}
		return fieldpath.Within(field, "status.securityGroups") || slices.Contains([]string{"spec.role", "status.instanceProfile"}, field)
	}
	return node
}

func nodeView() inspect.View {
	return inspect.View{
		MayBeElsewhere: true, // a Machine's Node is in another cluster
		Next:           poolOf,
	}
}

func podView() inspect.View {
	return inspect.View{
		Tab:   "PendingPods",
		InTab: func(pod *manifest.Object) bool { return isPending(pod.Object) },
		Columns: []inspect.Column{
			inspect.ReadyColumn, inspect.ReasonColumn,
			{Name: "OWNER", Cell: inspect.At("metadata.ownerReferences[0].name")},
			{Name: "NODE", Cell: inspect.At("spec.nodeName")},
			inspect.AgeColumn,
		},
		ShapesNoNodes: true,
		Readiness:     podReadiness,
		Next:          nodeOfPod,
	}
}

func podReadiness(_ *inspect.Index, pod *manifest.Object) inspect.Readiness {
	condition := inspect.Condition(pod, string(corev1.PodScheduled))
	if fieldpath.Text(condition, "status") != string(corev1.ConditionFalse) {
		condition = inspect.Condition(pod, string(corev1.PodReady))
	}
	return inspect.Readiness{Status: fieldpath.Text(condition, "status"), Reason: fieldpath.Text(condition, "reason")}
}

var claimsByNode = &inspect.Grouping{Kind: controller.ClaimKind.GroupKind, Key: func(claim *manifest.Object) string {
	return fieldpath.Text(claim.Object, "status.nodeName")
}}

// nodeOfPod prefers the NodeClaim, which knows of drift.
func nodeOfPod(x *inspect.Index, pod *manifest.Object) manifest.Ref {
	name := fieldpath.Text(pod.Object, "spec.nodeName")
	if claims := x.Group(claimsByNode, name); name != "" && len(claims) > 0 {
		return claims[0].Ref()
	}
	return manifest.Ref{GroupKind: controller.NodeKind.GroupKind, Name: name}
}
