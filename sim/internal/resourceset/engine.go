// Package resourceset stands for Cluster API's controllers of ClusterResourceSets and their bindings, which cannot be linked.
package resourceset

import (
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/clusterapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
)

// Engine previews what sets apply to which Clusters, and the bindings that record it.
var Engine = &engine.Engine{
	Versions: map[string]string{"cluster-api": clusterapi.Version},
	Kinds:    slices.Concat([]*engine.Kind{setKind, bindingKind, engine.ConfigMap, engine.Secret}, clusterapi.Kinds),
}
