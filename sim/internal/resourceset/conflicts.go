package resourceset

import (
	"fmt"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// delivery is one object on its way from one resource of one set.
type delivery struct {
	set      *set
	resource int
	object   *item
}

func (d delivery) String() string {
	return fmt.Sprintf("the key %s of %s", d.object.key, d.set.sources[d.resource])
}

// findConflicts finds the objects that reach a Cluster twice with different content.
func (f *fleet) findConflicts() {
	var clusters []*cluster
	setsOf := map[*cluster][]*set{}
	for _, fromManifest := range []bool{false, true} { // stored sets came first
		for _, s := range f.sets {
			if s.Edited() != fromManifest || s.deleting() || s.stopped() {
				continue
			}
			for _, c := range s.clusters {
				if setsOf[c] == nil {
					clusters = append(clusters, c)
				}
				setsOf[c] = append(setsOf[c], s)
			}
		}
	}
	var conflicts []conflict
	where := map[conflict][]string{}
	for _, c := range clusters {
		for _, found := range conflictsAmong(setsOf[c]) {
			if where[found] == nil {
				conflicts = append(conflicts, found)
			}
			where[found] = append(where[found], c.Name)
		}
	}
	for _, found := range conflicts {
		found.report(where[found])
	}
}

type conflict struct{ earlier, later delivery }

func conflictsAmong(sets []*set) []conflict {
	var conflicts []conflict
	first := map[identity]delivery{}
	for _, s := range sets {
		for i, listed := range s.sources {
			for j := range listed.items {
				object := &listed.items[j]
				switch earlier, seen := first[object.identity]; {
				case object.generated || object.refusal(s.reconciles()) != "":
				case !seen:
					first[object.identity] = delivery{s, i, object}
				case !earlier.canCompare(delivery{s, i, object}):
				case earlier.object.digest != object.digest:
					conflicts = append(conflicts, conflict{earlier, delivery{s, i, object}})
				}
			}
		}
	}
	return conflicts
}

func (c conflict) report(clusters []string) {
	here, other := c.later, c.earlier
	if !here.set.simulated() { // a plan covers only the stored sets that an edit touches
		here, other = other, here
	}
	origin := other.String()
	if other.set != here.set {
		origin += " in the set " + other.set.Name
	}
	here.set.Find(objectDefinedTwice, report.Finding{Field: resourceField(here.resource), Message: fmt.Sprintf(
		"%s reaches %s from %s and, with other content, from %s", here.object, engine.Listed(clusters), here, origin)})
}
