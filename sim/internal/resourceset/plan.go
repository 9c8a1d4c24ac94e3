package resourceset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
)

// plan notes what follows from the edits for a set that has been reconciled.
func (f *fleet) plan(s *set) {
	switch {
	case s.paused() && s.deleting():
		s.Notef("It is paused, so its finalizer keeps it until the annotation is removed.")
	case s.paused() && s.feelsEdit():
		s.Notef("It is paused, so nothing reaches its Clusters.")
	case s.paused():
	case s.deleting():
		s.noteDeletion()
	default:
		for i, listed := range s.sources {
			f.noteResource(s, i, listed)
		}
		s.noteDropped()
	}
}

func (f *fleet) noteResource(s *set, i int, listed *source) {
	if again := s.clustersWhere(i, appliedAgain); len(again) > 0 {
		s.Notef("%s is applied again to %s. Objects that it no longer holds are not deleted.", listed, engine.Listed(again))
	}
	if never := s.clustersWhere(i, stale); len(never) > 0 && listed.edited {
		s.Notef("The edit of %s never reaches %s: the strategy is ApplyOnce.", listed, engine.Listed(never))
	}
	var first []string
	unsure := !f.knowsClusters() && s.Stored != nil
	for at, c := range s.clusters {
		if f.mayHaveApplied(s, c) && s.listedBefore(listed) {
			unsure = true
		} else if s.standings[at][i] == pending {
			first = append(first, c.Name)
		}
	}
	if len(first) > 0 && s.Stored != nil {
		s.Notef("%s is applied to %s.", listed, engine.Listed(first))
	}
	switch {
	case !unsure || !listed.edited || len(listed.items) == 0 || !s.listedBefore(listed):
	case s.reconciles():
		s.Notef("%s changes, so it is applied again to every Cluster that has it.", listed)
	default:
		s.Notef("The edit of %s never reaches a Cluster that has it already: the strategy is ApplyOnce.", listed)
	}
}

// storedResources names the resources that the set lists today, as source.String does.
func (s *set) storedResources() []string {
	if s.Stored == nil {
		return nil
	}
	var names []string
	for _, ref := range fieldpath.Items(s.Stored.Object, "spec.resources") {
		names = append(names, fmt.Sprint(fieldpath.Get(ref, "kind"), " ", fieldpath.Get(ref, "name")))
	}
	return names
}

func (s *set) listedBefore(listed *source) bool {
	return slices.Contains(s.listedToday, listed.String())
}

func (s *set) noteDropped() {
	dropped := slices.DeleteFunc(slices.Clone(s.listedToday), func(name string) bool {
		return slices.ContainsFunc(s.sources, func(listed *source) bool { return listed.String() == name })
	})
	if len(dropped) > 0 {
		s.Notef("What came from %s stays in the Clusters: a set deletes nothing.", engine.Listed(dropped))
	}
}

func (s *set) noteDeletion() {
	if taken := s.takenSources(); len(taken) > 0 && s.pruned() { // a set that has a result has this as a finding
		s.Notef("Garbage collection deletes %s with it.", engine.Listed(taken))
	}
	var names []string
	for _, c := range s.clusters {
		names = append(names, c.Name)
	}
	s.Notef("Everything that it applied stays in %s.", cmp.Or(engine.Listed(names), "its Clusters"))
}
