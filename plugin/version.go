package plugin

import (
	"fmt"
	"maps"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/printer"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
)

type versions struct {
	Version string            `json:"version"`
	Engines map[string]string `json:"engines"`
}

func newVersionCommand(streams genericiooptions.IOStreams) *cobra.Command {
	command := &cobra.Command{
		Use:     "version",
		Short:   "Print the versions of the plugin and of the controllers that it links",
		Example: `  kubectl nodeclass version -o json`,
		Args:    cobra.NoArgs,
	}
	format := addDataFormat(command)
	command.RunE = func(*cobra.Command, []string) error {
		all := versions{Version: pluginVersion(), Engines: sim.Engines()}
		if format.Format != printer.Text {
			return printer.Data(streams.Out, all, format.Format)
		}
		text := "kubectl nodeclass " + all.Version + "\n"
		for _, name := range slices.Sorted(maps.Keys(all.Engines)) {
			text += fmt.Sprintf("  %s %s\n", name, all.Engines[name])
		}
		_, err := fmt.Fprint(streams.Out, text)
		return err
	}
	return command
}

// pluginVersion comes from the build, since go install takes no linker flags.
func pluginVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
