package printer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// consequences says in sentences what a change does to nodes. Every format for people uses them.
func consequences(change report.Change) []string {
	var sentences []string
	switch {
	case len(change.Replaced) > 0:
		sentences = append(sentences, replacedSentence(change))
	case change.Nodes == 0 && replacesNodes(change):
		sentences = append(sentences, "This edit replaces nodes. None are at hand, so they are not counted.")
	case change.Nodes > 0 && len(change.Undecided) == 0 && change.Action == report.Update:
		sentences = append(sentences, fmt.Sprintf("No node is replaced, out of %d.", change.Nodes))
	}
	for _, rollout := range change.Rollouts {
		sentences = append(sentences, rolloutSentence(rollout, change.Replaced))
	}
	return append(sentences, change.Notes...)
}

func replacesNodes(change report.Change) bool {
	return slices.ContainsFunc(change.Fields, func(f report.Field) bool { return f.Replaces })
}

// undecidedNodes gives no number where the state has no nodes, since an entry then stands for any that there are.
func undecidedNodes(change report.Change, entries int) string {
	if change.Nodes == 0 {
		return "nodes undecided"
	}
	return count(entries, "node") + " undecided"
}

func replacedSentence(change report.Change) string {
	var reasons []string
	byReason, already := map[string]int{}, 0
	for _, replaced := range change.Replaced {
		if byReason[replaced.Reason]++; byReason[replaced.Reason] == 1 {
			reasons = append(reasons, replaced.Reason)
		}
		if replaced.Already {
			already++
		}
	}
	if len(reasons) > 1 {
		for i, reason := range reasons {
			reasons[i] = fmt.Sprintf("%d for %s", byReason[reason], reason)
		}
	}
	n := len(change.Replaced)
	sentence := fmt.Sprintf("%d of %s %s replaced: %s.", n, count(max(change.Nodes, n), "node"), agree(n, "gets", "get"), strings.Join(reasons, ", "))
	if already > 0 {
		sentence += fmt.Sprintf(" %d %s drifted already.", already, agree(already, "was", "were"))
	}
	return sentence
}

func rolloutSentence(rollout report.Rollout, replaced []report.Replacement) string {
	sentence := fmt.Sprintf("%s %s allows %d at a time (%s)", rollout.OwnerKind, rollout.Owner, rollout.AtOnce, rollout.Limit)
	switch {
	case rollout.AtOnce == 0:
		sentence = fmt.Sprintf("%s %s allows none now (%s).", rollout.OwnerKind, rollout.Owner, rollout.Limit)
	case rollout.Rounds > 1:
		sentence += fmt.Sprintf(": about %d rounds.", rollout.Rounds)
	case rollout.Rounds == 1:
		sentence += ": one round."
	default:
		sentence += "."
	}
	blocked := 0
	for _, node := range replaced {
		if node.Owner == rollout.Owner && node.BlockedBy != "" {
			blocked++
		}
	}
	if blocked > 0 {
		sentence += fmt.Sprintf(" %d %s blocked.", blocked, agree(blocked, "is", "are"))
	}
	return sentence
}

func planSummary(rep *report.Report, maxReplaced *int) string {
	actions := map[report.Verb]int{}
	var refused int
	var nodes nodeTally
	for _, change := range rep.Changes {
		if change.Rejected {
			refused++
		} else {
			actions[change.Action]++
		}
		nodes.add(change)
	}
	var parts []string
	for _, part := range []struct {
		n     int
		words string
	}{{actions[report.Create], "to create"}, {actions[report.Update], "to update"}, {actions[report.Delete], "to delete"}, {refused, "refused"}} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.n, part.words))
		}
	}
	if len(parts) == 0 {
		parts = []string{"no changes"}
	}
	return "Plan: " + strings.Join(parts, ", ") + ". " + nodes.summary(maxReplaced)
}

// nodeTally sums up what changes do to nodes.
type nodeTally struct {
	replaced, undecided int
	// uncounted and unsure are about objects whose nodes are not in the state: those get replaced, or may.
	uncounted, unsure bool
}

func (t *nodeTally) add(change report.Change) {
	t.replaced += len(change.Replaced)
	if change.Nodes > 0 {
		t.undecided += len(change.Undecided)
		return
	}
	t.uncounted, t.unsure = t.uncounted || replacesNodes(change), t.unsure || len(change.Undecided) > 0
}

func (t *nodeTally) summary(maxReplaced *int) string {
	sentence := fmt.Sprintf("%s %s replaced", count(t.replaced, "node"), agree(t.replaced, "gets", "get"))
	switch {
	case t.replaced == 0 && t.uncounted:
		sentence = "Nodes get replaced, but none are at hand to count"
	case t.replaced == 0 && (t.undecided > 0 || t.unsure):
		sentence = "No node is known to get replaced"
	case t.replaced == 0:
		sentence = "No node gets replaced"
	case maxReplaced != nil && t.replaced > *maxReplaced:
		sentence += fmt.Sprintf(", more than the %d that --max-replaced allows", *maxReplaced)
	}
	if t.undecided > 0 {
		sentence += fmt.Sprintf("; %d %s undecided", t.undecided, agree(t.undecided, "is", "are"))
	}
	if t.unsure {
		sentence += "; an edit is undecided, with no nodes at hand to count"
	}
	return sentence + "."
}
