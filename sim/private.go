package sim

import (
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// inScript reports whether a path leads into user data, a command or the like.
func inScript(kind *engine.Kind, path string) bool {
	return slices.ContainsFunc(fieldpath.Split(path), func(step fieldpath.Step) bool { return slices.Contains(kind.Scripts, step.Key) })
}

// markPrivate keeps a changed field's values out of the formats that get published, if either holds a script.
func markPrivate(kind *engine.Kind, field *report.Field) {
	for _, value := range []any{field.Before, field.After} {
		fieldpath.Walk(field.Path, value, func(path string, _ any) bool {
			field.Private = field.Private || inScript(kind, path)
			return !field.Private
		})
	}
}
