package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"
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

type getOptions struct {
	genericiooptions.IOStreams
	from   *sources.Loader
	output *printer.ObjectFlags

	labels, uses   string
	watch          bool
	watchEvents    bool
	ignoreNotFound bool
}

func newGetCommand(streams genericiooptions.IOStreams) *cobra.Command {
	command := &cobra.Command{
		Use:     "get [KIND] [NAME]",
		GroupID: clusterGroup,
		Short:   "List objects, with their health and what hangs on them",
		Long: `List objects of the kubeconfig's cluster, with their health and what hangs on them.
KIND defaults to ec2nodeclass; "all" is every kind that this plugin previews.
It shows what is stored, and simulates nothing.`,
		Example: `  # Which classes are ready, and how many of their nodes have drifted?
  kubectl nodeclass get

  # Everything in the built-in example
  kubectl nodeclass get all --demo

  # Follow a rollout
  kubectl nodeclass get awsmachines -n shop -w

  # Before deleting a subnet: what depends on it?
  kubectl nodeclass get --uses subnet-0123456789abcdef0`,
	}
	o := &getOptions{IOStreams: streams, from: sources.AddFlags(command, streams), output: printer.AddObjectFlags(command)}
	o.from.AddAllNamespaces(command)
	command.ValidArgsFunction = completeObjects(o.from, sources.State, manyObjects)
	flags := command.Flags()
	flags.StringVarP(&o.labels, "selector", "l", "", "Only objects with these labels, as in team=shop,tier!=test")
	flags.StringVar(&o.uses, "uses", "", "List the objects and nodes that depend on this subnet, security group, image or role, in every namespace")
	flags.BoolVarP(&o.watch, "watch", "w", false, "Go on to print each change")
	flags.BoolVar(&o.watchEvents, "output-watch-events", false, "With -w, say whether each object was added, modified or deleted")
	flags.BoolVar(&o.ignoreNotFound, "ignore-not-found", false, "Take a name that does not exist as no error")
	command.MarkFlagsMutuallyExclusive("uses", "watch")
	command.RunE = func(command *cobra.Command, args []string) error {
		if flags.Changed("uses") && o.uses == "" {
			return errors.New("--uses needs an id, a name or an ARN")
		}
		return o.run(command.Context(), args, flags.Changed("namespace"))
	}
	return command
}

func (o *getOptions) run(ctx context.Context, args []string, hasNamespace bool) error {
	out, err := o.output.Printer(o.Out)
	if err != nil {
		return err
	}
	selection, err := o.from.Select(ctx, args, o.labels)
	if err != nil {
		return err
	}
	for _, kind := range selection.Kinds() {
		if hint := kind.Hint(); hint != "" && out.IsTable() {
			fmt.Fprintln(o.ErrOut, hint)
		}
	}
	if o.uses != "" {
		selection.Widen(inventory.UsingKinds(), len(args) == 0, !hasNamespace)
		return o.listUses(ctx, selection, out)
	}
	out.WithNamespace, out.WithKind = selection.Namespace == "", len(selection.Kinds()) > 1
	queries := selection.Queries
	if out.IsTable() {
		queries = selection.WithColumns()
	}
	if o.watch {
		return o.follow(ctx, selection, queries, out)
	}
	input, state, err := o.read(ctx, queries)
	if err != nil {
		return err
	}
	return o.list(selection, input, state, out)
}

func (o *getOptions) read(ctx context.Context, queries []lookup.Query) (sim.Input, cluster.State, error) {
	done := o.from.Working("Reading")
	defer done()
	input, state, err := o.from.Stored(ctx, queries)
	if done(); err == nil {
		sayIfSnapshot(o.ErrOut, input)
	}
	return input, state, err
}

