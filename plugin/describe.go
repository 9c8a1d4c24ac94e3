package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/cluster"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/printer"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/sources"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
)

func newDescribeCommand(streams genericiooptions.IOStreams) *cobra.Command {
	command := &cobra.Command{
		Use:     "describe KIND/NAME",
		GroupID: clusterGroup,
		Short:   "Show an object's findings, conditions, selectors, relations and events",
		Long: `Show a stored object: findings first, then its spec in brief, its conditions, what
each selector resolved to, the objects above and below it, and its recent events.
KIND defaults to ec2nodeclass. With no name, it shows every object of the kind.

Findings that need AWS facts come with --account or --live.`,
		Example: `  kubectl nodeclass describe ec2nodeclass/web --demo
  kubectl nodeclass describe awsmanagedcontrolplane orders -n shop`,
	}
	from := sources.AddFlags(command, streams)
	from.AddAllNamespaces(command)
	command.ValidArgsFunction = completeObjects(from, sources.State, manyObjects)
	labels := command.Flags().StringP("selector", "l", "", "Only objects with these labels")
	options := printer.Options{Stored: true}
	command.Flags().BoolVarP(&options.Verbose, "verbose", "v", false, "Show long lists in full")
	addColor(command, &options.Color)
	command.RunE = func(command *cobra.Command, args []string) error {
		selection, err := from.Select(command.Context(), args, *labels)
		if err != nil {
			return err
		}
		options.ClusterFlags = from.ClusterFlags()
		done := from.Working("Reading")
		defer done()
		input, unread, err := loadWithEvents(command.Context(), from, selection)
		if err != nil {
			return err
		}
		described, failure := describe(command.Context(), from, selection, input, unread)
		done()
		sayIfSnapshot(streams.ErrOut, input)
		unread = slices.DeleteFunc(unread, func(kind inventory.Kind) bool { return !isRelated(kind, selection.Kinds()) })
		if len(described)+len(unread) == 0 && failure == nil {
			fmt.Fprintln(streams.ErrOut, nothingFound(selection))
		}
		failure = errors.Join(printer.Descriptions(streams.Out, described, options), failure)
		return cmp.Or(failure, sayUnread(streams.ErrOut, unread))
	}
	return command
}

// isRelated reports whether objects of a kind can stand in the tree of any of some others. Kubernetes' own kinds
// are there only by name, so a tree without them lacks no branch.
func isRelated(kind inventory.Kind, described []inventory.Kind) bool {
	return slices.ContainsFunc(described, func(other inventory.Kind) bool { return project(kind) != "" && project(kind) == project(other) })
}

func project(kind inventory.Kind) string {
	for _, name := range []string{"karpenter", "cluster.x-k8s.io"} {
		if strings.Contains(kind.Group, name) {
			return name
		}
	}
	return ""
}

// describe returns what can be shown, and why the rest cannot.
func describe(ctx context.Context, from *sources.Loader, selection *sources.Selection, input sim.Input, unread []inventory.Kind) (described []printer.Described, failure error) {
	stock := inventory.New(input)
	var objects []*manifest.Object
	for _, kind := range selection.Kinds() {
		found, missing := selection.Objects(stock, kind)
		if slices.Contains(unread, kind) && from.UsesCluster(sources.State) {
			missing = fmt.Errorf("%s could not be read", kind.Resource())
		} else if slices.Contains(unread, kind) {
			missing = nil // it may well exist
		}
		objects, failure = append(objects, found...), errors.Join(failure, missing)
	}
	results, err := simulateStored(ctx, input, objects)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		from.Warn("no findings: " + err.Error())
	}
	for _, object := range objects {
		description := stock.Describe(object)
		described = append(described, printer.Described{Description: description, Result: results[description.Ref()]})
	}
	return described, failure
}

func loadWithEvents(ctx context.Context, from *sources.Loader, selection *sources.Selection) (sim.Input, []inventory.Kind, error) {
	var events cluster.State
	var group sync.WaitGroup
	if from.UsesCluster(sources.State) {
		client, err := from.Cluster()
		if err != nil {
			return sim.Input{}, nil, err
		}
		var queries []lookup.Query
		for _, query := range selection.Queries {
			queries = append(queries, lookup.EventsQuery(query.Kind, query.Namespace, query.Name))
		}
		group.Go(func() { events, _ = client.Read(ctx, queries) }) // if the cluster cannot be used, the load says so
	}
	input, unread, err := from.LoadSelection(ctx, selection)
	if group.Wait(); err != nil {
		return input, nil, err
	}
	if len(events.Answers) > 0 {
		from.Warn(events.Warnings()...)
		input.State = append(input.State, events.Objects...)
		maps.Copy(input.Listed, events.Listed())
	}
	return input, unread, nil
}

// simulateStored returns results by their Ref.
func simulateStored(ctx context.Context, input sim.Input, objects []*manifest.Object) (map[string]*report.Result, error) {
	rep := &report.Report{}
	var err error
	if len(objects) == 1 {
		input.Namespace = objects[0].GetNamespace()
		rep, err = sim.Why(ctx, input, sim.Target{Kind: objects[0].GetKind(), Name: objects[0].GetName()})
	} else if len(objects) > 1 {
		rep, err = sim.Plan(ctx, input)
	}
	if err != nil {
		return nil, err
	}
	results := map[string]*report.Result{}
	for i, result := range rep.Results {
		results[result.Ref()] = &rep.Results[i]
	}
	return results, nil
}
