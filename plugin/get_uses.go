package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/cluster"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/printer"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/sources"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// listUses fails if any kind could not be read, since a short answer would pass for an all-clear.
func (o *getOptions) listUses(ctx context.Context, selection *sources.Selection, out *printer.Objects) error {
	input, state, err := o.read(ctx, selection.Queries)
	if err != nil {
		return err
	}
	inventory := sim.NewInventory(input)
	groups, failure := o.gather(selection, inventory, state)
	used := map[cluster.Key]bool{}
	uses := slices.DeleteFunc(inventory.Uses(o.uses), func(use report.Use) bool {
		object := inventory.Get(schema.GroupKind{Group: use.Group, Kind: use.Kind}, use.Namespace, use.Name)
		used[cluster.KeyOf(object)] = true
		return !selection.Matches(object)
	})
	switch {
	case !out.IsTable():
		for i := range groups {
			groups[i].Objects = slices.DeleteFunc(groups[i].Objects, func(object *manifest.Object) bool { return !used[cluster.KeyOf(object)] })
		}
		err = out.List(inventory, groups, false)
	case len(uses) > 0:
		err = out.Uses(uses)
	case failure == nil:
		fmt.Fprintf(o.ErrOut, "No stored spec or status names %s.\n", report.Printable(o.uses))
	}
	if slices.ContainsFunc(input.State, func(object *manifest.Object) bool { return object.GetKind() == "AWSMachine" }) {
		o.from.Warn("an AWSMachine does not store what its filters and its image lookup found, so such uses are not listed")
	}
	return errors.Join(err, failure)
}
