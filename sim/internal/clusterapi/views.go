package clusterapi

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
)

// The labels and annotations that Cluster API's controllers go by.
const (
	ControlPlaneLabel = Group + "/control-plane"
	PausedAnnotation  = Group + "/paused"
)

// Ref points at an object in the same namespace. It is zero where nothing is referred to.
type Ref struct {
	schema.GroupKind
	Name string
}

// RefTo returns the reference that would point at an object.
func RefTo(object *engine.Object) Ref {
	return Ref{GroupKind: object.Kind.GroupKind, Name: object.Name}
}

// RefAt reads a reference: with an apiVersion in v1beta1, with an apiGroup in v1beta2.
func RefAt(content map[string]any, path string) Ref {
	group := schema.FromAPIVersionAndKind(fieldpath.Text(content, path+".apiVersion"), "").Group
	return Ref{
		GroupKind: schema.GroupKind{Group: cmp.Or(fieldpath.Text(content, path+".apiGroup"), group), Kind: fieldpath.Text(content, path+".kind")},
		Name:      fieldpath.Text(content, path+".name"),
	}
}

// Cluster is what engines ask of a Cluster.
type Cluster struct {
	*engine.Object
	Infrastructure, ControlPlane Ref
	Paused                       bool
	// HasStatus is false for a Cluster that is yet to come up. The two fields after it are then false too.
	HasStatus               bool
	InfrastructureReady     bool
	ControlPlaneInitialized bool
}

// ReadCluster reads a Cluster as it is after the apply.
func ReadCluster(object *engine.Object) Cluster {
	content := object.Current.Object
	isTrue := func(path string) bool { return fieldpath.Get(content, path) == true }
	status, _ := content["status"].(map[string]any)
	var conditions []any
	for _, path := range []string{"conditions", "v1beta2.conditions", "deprecated.v1beta1.conditions"} { // a conversion moves them
		conditions = append(conditions, fieldpath.Items(status, path)...)
	}
	return Cluster{
		Object:              object,
		Infrastructure:      RefAt(content, "spec.infrastructureRef"),
		ControlPlane:        RefAt(content, "spec.controlPlaneRef"),
		Paused:              isTrue("spec.paused"),
		HasStatus:           len(status) > 0,
		InfrastructureReady: isTrue("status.infrastructureReady") || isTrue("status.initialization.infrastructureProvisioned"),
		ControlPlaneInitialized: slices.ContainsFunc(conditions, func(condition any) bool {
			return fieldpath.Get(condition, "type") == "ControlPlaneInitialized" && fieldpath.Get(condition, "status") == "True"
		}),
	}
}

// MachineSource is a Machine, or something that makes Machines: a MachineDeployment, a MachineSet or a control plane.
type MachineSource struct {
	*engine.Object
	// ClusterName is "" for a control plane that no Cluster at hand names.
	ClusterName, Version, FailureDomain string
	// VersionField is the path of Version, for findings.
	VersionField string
	// Infrastructure and Bootstrap name a Machine's own objects, and the templates of the others.
	Infrastructure, Bootstrap Ref
	DataSecretName            string
	ControlPlane              bool
	Replicas                  int64
}

// StoredMachineSource reads a MachineDeployment or a control plane as it is before the apply.
func StoredMachineSource(object *engine.Object) MachineSource {
	stored := &engine.Object{Kind: object.Kind, Namespace: object.Namespace, Name: object.Name, Current: object.Stored}
	if object.Kind == MachineDeploymentKind {
		return readMachines(stored, "spec.template.spec", "spec.template.metadata")
	}
	return readControlPlane(stored, "")
}

// MachineSources returns those that exist after the apply: Machines, MachineDeployments, MachineSets, then control planes.
func MachineSources(run *engine.Run) []MachineSource {
	var sources []MachineSource
	for _, object := range run.List(MachineKind) {
		sources = append(sources, readMachines(object, "spec", "metadata"))
	}
	for _, object := range slices.Concat(run.List(MachineDeploymentKind), run.List(MachineSetKind)) {
		sources = append(sources, readMachines(object, "spec.template.spec", "spec.template.metadata"))
	}
	clusterOf := map[namespacedRef]string{}
	for _, cluster := range run.List(ClusterKind) {
		clusterOf[namespacedRef{cluster.Namespace, ReadCluster(cluster).ControlPlane}] = cluster.Name
	}
	for _, object := range slices.Concat(run.List(KubeadmControlPlaneKind), run.ListOf(MicroK8sControlPlane)) {
		sources = append(sources, readControlPlane(object, clusterOf[namespacedRef{object.Namespace, RefTo(object)}]))
	}
	return sources
}

type namespacedRef struct {
	namespace string
	ref       Ref
}

func readMachines(object *engine.Object, spec, metadata string) MachineSource {
	content := object.Current.Object
	return MachineSource{
		Object:         object,
		ClusterName:    cmp.Or(fieldpath.Text(content, "spec.clusterName"), fieldpath.Text(content, spec+".clusterName")),
		Version:        fieldpath.Text(content, spec+".version"),
		VersionField:   spec + ".version",
		FailureDomain:  fieldpath.Text(content, spec+".failureDomain"),
		Infrastructure: RefAt(content, spec+".infrastructureRef"),
		Bootstrap:      RefAt(content, spec+".bootstrap.configRef"),
		DataSecretName: fieldpath.Text(content, spec+".bootstrap.dataSecretName"),
		ControlPlane:   fieldpath.Get(content, fieldpath.Key(metadata+".labels", ControlPlaneLabel)) != nil,
		Replicas:       replicas(content),
	}
}

func readControlPlane(object *engine.Object, clusterName string) MachineSource {
	content := object.Current.Object
	return MachineSource{
		Object:       object,
		ClusterName:  clusterName,
		Version:      fieldpath.Text(content, "spec.version"),
		VersionField: "spec.version",
		Infrastructure: cmp.Or(
			RefAt(content, "spec.machineTemplate.infrastructureRef"),
			RefAt(content, "spec.machineTemplate.spec.infrastructureRef"),
			RefAt(content, "spec.machineTemplate.infrastructureTemplate")),
		ControlPlane: true,
		Replicas:     replicas(content),
	}
}

func replicas(content map[string]any) int64 {
	if count, ok := fieldpath.Get(content, "spec.replicas").(int64); ok {
		return count
	}
	return 1
}
