package cluster

import (
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// NoteUnreadNodes adds to a plan that its count of replaced nodes is void, if the kind that stands for them could not be read.
// It reports whether that is so.
func NoteUnreadNodes(input sim.Input, plan *report.Report) bool {
	unread := false
	for _, kind := range sim.NodeKinds() {
		if listed, asked := input.Listed[kind.GroupKind]; asked && !listed {
			unread = true
			plan.Unchecked = append(plan.Unchecked, report.Unchecked{What: "which nodes get replaced", Why: kind.Resource() + " could not be read"})
		}
	}
	return unread
}
