package plugin

import (
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/printer"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/sources"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
)

func newWhyCommand(streams genericiooptions.IOStreams) *cobra.Command {
	command := &cobra.Command{
		Use:     "why KIND/NAME",
		GroupID: previewGroup,
		Short:   "Say why an object is not ready, or a node is drifted, and what fixes it",
		Long: `Say why an object is not ready, from the failing condition down to its cause and
the fix. For a healthy object, say why each subnet, group and image was chosen.
For a NodeClaim or a node, say why it is drifted. KIND defaults to ec2nodeclass.

The object is read from the kubeconfig's cluster, unless -f, --state, --snapshot
or --demo stands in for it.`,
		Example: `  # Why is this class not ready?
  kubectl nodeclass why ec2nodeclass/search --demo

  # Why does this node get replaced?
  kubectl nodeclass why nodeclaim/general-k2x7d --account aws-exports/`,
	}
	from := sources.AddFlags(command, streams)
	command.ValidArgsFunction = completeObjects(from, sources.Objects, oneObject)
	reporting := newReporting(command, printer.Why)
	command.RunE = func(command *cobra.Command, args []string) error {
		target, err := sim.ParseTarget(args...)
		if err != nil {
			return err
		}
		done := from.Working("Simulating")
		defer done()
		input, err := from.LoadFor(command.Context(), sources.Objects, sim.Scope{Target: &target})
		if err != nil {
			return err
		}
		rep, err := sim.Why(command.Context(), input, target)
		if done(); err != nil {
			return err
		}
		return reporting.finish(streams.Out, rep)
	}
	return command
}
