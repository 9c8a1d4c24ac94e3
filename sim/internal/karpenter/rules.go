package karpenter

import (
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

var poolHasNoClass = &report.Rule{
	ID: "pool-has-no-class", Severity: report.Error, Kinds: []string{controller.PoolKind.Kind},
	Summary: "A NodePool names an EC2NodeClass that does not exist",
	When:    "The state holds classes, and neither it nor the manifests have this one. Without a state, a warning if a manifest has a class of almost that name.",
	Fix:     "Correct nodeClassRef.name, or add the class.",
}
