package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/edit"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/printer"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/sources"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

func newUICommand(streams genericiooptions.IOStreams) *cobra.Command {
	command := &cobra.Command{
		Use:     "ui [KIND[/NAME]]",
		GroupID: clusterGroup,
		Short:   "Browse, understand and edit in a terminal UI, with a live preview",
		Long: `Browse the objects, see why one is not ready, and edit it while a preview says
what the edit would do and which nodes it replaces. Press ? for the keys.

It follows the kubeconfig's cluster, unless --state, --snapshot or --demo stands in
for it. With -f it shows what the manifests would become, and follows the files.`,
		Example: `  kubectl nodeclass ui --demo

  # A cluster, with findings from AWS, and no way to save
  kubectl nodeclass ui --context prod --live --read-only

  # Beside your editor, as you work on the files
  kubectl nodeclass ui -f manifests/ --snapshot prod.snapshot`,
	}
	from := sources.AddFlags(command, streams)
	from.AddAllNamespaces(command)
	command.ValidArgsFunction = completeObjects(from, sources.State, oneObject)
	readOnly := command.Flags().Bool("read-only", false, "Turn saving off")
	var color printer.Color
	addColor(command, &color)
	command.RunE = func(command *cobra.Command, args []string) error {
		target, err := uiTarget(args)
		if err != nil {
			return err
		} else if !canDrawOn(streams.Out) {
			return errors.New("ui needs a terminal; for a pipe or a script, use get, describe, why or plan")
		}
		// A closed window must end the UI in good order too, so that an open edit is kept.
		ctx, stop := signal.NotifyContext(command.Context(), syscall.SIGHUP)
		defer stop()
		return runUI(ctx, streams, from, source.Options{Target: target, ReadOnly: *readOnly, Plain: !color.On(streams.Out)})
	}
	return command
}

func uiTarget(args []string) (sim.Target, error) {
	if len(args) == 0 {
		return sim.Target{}, nil
	}
	target, err := sim.ParseTarget(args...)
	if err == nil && !slices.ContainsFunc(inventory.TabKinds(), func(kind inventory.Kind) bool { return kind.Kind == target.Kind }) {
		err = fmt.Errorf("ui has no table of the kind %s; open what it belongs to, and follow the relations", target.Kind)
	}
	return target, err
}

func canDrawOn(out io.Writer) bool {
	return printers.IsTerminal(out) && os.Getenv("TERM") != "dumb"
}

func runUI(ctx context.Context, streams genericiooptions.IOStreams, from *sources.Loader, options source.Options) error {
	opened, options, err := openUISource(ctx, from, options)
	if err != nil {
		return err
	}
	unsaved, err := tui.Run(ctx, streams.Out, opened, options)
	if unsaved != nil {
		err = errors.Join(err, keepText(streams.ErrOut, unsaved))
	}
	return err
}

func keepText(out io.Writer, text []byte) error {
	draft, err := edit.NewDraft()
	if err == nil {
		err = os.WriteFile(draft.Path, text, 0o600)
	}
	if err != nil {
		return fmt.Errorf("keeping your text: %w\nit was:\n%s", err, text)
	}
	fmt.Fprintln(out, "Nothing was saved. Your text is kept in", report.Printable(draft.Path))
	return nil
}
