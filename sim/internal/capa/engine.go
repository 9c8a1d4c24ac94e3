// Package capa simulates Cluster API Provider AWS: its machines and templates, and its EKS control plane.
package capa

import (
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/capa/kinds"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/clusterapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
)

// Engine stands for capa-controller-manager.
var Engine = &engine.Engine{
	Versions:     map[string]string{"cluster-api-provider-aws": kinds.Version},
	Kinds:        slices.Concat(kinds.All, clusterapi.Kinds, []*engine.Kind{clusterapi.ClusterClassKind, engine.Deployment}),
	Rules:        kinds.Rules,
	FeatureGates: kinds.GateNames,
}
