package printer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

// fates says what some like changes do to nodes. Those that are drifted already are only counted.
func (p *page) fates(indent int, changes []report.Change) {
	all := merged(changes)
	already, going := splitDrifted(all.Replaced)
	if len(going) == 0 {
		all.Replaced = nil
	}
	goingOf := lo.CountValuesBy(going, func(node report.Replacement) string { return node.Owner })
	rollouts := slices.DeleteFunc(all.Rollouts, func(rollout report.Rollout) bool { return goingOf[rollout.Owner] == 0 })
	cost := all.Cost
	all.Rollouts, all.Cost = nil, nil
	for _, sentence := range slices.Concat(consequences(all), paceSentences(rollouts)) {
		p.line(indent, draw.Plain.Of(sentence))
	}
	p.byRemark(indent, draw.Plain.Of("why: "), going, func(node report.Replacement) string { return lo.Ternary(len(node.Fields) == 0, node.Detail, "") })
	p.byRemark(indent, draw.Yellow.Of("blocked: "), going, func(node report.Replacement) string { return node.BlockedBy })
	groups := groupByReason(all.Undecided)
	shown, more := shorten(p, groups, mostCauses)
	p.undecided(indent, "undecided: ", slices.Concat(shown...))
	if more > 0 {
		p.line(indent, andMore(more))
	}
	if cost != nil && len(going) > 0 {
		p.line(indent, draw.Faint.Of(costSentence(*cost, len(going)+len(already))))
	}
}

// merged makes one change of what several do to nodes.
func merged(changes []report.Change) report.Change {
	all := report.Change{Action: changes[0].Action, Fields: changes[0].Fields}
	var cost report.Cost
	for _, change := range changes {
		all.Replaced = append(all.Replaced, change.Replaced...)
		all.Undecided = append(all.Undecided, change.Undecided...)
		all.Rollouts = append(all.Rollouts, change.Rollouts...)
		all.Nodes += change.Nodes
		all.ScaledDown += change.ScaledDown
		all.Uncounted = all.Uncounted || change.Uncounted
		if own := change.Cost; own != nil {
			cost = report.Cost{Nodes: cost.Nodes + own.Nodes, Before: cost.Before + own.Before, After: cost.After + own.After, Basis: own.Basis}
			all.Cost = &cost
		}
	}
	return all
}

// paceSentences gives one to each of a few owners. Of many, it gives one to those that go on, and one to those that wait.
func paceSentences(rollouts []report.Rollout) []string {
	moving, halted := lo.FilterReject(rollouts, func(rollout report.Rollout, _ int) bool { return rollout.AtOnce > 0 })
	return slices.Concat(sentencesOf(moving, func() string {
		slowest := slices.MaxFunc(moving, func(a, b report.Rollout) int { return cmp.Compare(a.Rounds, b.Rounds) })
		atOnce := lo.SumBy(moving, func(rollout report.Rollout) int { return rollout.AtOnce })
		return fmt.Sprintf("%d %ss allow %d at a time between them. The slowest, %s, takes about %s.",
			len(moving), slowest.OwnerKind, atOnce, slowest.Owner, report.Count(slowest.Rounds, "round"))
	}), sentencesOf(halted, func() string {
		return fmt.Sprintf("%s So do %d more.", paceSentence(halted[0]), len(halted)-1)
	}))
}

func sentencesOf(rollouts []report.Rollout, ofMany func() string) []string {
	if len(rollouts) > mostNames {
		return []string{ofMany()}
	}
	return lo.Map(rollouts, func(rollout report.Rollout, _ int) string { return paceSentence(rollout) })
}

// paceSentence leaves the blocked nodes to the lines that name them.
func paceSentence(rollout report.Rollout) string {
	rollout.Blocked = 0
	return rolloutSentence(rollout, nil)
}

// byRemark gives a line to the nodes of each remark but the empty one.
func (p *page) byRemark(indent int, label draw.Span, nodes []report.Replacement, remark func(report.Replacement) string) {
	groups := lo.PartitionBy(lo.Filter(nodes, func(node report.Replacement, _ int) bool { return remark(node) != "" }), remark)
	shown, more := shorten(p, groups, mostCauses)
	for _, group := range shown {
		names := lo.Map(group, func(node report.Replacement, _ int) string { return node.Name })
		p.line(indent, label, draw.Plain.Fmt("%s: %s", p.listed(names, mostNames), remark(group[0])))
	}
	if more > 0 {
		p.line(indent, label, andMore(len(slices.Concat(groups[len(shown):]...))))
	}
}
