package detail

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

// node is a NodeClaim or a Machine.
type node struct {
	report.Relation
	leaving bool
	going   report.Replacement
}

// nodesOf returns the nodes that an object shapes, with the drifted ones first.
func nodesOf(s Subject) (nodes []node) {
	if !s.StoredKind().ShapesNodes() {
		return nil
	}
	seen := map[manifest.Ref]bool{s.Object.Ref(): true}
	var walk func(relations []report.Relation)
	walk = func(relations []report.Relation) {
		for _, relation := range relations {
			ref := refOf(relation)
			isSelf := func(child report.Relation) bool { return child.Self }
			switch fresh := relation.Found && !seen[ref]; {
			case fresh && relation.IsNode:
				seen[ref] = true
				nodes = append(nodes, node{Relation: relation, leaving: s.World.Get(ref).GetDeletionTimestamp() != nil})
			case fresh && strings.HasSuffix(s.Kind, "Template") && slices.ContainsFunc(relation.Children, isSelf):
				// A template's machines hang below the object that uses it.
				seen[ref] = true
				walk(below(s.World.Inventory.Describe(s.World.Get(ref)).Related))
			}
			walk(relation.Children)
		}
	}
	walk(s.Related)
	for i := range nodes {
		going := s.World.Going(refOf(nodes[i].Relation))
		nodes[i].Drift = cmp.Or(nodes[i].Drift, going.Reason)
		nodes[i].going = going
	}
	slices.SortFunc(nodes, func(a, b node) int { return cmp.Or(cmp.Compare(b.Drift, a.Drift), cmp.Compare(a.Name, b.Name)) })
	return nodes
}

// below returns the children of the object that some trees are about.
func below(relations []report.Relation) []report.Relation {
	for _, relation := range relations {
		if relation.Self {
			return relation.Children
		} else if found := below(relation.Children); found != nil {
			return found
		}
	}
	return nil
}

func refOf(relation report.Relation) manifest.Ref {
	return manifest.Ref{GroupKind: schema.GroupKind{Group: relation.Group, Kind: relation.Kind}, Namespace: relation.Namespace, Name: relation.Name}
}

// progress shows how far the replacement of drifted nodes has come.
func (p *Page) progress(s Subject, nodes []node) {
	if len(nodes) == 0 {
		return
	}
	p.Section("Nodes")
	p.bar(nodes)
	if s.Change != nil && len(s.Change.Replaced)+len(s.Change.Undecided) > 0 {
		p.Add(append(draw.Line{draw.Plain.Of("  applying it ")}, Replaces([]report.Change{*s.Change})...)...)
	}
}

func (p *Page) bar(nodes []node) {
	drifted := lo.CountBy(nodes, func(n node) bool { return n.Drift != "" })
	current := len(nodes) - drifted
	line := slices.Concat(draw.Line{draw.Space(2)}, draw.Bar(draw.Green, current, len(nodes), barWidth))
	line = append(line, draw.Plain.Fmt(" %d of %d not drifted", current, len(nodes)))
	if drifted > 0 {
		line = append(line, draw.Yellow.Fmt(", %d drifted", drifted))
	}
	if blocked := lo.CountBy(nodes, func(n node) bool { return n.going.BlockedBy != "" }); blocked > 0 {
		line = append(line, draw.Red.Fmt(", %d blocked", blocked))
	}
	if leaving := lo.CountBy(nodes, func(n node) bool { return n.leaving }); leaving > 0 {
		line = append(line, draw.Plain.Fmt(", %d leaving", leaving))
	}
	p.Add(line...)
}

// Nodes lists an object's NodeClaims or Machines.
func (p *Page) Nodes(s Subject) {
	nodes := nodesOf(s)
	if len(nodes) == 0 {
		p.Say(draw.Faint.Of(s.absent("No NodeClaim or Machine of this object was read.")))
		return
	}
	p.progress(s, nodes)
	p.Blank()
	undecided := map[string]bool{}
	if s.Change != nil {
		for _, entry := range s.Change.Undecided {
			undecided[entry.Name] = true
		}
	}
	p.nodeRows(nodes, func(n node) draw.Span {
		if undecided[n.Name] {
			return draw.Yellow.Of("undecided")
		}
		return n.fate(s.World.Preview)
	})
}

func (n node) fate(preview bool) draw.Span {
	switch {
	case n.leaving:
		return draw.Yellow.Of(strings.TrimSuffix("leaving: "+n.Drift, ": "))
	case preview && n.going.Reason != "" && !n.going.Already:
		return draw.Red.Of("gets replaced: " + n.going.Reason)
	case n.Drift != "":
		return draw.Yellow.Of("drifted: " + n.Drift)
	default:
		return draw.Span{}
	}
}

func (p *Page) nodeRows(nodes []node, fate func(node) draw.Span) {
	rows := lo.Map(nodes, func(n node, _ int) []draw.Span {
		look := draw.LookOf(n.Health, "")
		if n.Drift != "" {
			look = draw.LookOf(cmp.Or(n.Health, report.Ready), report.Warning)
		}
		return []draw.Span{look.Style.Of(look.Mark + " " + n.Name), fate(n), draw.Faint.Of(n.Summary)}
	})
	for i, line := range draw.Columns(2, rows) {
		p.Add(line...)
		p.link(refOf(nodes[i].Relation))
		if blocker := nodes[i].going.BlockedBy; blocker != "" {
			p.Say(draw.Plain.Of(blocker), draw.Red.Of("      blocked by "))
		}
	}
}

// Replaces says in a few words what some changes do to nodes. It never says "none" of nodes that were not counted.
func Replaces(changes []report.Change) draw.Line {
	var line draw.Line
	summary := report.Summarize(changes, 1)
	nodes := 0
	for _, change := range changes {
		if !change.Rejected {
			nodes = max(nodes, change.Nodes)
		}
	}
	all := report.Count(max(nodes, summary.Replaced), "node")
	if lo.CountBy(changes, func(change report.Change) bool { return len(change.Replaced) > 0 }) > 1 {
		all = report.Count(lo.SumBy(changes, func(change report.Change) int { return min(len(change.Replaced), 1) * change.Nodes }), "node")
	}
	switch {
	case summary.Replaced > 0 && summary.Deleted == summary.Replaced:
		line = draw.Line{draw.Red.Fmt("deletes %d of %s", summary.Deleted, all)}
	case summary.Replaced > 0:
		line = draw.Line{draw.Red.Fmt("replaces %d of %s", summary.Replaced, all)}
	case summary.Undecided > 0:
		return draw.Line{draw.Yellow.Fmt("may replace %s: facts are missing", report.Count(summary.Undecided, "node"))}
	case summary.Unknown:
		return draw.Line{draw.Yellow.Of("may replace nodes: facts are missing")}
	case summary.Uncounted:
		return draw.Line{draw.Yellow.Of("replaces nodes; none were read to count")}
	case nodes > 0:
		line = draw.Line{draw.Green.Fmt("replaces 0 of %s", all)}
	}
	if summary.AlreadyDrifted > 0 {
		line = append(line, draw.Faint.Fmt(", %d drifted already", summary.AlreadyDrifted))
	}
	if summary.Undecided > 0 {
		line = append(line, draw.Yellow.Fmt(", %d undecided", summary.Undecided))
	}
	return line
}
