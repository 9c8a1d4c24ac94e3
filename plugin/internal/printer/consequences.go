package printer

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// consequences says in sentences what a change does to nodes. Every format for people uses them.
func consequences(change report.Change) []string {
	var sentences []string
	summary := change.Summary()
	if len(change.Replaced) > 0 {
		sentences = append(sentences, replacedSentence(change))
	}
	if n := change.ScaledDown; n > 0 {
		sentences = append(sentences, fmt.Sprintf("%s %s, since fewer are wanted.", report.Count(n, "node"), report.Agree(n, "goes", "go")))
	}
	switch {
	case change.Uncounted && len(change.Replaced) > 0:
		sentences = append(sentences, "It has more nodes than are at hand, and the others are not counted.")
	case change.Uncounted && change.Action == report.Delete:
		sentences = append(sentences, "Its nodes go with it. None are at hand, so they are not counted.")
	case change.Uncounted:
		sentences = append(sentences, "This edit replaces nodes. None are at hand, so they are not counted.")
	case len(sentences) == 0 && change.Nodes > 0 && summary.Complete && change.Action == report.Update && !hasUndecidedField(change):
		sentences = append(sentences, fmt.Sprintf("No node is replaced, out of %d.", change.Nodes))
	}
	for _, rollout := range change.Rollouts {
		sentences = append(sentences, rolloutSentence(rollout, change.Replaced))
	}
	if change.Cost != nil {
		sentences = append(sentences, costSentence(*change.Cost, len(change.Replaced)))
	}
	return slices.Concat(sentences, change.Notes, sequenceSentences(change.Sequence))
}

func costSentence(cost report.Cost, listed int) string {
	nodes := report.Agree(listed, "It costs", "They cost")
	if cost.Nodes < listed {
		nodes = fmt.Sprintf("The %d with a known price %s", cost.Nodes, report.Agree(cost.Nodes, "costs", "cost"))
	}
	return fmt.Sprintf("%s about $%.2f an hour now and $%.2f afterwards, by %s.", nodes, cost.Before, cost.After, cost.Basis)
}

func hasUndecidedField(change report.Change) bool {
	return slices.ContainsFunc(change.Fields, func(field report.Field) bool { return field.Undecided })
}

// undecidedNodes gives no number for an entry that stands for any nodes that there are.
func undecidedNodes(group []report.Undecided) string {
	if group[0].Uncounted {
		return "nodes undecided"
	}
	return report.Count(len(group), "node") + " undecided"
}

// replacedSentence counts as the headline does: a node that is drifted already is not one that the change replaces.
func replacedSentence(change report.Change) string {
	already, going := splitDrifted(change.Replaced)
	all := report.Count(max(change.Nodes, len(change.Replaced)), "node")
	if len(going) == 0 {
		return fmt.Sprintf("%d of %s %s drifted already: %s.", len(already), all, report.Agree(len(already), "is", "are"), report.Reasons(already))
	}
	fate := report.Agree(len(going), "gets", "get") + " replaced"
	if going[0].Deleted {
		fate = report.Agree(len(going), "goes", "go") + ", with no replacement"
	}
	sentence := fmt.Sprintf("%d of %s %s: %s.", len(going), all, fate, report.Reasons(going))
	if len(already) > 0 {
		sentence += fmt.Sprintf(" %d more %s drifted already.", len(already), report.Agree(len(already), "is", "are"))
	}
	return sentence
}

func splitDrifted(nodes []report.Replacement) (already, going []report.Replacement) {
	return lo.FilterReject(nodes, func(node report.Replacement, _ int) bool { return node.Already })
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
	if !rollout.Opens.IsZero() {
		sentence += " Its window opens on " + report.Moment(rollout.Opens) + "."
	}
	blocked := 0
	for _, node := range replaced {
		if node.Owner == rollout.Owner && node.BlockedBy != "" {
			blocked++
		}
	}
	blocked = max(blocked, rollout.Blocked)
	if blocked > 0 {
		sentence += fmt.Sprintf(" %d %s blocked.", blocked, report.Agree(blocked, "is", "are"))
	}
	return sentence
}
