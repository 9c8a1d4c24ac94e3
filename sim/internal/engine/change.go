package engine

import (
	"fmt"
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// EditsUnder returns the paths at or below parent that an admitted manifest changes. Only a plan, and why for a node, compare specs.
func (o *Object) EditsUnder(parent string) []string {
	if !o.Edited() {
		return nil
	}
	var paths []string
	for _, field := range o.Change.Fields {
		if fieldpath.Within(field.Path, parent) {
			paths = append(paths, field.Path)
		}
	}
	return slices.Compact(paths)
}

// Notef adds a sentence to the object's entry in a plan.
func (o *Object) Notef(format string, args ...any) {
	o.Change.Notes = append(o.Change.Notes, fmt.Sprintf(format, args...))
}

// LeaveUndecided says, in the object's entry in a plan, why it is not known whether a node gets replaced.
func (o *Object) LeaveUndecided(node, why string) {
	o.Change.Undecided = append(o.Change.Undecided, report.Undecided{Name: node, Why: why})
}
