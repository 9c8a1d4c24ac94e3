package plugin

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/cluster"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/outcome"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/printer"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/sources"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

func newPlanCommand(streams genericiooptions.IOStreams) *cobra.Command {
	command := &cobra.Command{
		Use:     "plan [-f PATH]",
		GroupID: previewGroup,
		Short:   "Say what changes against what runs today, and which nodes get replaced",
		Long: `Say what changes against what runs today, which nodes get replaced, and which
line causes it. With no manifests, say what has changed in AWS alone.

What runs today is read from the kubeconfig's cluster, unless --state, --snapshot
or --demo stands in for it. Nothing is written.

Exit codes: 0 all is well, 1 the command could not run, 2 something fails or more
than --max-replaced nodes go, 3 facts are missing, 4 with --exit-code: something changes.`,
		Example: `  # A built-in example
  kubectl nodeclass plan --demo

  # An edit, against the cluster's objects and the account's facts
  kubectl nodeclass plan -f nodeclass.yaml --context prod --account aws-exports/

  # A pull request with no cluster: would this edit replace nodes?
  git show main:nodeclass.yaml > old.yaml
  kubectl nodeclass plan -f nodeclass.yaml --state old.yaml -o markdown

  # What would an upgrade do?
  kubectl nodeclass plan --account aws-exports/ --kubernetes-version 1.35`,
		Args: noArguments,
	}
	from := sources.AddFlags(command, streams)
	reporting := newReporting(command, printer.Plan)
	flags := command.Flags()
	prune := flags.Bool("prune", false, "Show the deletion of stored objects that no manifest has")
	reporting.addMaxReplaced(command, "Exit with 2 if more nodes than this get replaced")
	flags.BoolVar(&reporting.policy.OnChange, "exit-code", false, "Exit with 4 if anything changes")
	command.RunE = func(command *cobra.Command, _ []string) error {
		done := from.Working("Planning")
		defer done()
		input, err := from.LoadFor(command.Context(), sources.State, sim.Scope{Plan: true})
		if err != nil {
			return err
		}
		input.Prune = *prune
		rep, err := sim.Plan(command.Context(), input)
		if done(); err != nil {
			return err
		}
		uncounted := cluster.NoteUnreadNodes(input, rep) || reporting.policy.MaxReplaced != nil && noteUncountedNodes(input, rep)
		uncounted = uncounted && reporting.policy.FailOn.Verdict(report.Unknown)
		if err = reporting.finish(streams.Out, rep); uncounted && (err == nil || errors.Is(err, outcome.Changed)) {
			return outcome.Undecided
		}
		return err
	}
	return command
}

// noteUncountedNodes adds to a plan that --max-replaced cannot be held, if an edit replaces nodes and the state says nothing of any.
// It reports whether that is so.
func noteUncountedNodes(input sim.Input, plan *report.Report) bool {
	inventory := sim.NewInventory(input)
	known := slices.ContainsFunc(sim.NodeKinds(), func(kind sim.Kind) bool {
		return input.Listed[kind.GroupKind] || len(inventory.Objects(kind)) > 0
	})
	replaces := slices.ContainsFunc(plan.Changes, func(change report.Change) bool {
		return slices.ContainsFunc(change.Fields, func(field report.Field) bool { return field.Replaces })
	})
	if known || !replaces {
		return false
	}
	plan.Unchecked = append(plan.Unchecked, report.Unchecked{What: "--max-replaced", Why: "nodes get replaced, and the state has no NodeClaims or Machines to count"})
	return true
}
