package detail

import (
	"cmp"
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/world"
)

// mostRolling is how many of an owner's nodes stand among the rollouts. Its own page has them all.
const mostRolling = 10

// Rollouts shows each pool or MachineDeployment whose nodes go: how far it is, its pace, and what holds each node.
func (p *Page) Rollouts(w *world.World) {
	rep := cmp.Or(w.Plan, w.Survey)
	if rep == nil {
		p.Say(draw.Faint.Of("Checking the nodes…"))
		return
	}
	for _, rollout := range w.Rollouts {
		p.rollout(w, rollout)
	}
	summary := report.Summarize(rep.Changes, 1)
	switch {
	case summary.Unknown:
		p.Blank()
		p.Say(draw.Plain.Of("Of some nodes it is not known whether they are drifted: "+firstDoubt(rep)), draw.Yellow.Of("? "))
	case len(w.Rollouts) == 0:
		p.Say(draw.Plain.Of("No node that was read is being replaced."))
	}
	p.Unchecked(rep.Unchecked)
}

func firstDoubt(rep *report.Report) string {
	at := slices.IndexFunc(rep.Changes, func(change report.Change) bool { return len(change.Undecided) > 0 })
	return rep.Changes[at].Undecided[0].Why
}

func (p *Page) rollout(w *world.World, rollout world.Rollout) {
	owner := w.Get(rollout.Ref)
	if owner == nil {
		return
	}
	p.Section("  " + rollout.OwnerKind + "/" + rollout.Owner)
	p.link(rollout.Ref)
	description := w.Inventory.Describe(owner)
	description.Related = below(description.Related)
	nodes := nodesOf(Subject{Description: description, World: w, Object: owner})
	p.bar(nodes)
	p.Say(pace(rollout.Rollout), draw.Space(2))
	nodes = slices.DeleteFunc(nodes, func(n node) bool { return n.Drift == "" && !n.leaving })
	slices.SortStableFunc(nodes, func(a, b node) int { return a.rank() - b.rank() })
	p.nodeRows(nodes[:min(len(nodes), mostRolling)], func(n node) draw.Span { return n.fate(w.Preview) })
	if more := len(nodes) - mostRolling; more > 0 {
		p.Add(draw.Faint.Fmt("  … and %d more, on the page Nodes of %s", more, rollout.Owner))
	}
}

func (n node) rank() int {
	switch {
	case n.leaving:
		return 0
	case n.going.BlockedBy != "":
		return 1
	default:
		return 2
	}
}

func pace(rollout report.Rollout) draw.Span {
	switch {
	case rollout.AtOnce > 0:
		return draw.Plain.Fmt("%d at a time (%s), about %s to go", rollout.AtOnce, rollout.Limit, report.Count(rollout.Rounds, "round"))
	case rollout.Opens.IsZero():
		return draw.Yellow.Fmt("none may go now (%s)", rollout.Limit)
	default:
		return draw.Yellow.Fmt("none may go before %s (%s)", report.Moment(rollout.Opens), rollout.Limit)
	}
}
