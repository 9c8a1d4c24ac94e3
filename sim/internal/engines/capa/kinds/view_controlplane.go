package kinds

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/capi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/inspect"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

func controlPlaneView() inspect.View {
	return inspect.View{
		Columns: []inspect.Column{
			capi.ClusterColumn, inspect.ReadyColumn, inspect.ReasonColumn,
			{Name: "VERSION", Cell: controlPlaneVersion},
			{Name: "VPC", Cell: inspect.At("spec.network.vpc.id")},
			inspect.AgeColumn,
			{Name: "ENDPOINT", Wide: true, Cell: inspect.At("spec.controlPlaneEndpoint.host")},
			{Name: "BASTION-IP", Wide: true, Cell: inspect.At("status.bastion.publicIp")},
			{Name: "EKS-NAME", Wide: true, Cell: inspect.At("spec.eksClusterName")},
		},
		Tab:       "EKS",
		UsesAWS:   3,
		DrawsOn:   []schema.GroupKind{capi.ClusterKind.GroupKind},
		Readiness: inspect.MustReport,
		Selectors: controlPlaneSelectors,
		Links:     capi.LinkControlPlane,
		Summary:   controlPlaneVersion,
	}
}

// controlPlaneVersion shows an upgrade that is under way.
func controlPlaneVersion(_ *inspect.Index, o *manifest.Object) string {
	running, wanted := fieldpath.Text(o.Object, "status.version"), fieldpath.Text(o.Object, "spec.version")
	if running != "" && wanted != "" && inspect.MinorOf(running) != inspect.MinorOf(wanted) {
		return "v" + inspect.MinorOf(running) + "->v" + inspect.MinorOf(wanted)
	}
	return cmp.Or(wanted, running)
}

func controlPlaneSelectors(_ *inspect.Index, o *manifest.Object) []report.Selector {
	// CAPA writes what it finds of the subnets back into the spec.
	subnets := report.Selector{What: "subnets", Field: "spec.network.subnets"}
	for _, subnet := range fieldpath.Items(o.Object, subnets.Field) {
		id := cmp.Or(fieldpath.Text(subnet, "resourceID"), fieldpath.Text(subnet, "id"))
		if !strings.HasPrefix(id, "subnet-") || fieldpath.Text(subnet, "availabilityZone") == "" {
			subnets.Terms = append(subnets.Terms, inspect.Brief(subnet))
			continue
		}
		reach := "private"
		if fieldpath.Fields(subnet, "")["isPublic"] == true {
			reach = "public"
		}
		subnets.Known = true
		subnets.Resolved = append(subnets.Resolved, report.Choice{
			ID: id, Name: fieldpath.Text(subnet, "tags.Name"), Detail: inspect.Words(", ", fieldpath.Text(subnet, "availabilityZone"), fieldpath.Text(subnet, "cidrBlock"), reach),
		})
	}

	groups := inspect.SelectorAt(o, "security groups", "spec.network.securityGroupOverrides")
	byRole := fieldpath.Fields(o.Object, "status.networkStatus.securityGroups")
	for _, role := range slices.Sorted(maps.Keys(byRole)) {
		groups.Known = true
		groups.Resolved = append(groups.Resolved, report.Choice{ID: fieldpath.Text(byRole[role], "id"), Name: fieldpath.Text(byRole[role], "name"), Detail: role})
	}

	addons := inspect.SelectorAt(o, "addons", "spec.addons")
	for _, addon := range fieldpath.Items(o.Object, "status.addons") {
		addons.Known = true
		addons.Resolved = append(addons.Resolved, report.Choice{ID: fieldpath.Text(addon, "name"), Name: fieldpath.Text(addon, "version"), Detail: fieldpath.Text(addon, "status")})
	}
	return inspect.InUse(subnets, groups, addons)
}
