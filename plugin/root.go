// Package plugin is the command line of kubectl nodeclass.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/klog/v2"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	previewGroup = "preview"
	clusterGroup = "cluster"
)

// Libraries log through klog, and nothing of theirs is meant for our user.
var silenceLibraries = sync.OnceFunc(func() { klog.SetLogger(logr.Discard()) })

// Run carries out one command line, and returns its exit code.
func Run(ctx context.Context, args []string, streams genericiooptions.IOStreams) (code int) {
	silenceLibraries()
	defer func() {
		// Left alone, a panic would exit with 2, which means "not ready".
		if crash := recover(); crash != nil {
			code = fail(streams, fmt.Errorf("internal error, please report it: %v", crash))
		}
	}()
	root := newRootCommand(streams)
	root.SetArgs(append([]string{}, args...))
	err := root.ExecuteContext(ctx)
	if exit, ok := errors.AsType[report.Exit](err); ok {
		return int(exit)
	}
	if err != nil {
		return fail(streams, err)
	}
	return 0
}

func fail(streams genericiooptions.IOStreams, err error) int {
	message := err.Error()
	if errors.Is(err, context.Canceled) {
		message = strings.ReplaceAll(message, context.Canceled.Error(), "interrupted")
	}
	prefix := "error: "
	for line := range strings.Lines(message) {
		fmt.Fprintln(streams.ErrOut, strings.TrimRight(prefix+report.Printable(strings.TrimSpace(line)), " "))
		prefix = "  "
	}
	return int(report.ExitCouldNotRun)
}

func newRootCommand(streams genericiooptions.IOStreams) *cobra.Command {
	root := &cobra.Command{
		Use:         "kubectl-nodeclass",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl nodeclass"},
		Short:       "Preview Karpenter and Cluster API manifests before you apply them",
		Long: `Preview Karpenter and Cluster API manifests before you apply them.

It runs the controllers' own code over a copy of your AWS account and cluster,
and says what would be ready, what would fail and which nodes would be replaced.
It never writes to AWS.`,
		Example: `  # See it work on a built-in example
  kubectl nodeclass simulate --demo

  # Check your own manifests against output saved from the AWS CLI
  kubectl nodeclass simulate -f nodeclass.yaml --account aws-exports/`,
		Version:       pluginVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.ErrOut)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	root.AddGroup(&cobra.Group{ID: previewGroup, Title: "Preview:"}, &cobra.Group{ID: clusterGroup, Title: "Inspect and edit:"})
	root.AddCommand(
		newSimulateCommand(streams),
		newPlanCommand(streams),
		newWhyCommand(streams),
		newRenderCommand(streams),
		newSnapshotCommand(streams),
		newVerifyCommand(streams),
		newGetCommand(streams),
		newDescribeCommand(streams),
		newEditCommand(streams),
		newUICommand(streams),
		newSandboxCommand(streams),
		newRulesCommand(streams),
		newVersionCommand(streams),
	)
	addCompletionCommand(root)
	addHints(root)
	groupFlags(root)
	root.SetVersionTemplate("kubectl nodeclass {{.Version}}\n")
	root.Flags().Bool("version", false, "Print the plugin's version")
	return root
}
