package plugin

import (
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/printer"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
)

func newRulesCommand(streams genericiooptions.IOStreams) *cobra.Command {
	command := &cobra.Command{
		Use:   "rules [ID]",
		Short: "List the rules behind the findings, or explain one",
		Example: `  kubectl nodeclass rules
  kubectl nodeclass rules no-way-out`,
		Args: cobra.MaximumNArgs(1),
	}
	for _, rule := range sim.Rules() {
		command.ValidArgs = append(command.ValidArgs, cobra.CompletionWithDesc(rule.ID, rule.Summary))
	}
	format := addDataFormat(command)
	var color printer.Color
	addColor(command, &color)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			if format.Format != printer.Text {
				return printer.Data(streams.Out, sim.Rules(), format.Format)
			}
			return printer.Rules(streams.Out, sim.Rules(), color)
		}
		rule, err := sim.Rule(args[0])
		if err != nil {
			return err
		}
		if format.Format != printer.Text {
			return printer.Data(streams.Out, rule, format.Format)
		}
		return printer.Rule(streams.Out, rule, color)
	}
	return command
}
