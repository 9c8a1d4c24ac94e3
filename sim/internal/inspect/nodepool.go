package inspect

import "k8s.io/apimachinery/pkg/runtime/schema"

const nodePoolLabel = "karpenter.sh/nodepool"

var (
	nodePoolKind  = schema.GroupKind{Group: "karpenter.sh", Kind: "NodePool"}
	nodeClaimKind = schema.GroupKind{Group: "karpenter.sh", Kind: "NodeClaim"}
	nodeKind      = schema.GroupKind{Kind: "Node"}

	// NodeKinds stand for one node each.
	NodeKinds = []schema.GroupKind{nodeClaimKind, machineKind}
)

// classOf is zero where a spec refers to another provider's class.
func classOf(o *object, spec string) Ref {
	ref := fields(o.Object, spec+".nodeClassRef")
	if kind := text(ref, "kind"); kind != nodeClassKind.Kind && kind != "" {
		return Ref{}
	}
	return Ref{GroupKind: nodeClassKind, Name: text(ref, "name")}
}

func (x *Index) drifted(claims []*object) string {
	drifted := 0
	for _, claim := range claims {
		if driftOf(claim) != "" {
			drifted++
		}
	}
	return x.ifListed(nodeClaimKind, outOf(drifted, len(claims)))
}

func driftOf(claim *object) string {
	if drift := condition(claim, "Drifted"); text(drift, "status") == "True" {
		return words(": ", "drifted", text(drift, "reason"))
	}
	return ""
}

func nodePoolView() view {
	drifted := func(x *Index, o *object) string { return x.drifted(x.children(o, nodeClaimKind)) }
	return view{
		columns: []column{readyColumn, reasonColumn, {name: "NODECLASS", cell: at("spec.template.spec.nodeClassRef.name")}, {name: "DRIFTED", cell: drifted}, ageColumn},
		drawsOn: []schema.GroupKind{nodeClaimKind},
		links: func(_ *Index, o *object, link func(parent, child Ref)) {
			link(classOf(o, templateSpec), refOf(o))
		},
		summary: func(x *Index, o *object) string {
			if cell := drifted(x, o); cell != unknown {
				return cell + " nodes drifted"
			}
			return ""
		},
	}
}

func nodeClaimView() view {
	labelled := func(key string) func(*Index, *object) string {
		return func(_ *Index, o *object) string { return label(o, key) }
	}
	instanceType, zone := labelled("node.kubernetes.io/instance-type"), labelled("topology.kubernetes.io/zone")
	return view{
		columns: []column{
			readyColumn, reasonColumn,
			{name: "NODECLASS", cell: at("spec.nodeClassRef.name")},
			{name: "NODEPOOL", cell: labelled(nodePoolLabel)},
			{name: "TYPE", cell: instanceType},
			{name: "ZONE", cell: zone},
			{name: "DRIFT", cell: func(_ *Index, o *object) string {
				if driftOf(o) == "" {
					return ""
				}
				return text(condition(o, "Drifted"), "reason")
			}},
			ageColumn,
			{name: "IMAGE", wide: true, cell: at("status.imageID")},
			{name: "NODE", wide: true, cell: at("status.nodeName")},
		},
		links:   linkNodeClaim,
		summary: func(x *Index, o *object) string { return words(", ", instanceType(x, o), zone(x, o), driftOf(o)) },
	}
}

func linkNodeClaim(x *Index, claim *object, link func(parent, child Ref)) {
	class, poolRef := classOf(claim, "spec"), Ref{GroupKind: nodePoolKind, Name: label(claim, nodePoolLabel)}
	link(poolRef, refOf(claim))
	// A pool that has moved to another class leaves its nodes on the old one.
	if pool := x.Get(poolRef); pool == nil || classOf(pool, templateSpec) != class {
		link(class, refOf(claim))
	}
	link(refOf(claim), Ref{GroupKind: nodeKind, Name: text(claim.Object, "status.nodeName")})
}
