package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/printer"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/sources"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
)

func newWhyCommand(streams genericiooptions.IOStreams) *cobra.Command {
	command := &cobra.Command{
		Use:     "why [KIND/][NAME]",
		GroupID: previewGroup,
		Short:   "Say what is wrong, why, and what fixes it",
		Long: `With no name, list everything that is wrong. With a name, go from the failing
condition down to its cause and the fix: from a pod to its pool and class, or from
a Cluster to the part that holds it up. For a healthy object, say why each subnet,
group and image was chosen.

A bare name is that of an EC2NodeClass or, if there is none, of whatever has it.
Objects are read from the kubeconfig's cluster, unless -f, --state, --snapshot or
--demo stands in for it.`,
		Example: `  # What is wrong in the built-in example?
  kubectl nodeclass why --demo

  # Why is this class not ready?
  kubectl nodeclass why search --demo

  # Why is this pod pending?
  kubectl nodeclass why pod/ledger-7d9c-x4k2p -n shop --live`,
	}
	w := &why{from: sources.AddFlags(command, streams), reporting: newReporting(command, printer.Why)}
	w.from.AddTerraform(command)
	w.from.AddAllNamespaces(command)
	command.ValidArgsFunction = completeObjects(w.from, sources.Objects, oneObject)
	command.RunE = func(command *cobra.Command, args []string) error {
		scope, err := w.read(command.Context(), args)
		if err != nil {
			return err
		}
		w.reporting.options.Stored = !w.from.GivesManifests()
		w.reporting.options.ClusterFlags = w.from.ClusterFlags()
		return w.reporting.answer(command.Context(), streams.Out, w.from, question{"Simulating", sources.Objects, scope, w.ask})
	}
	return command
}

// why is one question. Either part of its target may be empty, and then stands for any.
type why struct {
	from      *sources.Loader
	reporting *reporting
	target    sim.Target
	// namespace is "" for all.
	namespace string
}

// read takes the arguments, and returns what to load for them.
func (w *why) read(ctx context.Context, args []string) (lookup.Scope, error) {
	var err error
	if w.target, err = sim.ParseTarget(args...); err != nil {
		return lookup.Scope{}, err
	}
	if len(args) == 0 || len(args) == 1 && args[0] == w.target.Name {
		w.target.Kind = ""
	}
	if !w.from.InAllNamespaces() {
		w.namespace = w.from.GivenNamespace()
	}
	if w.from.UsesCluster(sources.Objects) && !w.from.GivesManifests() {
		if w.namespace, err = w.from.Namespace(); err != nil {
			return lookup.Scope{}, err
		}
		if w.target.Kind == "" && w.target.Name != "" {
			w.target.Kind = w.from.SoleKindNamed(ctx, w.namespace, w.target.Name)
		}
	}
	scope := lookup.Scope{Explain: true, Namespace: w.namespace}
	if w.target.Kind != "" {
		scope.Target = &w.target
	}
	return scope, nil
}

func (w *why) ask(ctx context.Context, input sim.Input) (*report.Report, error) {
	if w.from.HasDemoManifests() { // they are not applied, and why is about the present
		if len(w.matching(input.State)) > 0 {
			input.Manifests = nil
		}
		w.reporting.options.Stored = input.Manifests == nil
	}
	objects := lo.UniqBy(w.matching(slices.Concat(input.Manifests, input.State)), func(object *manifest.Object) string { return object.GetKind() + "/" + object.GetName() })
	switch {
	case w.target.Kind != "" && (w.target.Name != "" || len(objects) <= 1):
		return sim.Why(ctx, input, w.target)
	case w.target.Name != "":
		return w.explainNamed(ctx, input, objects)
	case len(objects) == 1:
		return sim.Why(ctx, input, sim.Target{Kind: objects[0].GetKind(), Name: objects[0].GetName()})
	default:
		w.reporting.options.View = printer.Survey
		return w.survey(ctx, input)
	}
}

func (w *why) matching(objects []*manifest.Object) []*manifest.Object {
	named := lo.KeyBy(inventory.NamedKinds(), func(kind inventory.Kind) schema.GroupKind { return kind.GroupKind })
	return lo.Filter(objects, func(object *manifest.Object, _ int) bool {
		ref := object.Ref()
		_, isNamed := named[ref.GroupKind]
		return isNamed && (w.target.Name == "" || ref.Name == w.target.Name) && w.takes(ref.Kind, ref.Namespace)
	})
}

func (w *why) takes(kind, namespace string) bool {
	return (w.target.Kind == "" || kind == w.target.Kind) && (w.namespace == "" || namespace == "" || namespace == w.namespace)
}

// explainNamed explains the class of a name or, if there is none, each of the objects that have it.
func (w *why) explainNamed(ctx context.Context, input sim.Input, objects []*manifest.Object) (*report.Report, error) {
	class, _ := sim.ParseTarget()
	kinds := lo.Map(objects, func(object *manifest.Object, _ int) string { return object.GetKind() })
	if slices.Contains(kinds, class.Kind) {
		kinds = []string{class.Kind}
	}
	if len(kinds) == 0 {
		return w.explainUnlisted(ctx, input)
	}
	var all *report.Report
	for _, kind := range kinds {
		rep, err := sim.Why(ctx, input, sim.Target{Kind: kind, Name: w.target.Name})
		if err != nil {
			return nil, err
		}
		if all != nil {
			rep.Results = lo.UniqBy(slices.Concat(all.Results, rep.Results), report.Result.Ref)
			rep.Unchecked = lo.Uniq(slices.Concat(all.Unchecked, rep.Unchecked))
		}
		all = rep
	}
	return all, nil
}

// explainUnlisted is for a name that no object has. It may still be that of a NodeClaim's node.
func (w *why) explainUnlisted(ctx context.Context, input sim.Input) (*report.Report, error) {
	if rep, err := sim.Why(ctx, input, sim.Target{Kind: "Node", Name: w.target.Name}); err == nil || ctx.Err() != nil {
		return rep, err
	}
	words := []string{fmt.Sprintf("no object that was read is named %q", w.target.Name)}
	if w.namespace != "" {
		words = append(words, "this looked in the namespace "+w.namespace+", and -A looks in all")
	}
	if nearest := inventory.NearestName(w.target.Name, slices.Concat(input.Manifests, input.State)); nearest != "" {
		words = append(words, fmt.Sprintf("did you mean %q?", nearest))
	}
	return nil, errors.New(strings.Join(words, "; "))
}

func (w *why) survey(ctx context.Context, input sim.Input) (*report.Report, error) {
	rep, err := sim.Survey(ctx, input)
	if err != nil {
		return nil, err
	}
	rep.Results = slices.DeleteFunc(rep.Results, func(result report.Result) bool { return !w.takes(result.Kind, result.Namespace) })
	rep.Changes = slices.DeleteFunc(rep.Changes, func(change report.Change) bool { return !w.takes(change.Kind, change.Namespace) })
	if w.namespace != "" {
		rep.Unchecked = append(rep.Unchecked, report.Unchecked{What: "other namespaces", Why: "this looked in " + w.namespace + ", and -A looks in all"})
	}
	return rep, nil
}
