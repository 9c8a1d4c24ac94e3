package inspect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

var nodeClassKind = schema.GroupKind{Group: "karpenter.k8s.aws", Kind: "EC2NodeClass"}

func nodeClassView() view {
	count := func(list, field string) func(*Index, *object) string {
		return func(_ *Index, o *object) string { return strconv.Itoa(len(texts(items(o.Object, list), field))) }
	}
	all := func(list, field string) func(*Index, *object) string {
		return func(_ *Index, o *object) string { return strings.Join(texts(items(o.Object, list), field), ",") }
	}
	return view{
		columns: []column{
			readyColumn, reasonColumn,
			{name: "SUBNETS", cell: count("status.subnets", "id")},
			{name: "ZONES", cell: count("status.subnets", "zone")},
			{name: "GROUPS", cell: count("status.securityGroups", "id")},
			{name: "IMAGES", cell: count("status.amis", "id")},
			{name: "NODEPOOLS", cell: func(x *Index, o *object) string {
				return x.ifListed(nodePoolKind, few(names(x.poolsByClass()[o.GetName()])))
			}},
			{name: "DRIFTED", cell: func(x *Index, o *object) string { return x.drifted(x.claimsByClass()[o.GetName()]) }},
			ageColumn,
			{name: "IDENTITY", wide: true, cell: func(_ *Index, o *object) string {
				return cmp.Or(text(o.Object, "spec.role"), text(o.Object, "spec.instanceProfile"))
			}},
			{name: "FAMILY", wide: true, cell: func(_ *Index, o *object) string {
				return cmp.Or(all("spec.amiSelectorTerms", "alias")(nil, o), text(o.Object, "spec.amiFamily"))
			}},
			{name: "ZONE-NAMES", wide: true, cell: all("status.subnets", "zone")},
		},
		drawsOn:   []schema.GroupKind{nodePoolKind, nodeClaimKind},
		readiness: mustReport,
		selectors: nodeClassSelectors,
	}
}

func nodeClassSelectors(_ *Index, o *object) []report.Selector {
	resolved := func(what, field, status string, detail func(item any) string) report.Selector {
		s := selector(o, what, "spec."+field)
		s.Known = len(fields(o.Object, "status")) > 0
		for _, item := range items(o.Object, "status."+status) {
			choice := report.Choice{ID: text(item, "id"), Name: text(item, "name"), Detail: detail(item)}
			if !slices.Contains(s.Resolved, choice) { // an image is listed for each set of requirements
				s.Resolved = append(s.Resolved, choice)
			}
		}
		return s
	}
	role := selector(o, "instance profile", "spec.role")
	if profile := text(o.Object, "status.instanceProfile"); profile != "" && len(role.Terms) > 0 {
		role.Known, role.Resolved = true, []report.Choice{{ID: profile}}
	}
	return inUse(
		resolved("subnets", "subnetSelectorTerms", "subnets", func(item any) string { return text(item, "zone") }),
		resolved("security groups", "securityGroupSelectorTerms", "securityGroups", func(any) string { return "" }),
		resolved("images", "amiSelectorTerms", "amis", imageDetail),
		resolved("capacity reservations", "capacityReservationSelectorTerms", "capacityReservations", func(item any) string {
			return words(", ", text(item, "instanceType"), text(item, "availabilityZone"), text(item, "state"))
		}),
		role,
	)
}

func imageDetail(image any) string {
	var parts []string
	for _, requirement := range items(image, "requirements") {
		if text(requirement, "key") == "kubernetes.io/arch" {
			parts = append(parts, texts(items(requirement, "values"), "")...)
		}
	}
	if fields(image, "")["deprecated"] == true {
		parts = append(parts, "deprecated")
	}
	return strings.Join(parts, ", ")
}
