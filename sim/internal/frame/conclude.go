package frame

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/gitops"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// leaveUnprovedOpen turns every change that no engine has vouched for into undecided nodes. An engine that knows
// nothing of an edit thus leaves it undecided by doing nothing.
func (s *simulation) leaveUnprovedOpen() {
	reach, settled := s.reaches(), s.settledNodes()
	var unsimulated []*engine.Object
	for _, object := range s.run.Objects() {
		if !object.Kind.BearsOnNodes() || !object.Changes() {
			continue
		}
		if object.Kind.Undeclared && object.Manifest != nil && object.Change.Action != report.None {
			unsimulated = append(unsimulated, object)
		}
		if why := whyUnproved(object); why != "" {
			leaveOpen(object, reach(object), settled, why)
		}
	}
	if len(unsimulated) > 0 {
		s.run.Unchecked(engine.ListedObjects(unsimulated), "no schema or controller of the kind is linked, so only what differs is shown")
	}
}

// whyUnproved marks the fields that nobody has vouched for. It is "" if the whole change is proved.
func whyUnproved(object *engine.Object) string {
	change := &object.Change
	var edits []string
	for i := range change.Fields {
		field := &change.Fields[i]
		if field.Undecided = !field.Replaces && !object.Vouched(field.Path); field.Undecided {
			edits = append(edits, field.Path)
		}
	}
	losses := slices.DeleteFunc(slices.Clone(object.MayLose), object.Harmless)
	lost := fmt.Sprintf("the manifest leaves out %s, which the apply may remove; %s", engine.Listed(losses), object.WhyMayLose)
	switch {
	case change.Uncompared:
		return fmt.Sprintf("the stored %s was not read, so what this changes is not known", object.Kind.Kind)
	case change.Action == report.Create && !object.ExistenceVouched():
		return fmt.Sprintf("what a new %s does to nodes is not simulated", object.Kind.Kind)
	case change.Action == report.Delete && !object.ExistenceVouched():
		return "what its deletion does to nodes is not simulated"
	case len(edits) > 0:
		if len(losses) > 0 {
			object.Notef("Besides, %s.", lost)
		}
		return fmt.Sprintf("what the edit of %s does to nodes is not simulated", engine.Listed(slices.Compact(edits)))
	case len(losses) > 0:
		return lost
	default:
		return ""
	}
}

type nodeKey struct{ namespace, name string }

// settledNodes returns those that the plan counts as going, which nothing else can change.
func (s *simulation) settledNodes() map[nodeKey]bool {
	settled := map[nodeKey]bool{}
	for _, object := range s.run.Objects() {
		for _, node := range object.Change.Replaced {
			if !node.Already {
				settled[nodeKey{object.Namespace, node.Name}] = true
			}
		}
	}
	return settled
}

func leaveOpen(object *engine.Object, reach engine.Reach, settled map[nodeKey]bool, why string) {
	change := &object.Change
	listed := map[string]bool{}
	for _, node := range change.Undecided {
		listed[node.Name] = true
	}
	change.Nodes = max(change.Nodes, len(reach.Nodes))
	anywhere := !object.Kind.Namespaced || !engine.OfClusterAPI(object.Kind.Group)
	for _, node := range reach.Nodes {
		if !settled[nodeKey{object.Namespace, node}] && !listed[node] {
			change.Undecided = append(change.Undecided, report.Undecided{Name: node, Why: why, Anywhere: anywhere})
		}
	}
	if len(change.Undecided) == 0 && !reach.Whole {
		object.LeaveAnyUndecided(why)
	}
}

// reaches returns what tells the nodes of any object. Of one that no engine knows, they may be any.
func (s *simulation) reaches() func(*engine.Object) engine.Reach {
	var tellers []func(*engine.Object) (engine.Reach, bool)
	for _, e := range engines.All {
		if e.Reach != nil {
			tellers = append(tellers, e.Reach(s.run))
		}
	}
	return func(object *engine.Object) engine.Reach {
		var all engine.Reach
		for _, reached := range s.withProducts(object) {
			for _, tell := range tellers {
				if reach, known := tell(reached); known {
					all.Nodes = append(all.Nodes, reach.Nodes...)
					all.Whole = reach.Whole && !gitops.IsWrapper(object.Kind.GroupKind) // it may produce more than the state shows
				}
			}
		}
		slices.Sort(all.Nodes)
		all.Nodes = slices.Compact(all.Nodes)
		return all
	}
}

// withProducts returns an object and, if it is a wrapper, all that comes from it.
func (s *simulation) withProducts(object *engine.Object) []*engine.Object {
	objects := []*engine.Object{object}
	for i := 0; i < len(objects); i++ {
		if products := s.produced[objects[i]]; len(products) > 0 {
			objects = lo.Uniq(append(objects, products...))
		}
	}
	return objects
}

// evaluated counts the objects that a plan has looked at.
func (s *simulation) evaluated() int {
	count := 0
	for _, object := range s.run.Objects() {
		if object.Rejected() || object.Kind.BearsOnNodes() && (object.Subject || object.Changes()) {
			count++
		}
	}
	return count
}

// unreadWhilePruning returns an undecided entry for each kind of which it is not known what pruning deletes.
func (s *simulation) unreadWhilePruning() []report.Change {
	if !s.input.Prune {
		return nil
	}
	var changes []report.Change
	for groupKind, answered := range s.input.Listed {
		kind := engines.KindOf(groupKind)
		isPruned := engines.IsUndeclared(groupKind) || kind != nil && (kind.InPlans() || engine.GroupBearsOnNodes(kind.Group)) && !madeByControllers(kind)
		if answered || !isPruned {
			continue
		}
		why := "the stored objects of this kind were not read, so it is not known which of them get deleted"
		changes = append(changes, report.Change{
			Kind: groupKind.Kind, Name: "*", Action: report.None, Fields: []report.Field{}, Replaced: []report.Replacement{},
			Undecided: []report.Undecided{{Name: "any node", Why: why, Uncounted: true}},
		})
	}
	slices.SortFunc(changes, func(a, b report.Change) int { return strings.Compare(a.Kind, b.Kind) })
	return changes
}