// list prints what can be shown, and then returns what could not.
func (o *getOptions) list(selection *sources.Selection, input sim.Input, state cluster.State, out *printer.Objects) error {
	stock := inventory.New(input)
	groups, unread, failure := o.gather(selection, stock, state)
	single := len(selection.Queries) == 1 && selection.Queries[0].Name != ""
	switch {
	case len(groups) == 0 && (failure != nil || len(unread) > 0 || o.ignoreNotFound):
	case len(groups) == 0 && out.IsTable():
		fmt.Fprintln(o.ErrOut, nothingFound(selection)+o.doubtOfNone(selection, input))
	default:
		failure = errors.Join(out.List(stock, groups, single), failure)
	}
	return cmp.Or(failure, sayUnread(o.ErrOut, unread))
}

// gather returns the objects that were asked for, the kinds of them that a snapshot could not read, and what else went wrong.
func (o *getOptions) gather(selection *sources.Selection, stock *inventory.Inventory, state cluster.State) (groups []printer.Group, unread []inventory.Kind, failure error) {
	if err := state.ErrOfAll(selection.Kinds()); err != nil && !isNotCaptured(err) {
		return nil, nil, err
	}
	for _, kind := range selection.Kinds() {
		objects, missing := selection.Objects(stock, kind)
		switch err := state.Err(kind); {
		case isNotCaptured(err):
			unread = append(unread, kind)
		case err != nil && (!selection.All || !cluster.IsNotServed(err)):
			failure = errors.Join(failure, err)
		case !o.ignoreNotFound:
			failure = errors.Join(failure, missing)
		}
		if len(objects) > 0 {
			groups = append(groups, printer.Group{Kind: kind, Objects: objects})
		}
	}
	state.Answers = slices.DeleteFunc(slices.Clone(state.Answers), func(a cluster.Answer) bool {
		return slices.Contains(selection.Kinds(), a.Query.Kind) || isNotCaptured(a.Err) // the load has warned of those
	})
	o.from.Warn(state.Warnings()...)
	return groups, unread, failure
}

func isNotCaptured(err error) bool {
	_, ok := errors.AsType[*sources.NotCapturedError](err)
	return ok
}

// sayUnread keeps a short answer from passing for a whole one. It returns the exit code for that, or nil if no kind is unread.
func sayUnread(w io.Writer, unread []inventory.Kind) error {
	if len(unread) == 0 {
		return nil
	}
	fmt.Fprintf(w, "This answer is not complete: not all %s could be read.\n", resources(unread))
	return report.ExitUndecided
}

func resources(kinds []inventory.Kind) string {
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.Resource())
	}
	return strings.Join(names, ", ")
}

// sayIfSnapshot keeps what was stored some time ago from passing for the present.
func sayIfSnapshot(w io.Writer, input sim.Input) {
	if !input.CapturedAt.IsZero() {
		age := max(cmp.Or(input.Now, time.Now()).Sub(input.CapturedAt), 0)
		fmt.Fprintf(w, "From a snapshot that is %s old.\n", duration.HumanDuration(age))
	}
}

// doubtOfNone keeps files that were never given a kind from passing for a cluster that has none of it.
func (o *getOptions) doubtOfNone(selection *sources.Selection, input sim.Input) string {
	isListed := func(kind inventory.Kind) bool {
		isOfKind := func(object *manifest.Object) bool { return object.Ref().GroupKind == kind.GroupKind }
		return input.Listed[kind.GroupKind] || slices.ContainsFunc(input.State, isOfKind)
	}
	if o.from.UsesCluster(sources.State) || slices.ContainsFunc(selection.Kinds(), isListed) {
		return ""
	}
	return "\nThat is said of the files. They do not show that the cluster has none."
}

func nothingFound(selection *sources.Selection) string {
	if selection.Namespace != "" && slices.ContainsFunc(selection.Kinds(), func(kind inventory.Kind) bool { return kind.Namespaced }) {
		return "No resources found in " + report.Printable(selection.Namespace) + " namespace."
	}
	return "No resources found"
}
