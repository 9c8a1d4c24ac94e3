// Package clusterapi reads Cluster API's own kinds, in v1beta1 and v1beta2, for the engines that take them as context.
package clusterapi

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/crds"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
)

// Version is that of the linked module sigs.k8s.io/cluster-api.
const Version = "v1.13.4"

// The API groups of Cluster API and its providers.
const (
	Group               = "cluster.x-k8s.io"
	InfrastructureGroup = "infrastructure." + Group
	ControlPlaneGroup   = "controlplane." + Group
	BootstrapGroup      = "bootstrap." + Group
)

// The kinds. They get the schema of the version that came in, and no webhook.
var (
	ClusterKind = &engine.Kind{
		GroupKind: schema.GroupKind{Group: Group, Kind: "Cluster"}, Plural: "clusters", ShortNames: []string{"cl"},
		Namespaced: true, CRD: crds.Named(Group, "clusters"), KeepsDeletion: true,
	}
	MachineKind = &engine.Kind{
		GroupKind: schema.GroupKind{Group: Group, Kind: "Machine"}, Plural: "machines", ShortNames: []string{"ma"},
		Namespaced: true, CRD: crds.Named(Group, "machines"),
	}
	MachineSetKind = &engine.Kind{
		GroupKind: schema.GroupKind{Group: Group, Kind: "MachineSet"}, Plural: "machinesets", ShortNames: []string{"ms"},
		Namespaced: true, CRD: crds.Named(Group, "machinesets"),
	}
	MachineDeploymentKind = &engine.Kind{
		GroupKind: schema.GroupKind{Group: Group, Kind: "MachineDeployment"}, Plural: "machinedeployments", ShortNames: []string{"md"},
		Namespaced: true, CRD: crds.Named(Group, "machinedeployments"), Planned: true,
	}
	KubeadmControlPlaneKind = &engine.Kind{
		GroupKind: schema.GroupKind{Group: ControlPlaneGroup, Kind: "KubeadmControlPlane"}, Plural: "kubeadmcontrolplanes", ShortNames: []string{"kcp"},
		Namespaced: true,
	}

	// Kinds lists them for an engine.
	Kinds = []*engine.Kind{ClusterKind, MachineKind, MachineSetKind, MachineDeploymentKind, KubeadmControlPlaneKind}
)

// MicroK8sControlPlane belongs to the MicroK8s engine, but others follow its references.
var MicroK8sControlPlane = schema.GroupKind{Group: ControlPlaneGroup, Kind: "MicroK8sControlPlane"}
