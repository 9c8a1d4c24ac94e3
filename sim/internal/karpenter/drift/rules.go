package drift

import (
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Rules are those that concern nodes.
var Rules = []*report.Rule{rolloutBlocked, nodeDrifted}

var rolloutBlocked = &report.Rule{
	ID: "rollout-blocked", Severity: report.Warning, Kinds: []string{controller.ClassKind.Kind},
	Summary: "Nodes drift, and their pool's budget never lets one go",
	When:    "In a plan, nodes are drifted and a budget with no schedule allows 0. They stay as they are until the budget changes.",
	Fix:     "Raise the budget when the nodes should be replaced.",
}

var nodeDrifted = &report.Rule{
	ID: "node-drifted", Severity: report.Warning, Kinds: []string{controller.ClaimKind.Kind, controller.NodeKind.Kind},
	Summary: "Karpenter will replace this node",
	When:    "`why` is asked about a NodeClaim or a node that is drifted. The message gives the reason and the values that differ.",
	Fix:     "Let it be replaced, or take the change back.",
}
