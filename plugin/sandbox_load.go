package plugin

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/printer"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/sandboxing"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/sources"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox"
)

// seedFlags are those of the shared flags that name something to load.
var seedFlags = []string{"account", "state", "snapshot", "demo", "recursive", "namespace", "region"}

func (o *sandboxOptions) newLoadCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "load",
		Short: "Seed the emulator and the cluster from files or the demo",
		Long: `Seed the emulator with an account, and the cluster with a state.

What they cannot hold stays in an overlay, which every preview with --sandbox sees.
A load adds to earlier ones, and sets what is there already back to the files' word.
Manifests are applied by simulate --sandbox -f.`,
		Example: `  kubectl nodeclass sandbox load --demo

  # A copy of production
  kubectl nodeclass snapshot prod.json
  kubectl nodeclass sandbox load --snapshot prod.json`,
	}
	shared := &cobra.Command{}
	from := sources.AddFlags(shared, o.IOStreams)
	for _, name := range seedFlags {
		command.Flags().AddFlag(shared.Flags().Lookup(name))
	}
	command.Flags().Lookup("demo").Usage = "The built-in example's account and state"
	command.Flags().Lookup("recursive").Usage = "Read the subfolders of --state too"
	command.Flags().Lookup("region").Usage = "The region of account files that give none"
	format := addDataFormat(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		input, err := from.Seed(command.Context())
		if err != nil {
			return err
		}
		box, err := sandbox.Open(o.name)
		if err != nil {
			return err
		}
		loaded, err := box.Load(command.Context(), input)
		if err != nil {
			return err
		}
		if loaded.RegionChanged {
			fmt.Fprintf(o.ErrOut, "The sandbox's region is now %s. Shells that use it need: eval \"$(%s)\"\n", loaded.Region, o.spell("sandbox env"))
		}
		if format.Format != printer.Text {
			return printer.Data(o.Out, loaded, format.Format)
		}
		return sandboxing.Loaded(o.Out, loaded)
	}
	return command
}
