package world

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Rollout is the nodes of one owner that go.
type Rollout struct {
	report.Rollout
	Ref   manifest.Ref
	Going []report.Replacement
}

// name is an object as a report knows it. That of a node has no kind.
type name struct {
	kind, namespace, name string
}

func nameOf(ref manifest.Ref) name {
	return name{ref.Kind, ref.Namespace, ref.Name}
}

// standings are what a plan or a survey says of each object.
type standings struct {
	results map[name]*report.Result
	// fates say which of an object's nodes go.
	fates map[name]string
	nodes map[name]report.Replacement
}

func (w *World) take(rep *report.Report) {
	s := standings{results: map[name]*report.Result{}, fates: map[name]string{}, nodes: map[name]report.Replacement{}}
	for i, result := range rep.Results {
		s.results[name{result.Kind, result.Namespace, result.Name}] = &rep.Results[i]
	}
	byOwner := map[name][]report.Replacement{}
	for _, change := range rep.Changes {
		s.fates[name{change.Kind, change.Namespace, change.Name}] = w.fateOf(change)
		for _, node := range change.Replaced {
			s.nodes[name{"", change.Namespace, node.Name}] = node
			owner := name{"", change.Namespace, node.Owner}
			byOwner[owner] = append(byOwner[owner], node)
		}
	}
	for _, change := range rep.Changes {
		for _, pace := range change.Rollouts {
			kind, _ := inventory.KindNamed(pace.OwnerKind)
			rollout := Rollout{pace, manifest.Ref{GroupKind: kind.GroupKind, Namespace: change.Namespace, Name: pace.Owner}, byOwner[name{"", change.Namespace, pace.Owner}]}
			w.Rollouts = append(w.Rollouts, rollout)
			owner := nameOf(rollout.Ref)
			s.fates[owner] = cmp.Or(s.fates[owner], fmt.Sprintf("%s drifted: %s", report.Count(len(rollout.Going), "node"), report.Reasons(rollout.Going)))
		}
	}
	slices.SortFunc(w.Rollouts, func(a, b Rollout) int { return cmp.Or(len(b.Going)-len(a.Going), cmp.Compare(a.Owner, b.Owner)) })
	w.standings = s
}

func (w *World) fateOf(change report.Change) string {
	if replaced := change.Summary().Replaced; w.Preview && replaced > 0 {
		return "replaces " + report.Count(replaced, "node")
	}
	return change.Drift()
}

// Fate says which of an object's nodes go, or is "".
func (w *World) Fate(ref manifest.Ref) string {
	return w.standings.fates[nameOf(ref)]
}

// Going returns why a node goes. Its Reason is "" if that is not known.
func (w *World) Going(node manifest.Ref) report.Replacement {
	return w.standings.nodes[name{"", node.Namespace, node.Name}]
}

// judge gives a row its mark, and returns its problem. Findings come before drift, and both before the stored reason.
func (w *World) judge(row *Row, stored report.Row, isNode bool) (problem string) {
	if result := w.standings.results[nameOf(row.Ref)]; result != nil {
		row.Worst = result.Worst()
		if w.Preview || result.Fails() && result.Verdict != report.Ready {
			row.Health = result.Verdict
		}
		if row.Problem() {
			problem = result.Problem()
		}
	}
	drift := w.Fate(row.Ref)
	if !w.Preview {
		drift = cmp.Or(drift, stored.Drift)
	}
	if isNode {
		drift = driftOfNode(w.Going(row.Ref), stored.Drift)
	}
	if drift != "" && row.Worst != report.Error {
		row.Worst = report.Warning
	}
	if row.Health == report.NotReady && row.Worst != report.Error {
		problem = cmp.Or(stored.Reason, problem)
	}
	if row.Health == "" && row.Problem() {
		row.Health = report.Ready
	}
	return cmp.Or(problem, drift, stored.Reason)
}

func driftOfNode(going report.Replacement, stored string) string {
	switch reason := cmp.Or(going.Reason, stored); {
	case reason == "":
		return ""
	case going.BlockedBy != "":
		return reason + ", blocked by " + going.BlockedBy
	default:
		return reason
	}
}
