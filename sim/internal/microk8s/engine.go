// Package microk8s stands for the MicroK8s bootstrap provider of Cluster API, whose code cannot be linked.
package microk8s

import (
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/clusterapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
)

// Engine previews the status and the cloud-init document of MicroK8s configs.
var Engine = &engine.Engine{
	Kinds: slices.Concat([]*engine.Kind{configKind, templateKind, controlPlaneKind, engine.Secret}, clusterapi.Kinds),
}
