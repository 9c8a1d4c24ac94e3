package karpenter

import "github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"

// Engine has no kinds yet.
var Engine = &engine.Engine{}
