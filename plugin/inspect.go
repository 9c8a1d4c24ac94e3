package plugin

import (
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
)

// addClusterCommands comes after all other commands, since it gives them their completions.
func addClusterCommands(_ *cobra.Command, _ genericiooptions.IOStreams) {}
