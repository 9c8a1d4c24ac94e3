// Package rollout says which Machines Cluster API replaces after an edit, and at what pace.
package rollout

import (
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/clusterapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
)

// Engine stands for Cluster API's MachineDeployment controller.
var Engine = &engine.Engine{
	Versions: map[string]string{"cluster-api": clusterapi.Version},
	Kinds:    clusterapi.Kinds,
}
