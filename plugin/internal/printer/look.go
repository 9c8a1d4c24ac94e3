package printer

import (
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// look carries a meaning in a mark and in words too, never in colour alone.
type look struct {
	mark, words string
	style       style
}

var (
	verdictLooks = map[report.Verdict]look{
		report.Ready:    {"✓", "ready", green},
		report.NotReady: {"✗", "not ready", red},
		report.Rejected: {"✗", "rejected", red},
		report.Unknown:  {"?", "unknown", yellow},
	}
	severityStyles = map[report.Severity]style{report.Error: red, report.Warning: yellow, report.Note: cyan}
	verbLooks      = map[report.Verb]look{
		report.Create: {"+", "create", green},
		report.Update: {"~", "update", yellow},
		report.Delete: {"-", "delete", red},
		report.Skip:   {"=", "skip", faint},
		report.None:   {"=", "no change", faint},
	}
)

// lookOf tempers the verdict with the findings: a green mark on something that will not work would mislead.
func lookOf(result report.Result) look {
	switch {
	case result.Verdict != report.Ready || healthy(result):
		return verdictLooks[result.Verdict]
	case hasError(result):
		return look{"✗", "ready, but will not work", red}
	case slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Condition == driftedCondition }):
		return look{"!", "drifted", yellow}
	default:
		return look{"!", "ready, with warnings", yellow}
	}
}

func hasError(result report.Result) bool {
	return slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Severity == report.Error })
}

func healthy(result report.Result) bool {
	return result.Verdict == report.Ready && !slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Severity != report.Note })
}
