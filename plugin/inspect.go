package plugin

import (
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
)

// addClusterCommands adds what one would otherwise do with kubectl itself.
func addClusterCommands(root *cobra.Command, streams genericiooptions.IOStreams) {
	root.AddCommand(newGetCommand(streams), newDescribeCommand(streams), newEditCommand(streams), newUICommand(streams))
	addCompletionCommand(root)
}
