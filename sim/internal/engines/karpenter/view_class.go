package karpenter

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/inspect"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

var (
	poolsByClass  = &inspect.Grouping{Kind: controller.PoolKind.GroupKind, Key: func(pool *manifest.Object) string { return classOf(pool, inspect.TemplateSpec).Name }}
	claimsByClass = &inspect.Grouping{Kind: controller.ClaimKind.GroupKind, Key: func(claim *manifest.Object) string { return classOf(claim, "spec").Name }}
)

func nodeClassView() inspect.View {
	count := func(list, field string) inspect.Cell {
		return func(_ *inspect.Index, o *manifest.Object) string {
			return strconv.Itoa(len(inspect.Texts(fieldpath.Items(o.Object, list), field)))
		}
	}
	all := func(list, field string) inspect.Cell {
		return func(_ *inspect.Index, o *manifest.Object) string {
			return strings.Join(inspect.Texts(fieldpath.Items(o.Object, list), field), ",")
		}
	}
	return inspect.View{
		Tab:     "NodeClasses",
		UsesAWS: 1,
		Columns: []inspect.Column{
			inspect.ReadyColumn, inspect.ReasonColumn,
			{Name: "SUBNETS", Cell: count("status.subnets", "id")},
			{Name: "ZONES", Cell: count("status.subnets", "zone")},
			{Name: "GROUPS", Cell: count("status.securityGroups", "id")},
			{Name: "IMAGES", Cell: count("status.amis", "id")},
			{Name: "NODEPOOLS", Cell: func(x *inspect.Index, o *manifest.Object) string {
				return x.IfListed(controller.PoolKind.GroupKind, inspect.Few(inspect.Names(x.Group(poolsByClass, o.GetName()))))
			}},
			{Name: "DRIFTED", Key: true, Cell: func(x *inspect.Index, o *manifest.Object) string {
				return driftedShare(x, x.Group(claimsByClass, o.GetName()))
			}},
			inspect.AgeColumn,
			{Name: "IDENTITY", Wide: true, Cell: func(_ *inspect.Index, o *manifest.Object) string {
				return cmp.Or(fieldpath.Text(o.Object, "spec.role"), fieldpath.Text(o.Object, "spec.instanceProfile"))
			}},
			{Name: "FAMILY", Wide: true, Cell: func(_ *inspect.Index, o *manifest.Object) string {
				return cmp.Or(all("spec.amiSelectorTerms", "alias")(nil, o), fieldpath.Text(o.Object, "spec.amiFamily"))
			}},
			{Name: "ZONE-NAMES", Wide: true, Cell: all("status.subnets", "zone")},
		},
		DrawsOn: []schema.GroupKind{controller.PoolKind.GroupKind, controller.ClaimKind.GroupKind},
		Nodes: func(x *inspect.Index, o *manifest.Object) []*manifest.Object {
			return x.Group(claimsByClass, o.GetName())
		},
		Readiness: inspect.MustReport,
		Selectors: nodeClassSelectors,
	}
}

func nodeClassSelectors(_ *inspect.Index, o *manifest.Object) []report.Selector {
	resolved := func(what, field, status string, detail func(item any) string) report.Selector {
		s := inspect.SelectorAt(o, what, "spec."+field)
		s.Known = len(fieldpath.Fields(o.Object, "status")) > 0
		for _, item := range fieldpath.Items(o.Object, "status."+status) {
			choice := report.Choice{ID: fieldpath.Text(item, "id"), Name: fieldpath.Text(item, "name"), Detail: detail(item)}
			if !slices.Contains(s.Resolved, choice) { // an image is listed for each set of requirements
				s.Resolved = append(s.Resolved, choice)
			}
		}
		return s
	}
	role := inspect.SelectorAt(o, "instance profile", "spec.role")
	if profile := fieldpath.Text(o.Object, "status.instanceProfile"); profile != "" && len(role.Terms) > 0 {
		role.Known, role.Resolved = true, []report.Choice{{ID: profile}}
	}
	return inspect.InUse(
		resolved("subnets", "subnetSelectorTerms", "subnets", func(item any) string { return fieldpath.Text(item, "zone") }),
		resolved("security groups", "securityGroupSelectorTerms", "securityGroups", func(any) string { return "" }),
		resolved("images", "amiSelectorTerms", "amis", imageDetail),
		resolved("capacity reservations", "capacityReservationSelectorTerms", "capacityReservations", func(item any) string {
			return inspect.Words(", ", fieldpath.Text(item, "instanceType"), fieldpath.Text(item, "availabilityZone"), fieldpath.Text(item, "state"))
		}),
		role,
	)
}

func imageDetail(image any) string {
	var parts []string
	for _, requirement := range fieldpath.Items(image, "requirements") {
		if fieldpath.Text(requirement, "key") == "kubernetes.io/arch" {
			parts = append(parts, inspect.Texts(fieldpath.Items(requirement, "values"), "")...)
		}
	}
	if fieldpath.Fields(image, "")["deprecated"] == true {
		parts = append(parts, "deprecated")
	}
	return strings.Join(parts, ", ")
}
