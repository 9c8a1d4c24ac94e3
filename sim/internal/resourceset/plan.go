package resourceset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
)

// consequences are a plan's notes on a set that has been reconciled.
func (f *fleet) consequences(s *set) []string {
	switch {
	case s.paused() && s.deleting():
		return []string{"It is paused, so its finalizer keeps it until the annotation is removed."}
	case s.paused() && s.feelsEdit():
		return []string{"It is paused, so nothing reaches its Clusters."}
	case s.paused():
		return nil
	case s.deleting():
		return s.deletionNotes()
	}
	var notes []string
	for i, listed := range s.sources {
		notes = append(notes, f.resourceNotes(s, i, listed)...)
	}
	return append(notes, s.droppedNotes()...)
}

func (f *fleet) resourceNotes(s *set, i int, listed *source) []string {
	var notes []string
	if again := s.clustersWhere(i, appliedAgain); len(again) > 0 {
		notes = append(notes, fmt.Sprintf("%s is applied again to %s. Objects that it no longer holds are not deleted.", listed, engine.Listed(again)))
	}
	if never := s.clustersWhere(i, stale); len(never) > 0 && listed.edited {
		notes = append(notes, fmt.Sprintf("The edit of %s never reaches %s: the strategy is ApplyOnce.", listed, engine.Listed(never)))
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
		notes = append(notes, fmt.Sprintf("%s is applied to %s.", listed, engine.Listed(first)))
	}
	switch {
	case !unsure || !listed.edited || len(listed.items) == 0 || !s.listedBefore(listed):
		return notes
	case s.reconciles():
		return append(notes, fmt.Sprintf("%s changes, so it is applied again to every Cluster that has it.", listed))
	default:
		return append(notes, fmt.Sprintf("The edit of %s never reaches a Cluster that has it already: the strategy is ApplyOnce.", listed))
	}
}

// storedResources names the resources that the set lists today, as source.String does.
func (s *set) storedResources() []string {
	if s.Stored == nil {
		return nil
	}
	var names []string
	items, _ := fieldpath.Get(s.Stored.Object, "spec.resources").([]any)
	for _, ref := range items {
		names = append(names, fmt.Sprint(fieldpath.Get(ref, "kind"), " ", fieldpath.Get(ref, "name")))
	}
	return names
}

func (s *set) listedBefore(listed *source) bool {
	return slices.Contains(s.listedToday, listed.String())
}

func (s *set) droppedNotes() []string {
	dropped := slices.DeleteFunc(slices.Clone(s.listedToday), func(name string) bool {
		return slices.ContainsFunc(s.sources, func(listed *source) bool { return listed.String() == name })
	})
	if len(dropped) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("What came from %s stays in the Clusters: a set deletes nothing.", engine.Listed(dropped))}
}

func (s *set) deletionNotes() []string {
	var notes, names []string
	if taken := s.takenSources(); len(taken) > 0 && s.pruned() { // a set that has a result has this as a finding
		notes = append(notes, fmt.Sprintf("Garbage collection deletes %s with it.", engine.Listed(taken)))
	}
	for _, c := range s.clusters {
		names = append(names, c.Name)
	}
	return append(notes, fmt.Sprintf("Everything that it applied stays in %s.", cmp.Or(engine.Listed(names), "its Clusters")))
}
