package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/printer"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/sources"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
)

// reporting is the end of every command that gives a report: print it, and turn it into an exit code.
type reporting struct {
	options printer.Options
	policy  report.Policy
}

func newReporting(command *cobra.Command, view printer.View) *reporting {
	r := &reporting{options: printer.Options{View: view, Format: printer.Text}, policy: report.DefaultPolicy()}
	flags := command.Flags()
	flags.VarP(&r.options.Format, "output", "o", "Output format: "+printer.FormatNames())
	flags.Var(&r.policy.FailOn, "fail-on", "What makes the exit code other than 0, out of warning, error, not-ready, rejected and unknown")
	flags.BoolVarP(&r.options.Verbose, "verbose", "v", false, "Show everything: what passes, what stays, and long lists in full")
	addColor(command, &r.options.Color)
	cobra.CheckErr(command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(printer.Formats(), cobra.ShellCompDirectiveNoFileComp)))
	return r
}

func (r *reporting) addMaxReplaced(command *cobra.Command, usage string) {
	limit := command.Flags().Int("max-replaced", 0, usage+" (default: no limit)")
	command.PreRunE = func(*cobra.Command, []string) error {
		if *limit < 0 {
			return errors.New("--max-replaced cannot be negative")
		} else if command.Flags().Changed("max-replaced") {
			r.policy.MaxReplaced, r.options.MaxReplaced = limit, limit
		}
		return nil
	}
}

// question is what a command loads, and the one call that answers it.
type question struct {
	doing string
	need  sources.Need
	scope lookup.Scope
	ask   func(context.Context, sim.Input) (*report.Report, error)
}

func (r *reporting) answer(ctx context.Context, out io.Writer, from *sources.Loader, q question) error {
	done := from.Working(q.doing)
	defer done()
	input, err := from.Load(ctx, q.need, q.scope)
	if err != nil {
		return err
	}
	input.Prune = q.scope.Prune
	rep, err := q.ask(ctx, input)
	done()
	if err != nil {
		return err
	}
	return r.finish(out, rep)
}

func (r *reporting) finish(out io.Writer, rep *report.Report) error {
	r.options.FailOn = r.policy.FailOn
	if err := printer.Report(out, rep, r.options); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return r.policy.Check(rep)
}

// noArguments explains the usual slip: a file without -f, or a shell pattern after one.
func noArguments(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q; put -f before each file, or give -f a folder", args[0])
	}
	return nil
}

// addDataFormat gives -o to a command whose output is no report.
func addDataFormat(command *cobra.Command) *printer.DataFormat {
	format := &printer.DataFormat{Format: printer.Text}
	command.Flags().VarP(format, "output", "o", "Output format: text, json or yaml")
	return format
}

func addColor(command *cobra.Command, color *printer.Color) {
	*color = printer.Auto
	command.Flags().Var(color, "color", "When to use colour: auto, always or never")
	choices := []string{string(printer.Auto), string(printer.Always), string(printer.Never)}
	cobra.CheckErr(command.RegisterFlagCompletionFunc("color", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}
