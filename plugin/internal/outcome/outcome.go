// Package outcome turns a report into an exit code.
package outcome

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Exit is an exit code whose cause has been printed already.
type Exit int

// The exit codes. Of those that apply, the lowest wins.
const (
	Passed      Exit = 0
	CouldNotRun Exit = 1
	Failed      Exit = 2
	Undecided   Exit = 3
	Changed     Exit = 4
)

func (e Exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// FailOn is the value of --fail-on: the severities and verdicts that count.
type FailOn []string

var countable = []string{string(report.Warning), string(report.Error), string(report.NotReady), string(report.Rejected), string(report.Unknown)}

func (f *FailOn) String() string { return strings.Join(*f, ",") }

// Type names the value in help.
func (*FailOn) Type() string { return "list" }

// Set reads a comma-separated list. An empty one lets everything pass.
func (f *FailOn) Set(list string) error {
	*f = strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
	for _, word := range *f {
		if !slices.Contains(countable, word) {
			return fmt.Errorf("%q is not one of %s", word, strings.Join(countable, ", "))
		}
	}
	return nil
}

// Severity reports whether a finding of this severity counts. Counting warnings takes in errors.
func (f FailOn) Severity(severity report.Severity) bool {
	return slices.Contains(f, string(severity)) || severity == report.Error && slices.Contains(f, string(report.Warning))
}

// Verdict reports whether this verdict counts.
func (f FailOn) Verdict(verdict report.Verdict) bool {
	return slices.Contains(f, string(verdict))
}

// Policy says what makes a report fail.
type Policy struct {
	FailOn FailOn
	// MaxReplaced is nil for no limit.
	MaxReplaced *int
	// OnChange asks for Changed when a plan does anything.
	OnChange bool
}

// DefaultPolicy counts everything but warnings.
func DefaultPolicy() Policy {
	return Policy{FailOn: slices.Clone(countable[1:])}
}

// Check returns the Exit that a report deserves, or nil.
func (p Policy) Check(rep *report.Report) error {
	var failed, undecided, changed bool
	for _, result := range rep.Results {
		counts := p.FailOn.Verdict(result.Verdict)
		undecided = undecided || counts && result.Verdict == report.Unknown
		failed = failed || counts && result.Verdict != report.Unknown ||
			slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return p.FailOn.Severity(f.Severity) })
	}
	if rep.Summary != nil {
		nodes := p.CheckNodes(*rep.Summary)
		failed, undecided = failed || nodes == Failed, undecided || nodes == Undecided
		changed = rep.Summary.Replaced > 0 || slices.ContainsFunc(rep.Changes, func(change report.Change) bool { return change.Action != report.None })
	}
	if rep.Verification != nil {
		failed = failed || len(rep.Differences) > 0
		undecided = undecided || len(rep.Verification.Unverified) > 0 && p.FailOn.Verdict(report.Unknown)
	}
	switch {
	case failed:
		return Failed
	case undecided:
		return Undecided
	case p.OnChange && changed:
		return Changed
	default:
		return nil
	}
}

// CheckNodes returns the Exit that a plan deserves for its nodes, or Passed. A limit is held only by a summary that is complete.
func (p Policy) CheckNodes(summary report.Summary) Exit {
	limited := p.MaxReplaced != nil
	switch {
	case limited && summary.Replaced > *p.MaxReplaced:
		return Failed
	case limited && !summary.Complete, summary.Unknown && p.FailOn.Verdict(report.Unknown):
		return Undecided
	default:
		return Passed
	}
}
