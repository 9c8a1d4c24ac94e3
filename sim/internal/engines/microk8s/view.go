package microk8s

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/capi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/inspect"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

func configView() inspect.View {
	return inspect.View{
		Columns: []inspect.Column{
			capi.ClusterColumn, inspect.ReadyColumn, inspect.ReasonColumn,
			{Name: "ROLE", Cell: roleCell},
			{Name: "CHANNEL", Cell: channelCell("spec", capi.MachineKind.GroupKind)},
			{Name: "SECRET", Cell: inspect.At("status.dataSecretName")},
			inspect.AgeColumn,
			addonsColumn("spec"),
		},
		DrawsOn:   []schema.GroupKind{capi.MachineKind.GroupKind},
		Tab:       "MicroK8s",
		Readiness: inspect.MustReport,
		Links:     capi.LinkToOwningMachine,
		Summary:   roleCell,
	}
}

func templateView() inspect.View {
	return inspect.View{
		Columns: []inspect.Column{{Name: "CHANNEL", Cell: channelCell(inspect.TemplateSpec, capi.TemplateUsers...)}, capi.UsedByColumn(), inspect.AgeColumn, addonsColumn(inspect.TemplateSpec)},
		DrawsOn: capi.TemplateUsers,
		Spec:    inspect.TemplateSpec,
	}
}

func addonsColumn(spec string) inspect.Column {
	return inspect.Column{Name: "ADDONS", Wide: true, Cell: func(_ *inspect.Index, o *manifest.Object) string {
		return inspect.Few(inspect.Texts(fieldpath.Items(o.Object, spec+".initConfiguration.addons"), ""))
	}}
}

func roleCell(x *inspect.Index, o *manifest.Object) string {
	machines := x.Parents(o, capi.MachineKind.GroupKind)
	if len(machines) == 0 {
		return x.IfListed(capi.MachineKind.GroupKind, "")
	}
	if _, ok := fieldpath.Fields(machines[0].Object, "metadata.labels")[capi.ControlPlaneLabel]; ok {
		return "control-plane"
	}
	return "worker"
}

// channelCell is the snap's, which takes its track from the version of whatever uses the config.
func channelCell(spec string, users ...schema.GroupKind) inspect.Cell {
	return func(x *inspect.Index, o *manifest.Object) string {
		suffix := ""
		if settings := fieldpath.Fields(o.Object, spec+".initConfiguration"); settings != nil {
			suffix = "/" + cmp.Or(fieldpath.Text(settings, "riskLevel"), "stable")
			if settings["confinement"] == "strict" {
				suffix = "-strict" + suffix
			}
		}
		var channels []string
		for _, user := range x.Parents(o, users...) {
			if version := capi.VersionOf(user); version != "" {
				channels = append(channels, inspect.MinorOf(version)+suffix)
			}
		}
		slices.Sort(channels)
		if len(channels) == 0 {
			return x.IfListed(users[0], "")
		}
		return inspect.Few(slices.Compact(channels))
	}
}
