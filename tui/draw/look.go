package draw

import (
	"slices"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Look is how a state is shown. The mark and the words carry the meaning, and the colour only repeats it.
type Look struct {
	Style       Style
	Mark, Words string
}

// Marked returns the mark and a space, to stand before a name.
func (l Look) Marked() Span {
	return l.Style.Of(l.Mark + " ")
}

// Label returns the mark and the words.
func (l Look) Label() Span {
	return l.Style.Of(l.Mark + " " + l.Words)
}

// LookOf tempers a verdict with the worst finding beside it: a green mark on something that will not work would mislead.
func LookOf(verdict report.Verdict, worst report.Severity) Look {
	switch {
	case verdict == report.NotReady:
		return Look{Red, "✗", "not ready"}
	case verdict == report.Rejected:
		return Look{Red, "✗", "rejected"}
	case verdict == report.Unknown:
		return Look{Yellow, "?", "unknown"}
	case verdict != report.Ready:
		return Look{Faint, "·", ""}
	case worst == report.Error:
		return Look{Red, "✗", "ready, but will not work"}
	case worst == report.Warning:
		return Look{Yellow, "!", "ready, with warnings"}
	default:
		return Look{Green, "✓", "ready"}
	}
}

// LookOfResult is LookOf for a result, with the words for what is only drifted, or only admitted.
func LookOfResult(result report.Result) Look {
	look := LookOf(result.Verdict, result.Worst())
	drifted := slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Condition == "Drifted" })
	switch {
	case drifted && result.Verdict == report.Ready && result.Worst() == report.Warning:
		look.Words = "drifted"
	case result.OnlyAdmitted:
		look.Words = "admitted" + strings.TrimPrefix(look.Words, "ready")
	}
	return look
}

// The looks of severities and verbs.
var (
	SeverityLooks = map[report.Severity]Look{
		report.Error:   {Red, "✗", "error"},
		report.Warning: {Yellow, "!", "warning"},
		report.Note:    {Cyan, "·", "note"},
	}
	VerbLooks = map[report.Verb]Look{
		report.Create: {Green, "+", "create"},
		report.Update: {Yellow, "~", "update"},
		report.Delete: {Red, "-", "delete"},
		report.Skip:   {Faint, "=", "skip"},
		report.None:   {Faint, "=", "no change"},
	}
)

// ConditionLook has the type as its words, with the status unless that is a True which is good.
func ConditionLook(c report.Condition) Look {
	words := c.Type + "=" + c.Status
	switch {
	case c.Good && c.Status == "True":
		return Look{Green, "✓", c.Type}
	case c.Good:
		return Look{Green, "✓", words}
	case c.Status == "Unknown":
		return Look{Yellow, "?", words}
	case c.Status == "True":
		return Look{Yellow, "!", words}
	default:
		return Look{Red, "✗", words}
	}
}

// Branches returns what leads to an entry of a tree, and what stands before the lines below it.
func Branches(last bool) (own, below string) {
	if last {
		return "└─ ", "   "
	}
	return "├─ ", "│  "
}

// ConditionBranch is Branches for one of some conditions. They form a tree only if Ready is the first.
func ConditionBranch(conditions []report.Condition, i int) (own, below string) {
	if i == 0 || !conditions[0].IsRoot() {
		return "", ""
	}
	return Branches(i == len(conditions)-1)
}
