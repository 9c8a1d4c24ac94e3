package kinds

import (
	"cmp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/capi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/inspect"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

func awsMachineView() inspect.View {
	instanceType, image, spot := instanceColumns("spec")
	return inspect.View{
		Columns: []inspect.Column{
			capi.ClusterColumn, inspect.ReadyColumn, inspect.ReasonColumn, {Name: "STATE", Cell: inspect.At("status.instanceState")}, instanceType, image, spot, inspect.AgeColumn,
			{Name: "INSTANCE", Wide: true, Cell: inspect.At("spec.instanceID")},
			{Name: "ADDRESS", Wide: true, Cell: internalAddress},
			{Name: "MACHINE", Wide: true, Cell: func(x *inspect.Index, o *manifest.Object) string {
				return cmp.Or(capi.OwnerOf(o, capi.MachineKind.GroupKind).Name, inspect.Few(inspect.Names(x.Parents(o, capi.MachineKind.GroupKind))))
			}},
		},
		Tab:          "AWSMachines",
		UnstoredUses: "an AWSMachine does not store what its filters and its image lookup found",
		UsesAWS:      6,
		Node:         nodeOfMachine,
		NodeDrawsOn:  []schema.GroupKind{capi.MachineKind.GroupKind},
		Readiness:    inspect.MustReport,
		Selectors:    instanceSelectors("spec"),
		Links:        capi.LinkToOwningMachine,
		Summary: func(_ *inspect.Index, o *manifest.Object) string {
			return inspect.Words(", ", fieldpath.Text(o.Object, "status.instanceState"), fieldpath.Text(o.Object, "spec.instanceType"), fieldpath.Text(o.Object, "spec.instanceID"))
		},
	}
}

func awsMachineTemplateView() inspect.View {
	instanceType, image, spot := instanceColumns(inspect.TemplateSpec)
	return inspect.View{
		Columns: []inspect.Column{
			instanceType, image, spot, capi.UsedByColumn(), inspect.AgeColumn,
			{Name: "PROFILE", Wide: true, Cell: inspect.At(inspect.TemplateSpec + ".iamInstanceProfile")},
		},
		UsesAWS:   5,
		DrawsOn:   capi.TemplateUsers,
		Spec:      inspect.TemplateSpec,
		Selectors: instanceSelectors(inspect.TemplateSpec),
		Summary:   instanceType.Cell,
	}
}

func instanceColumns(path string) (instanceType, image, spot inspect.Column) {
	return inspect.Column{Name: "TYPE", Cell: inspect.At(path + ".instanceType")},
		inspect.Column{Name: "IMAGE", Cell: func(_ *inspect.Index, o *manifest.Object) string {
			// The image that a lookup found is stored nowhere.
			spec := fieldpath.Fields(o.Object, path)
			return cmp.Or(fieldpath.Text(spec, "ami.id"), inspect.Words(":", "lookup", cmp.Or(fieldpath.Text(spec, "ami.eksLookupType"), fieldpath.Text(spec, "imageLookupBaseOS"))))
		}},
		inspect.Column{Name: "SPOT", Cell: func(_ *inspect.Index, o *manifest.Object) string {
			spec := fieldpath.Fields(o.Object, path)
			return strconv.FormatBool(spec["spotMarketOptions"] != nil || spec["marketType"] == "Spot")
		}}
}

func instanceSelectors(spec string) func(*inspect.Index, *manifest.Object) []report.Selector {
	return func(_ *inspect.Index, o *manifest.Object) []report.Selector {
		return inspect.InUse(literal(o, "subnet", spec+".subnet"), literal(o, "security groups", spec+".additionalSecurityGroups"), literal(o, "image", spec+".ami"))
	}
}

// literal has an answer only where every term is an id, since CAPA does not store what a filter found.
func literal(o *manifest.Object, what, field string) report.Selector {
	s := inspect.SelectorAt(o, what, field)
	ids := inspect.Texts(append(slices.Clip(fieldpath.Items(o.Object, field)), fieldpath.Fields(o.Object, field)), "id")
	s.Known = len(ids) == len(s.Terms)
	if s.Known {
		for _, id := range ids {
			s.Resolved = append(s.Resolved, report.Choice{ID: id})
		}
	}
	return s
}

func internalAddress(_ *inspect.Index, o *manifest.Object) string {
	for _, address := range fieldpath.Items(o.Object, "status.addresses") {
		if fieldpath.Text(address, "type") == "InternalIP" {
			return fieldpath.Text(address, "address")
		}
	}
	return ""
}
