package printer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// problem is one thing to tell in a format that gets published: Markdown, SARIF or JUnit. It holds no user data.
type problem struct {
	rule         string
	severity     report.Severity
	field        string
	source       report.Place
	message, fix string
	// verdict is set for a problem that is the verdict itself, and no finding.
	verdict report.Verdict
}

// expectedPreviews are the skipped objects that a reader would take to be checked: the node classes of EKS Auto Mode.
func expectedPreviews(rep *report.Report) (expected, others []report.Skipped) {
	return lo.FilterReject(rep.Skipped, func(skipped report.Skipped, _ int) bool { return skipped.Kind == "NodeClass" })
}

func problemsOf(result report.Result) []problem {
	result = publishedResult(result)
	var problems []problem
	for _, r := range result.Rejections {
		problems = append(problems, problem{rule: report.RejectedRule.ID, severity: report.Error, field: r.Field, source: r.Source,
			message: r.Message, verdict: report.Rejected})
	}
	for _, f := range result.Findings {
		problems = append(problems, problem{rule: f.Rule, severity: f.Severity, field: f.Field, source: f.Source,
			message: f.Message, fix: f.Fix})
	}
	verdict := problem{source: result.Source, verdict: result.Verdict}
	var causes []string
	switch {
	case result.Verdict == report.NotReady && result.Worst() != report.Error:
		verdict.rule, verdict.severity = report.NotReadyRule.ID, report.NotReadyRule.Severity
		for _, c := range slices.DeleteFunc(conditionsOf(result), isGood) {
			causes = append(causes, fmt.Sprintf("%s=%s (%s)", c.Type, c.Status, c.Reason))
		}
		verdict.message = strings.TrimSuffix("not ready: "+strings.Join(causes, ", "), ": ")
	case result.Verdict == report.Unknown:
		verdict.rule, verdict.severity = report.UnknownRule.ID, report.UnknownRule.Severity
		for _, entry := range particular(result.Unchecked) {
			causes = append(causes, entry.What+": "+entry.Why)
		}
		verdict.message = "not checked: " + strings.Join(causes, "; ")
	default:
		return problems
	}
	return append(problems, verdict)
}

// changeProblems point at each line that replaces nodes, or else at the object.
func changeProblems(change report.Change, source report.Place) []problem {
	var problems []problem
	change = publishedChange(change)
	for _, field := range change.Fields { // a kind that is not simulated has no result to give a source
		source = cmp.Or(source, field.Source)
	}
	message := strings.Join(consequences(change), " ")
	for _, field := range change.Fields {
		if field.Replaces {
			problems = append(problems, problem{rule: report.ReplacesRule.ID, severity: report.ReplacesRule.Severity, field: field.Path, source: field.Source, message: message})
		}
	}
	if summary := change.Summary(); len(problems) == 0 && (len(change.Replaced)+summary.Replaced > 0 || summary.Uncounted) {
		problems = append(problems, problem{rule: report.ReplacesRule.ID, severity: report.ReplacesRule.Severity, source: source, message: message})
	}
	for _, group := range groupByReason(change.Undecided) {
		problems = append(problems, problem{rule: report.UndecidedRule.ID, severity: report.UndecidedRule.Severity, source: source, verdict: report.Unknown,
			message: undecidedNodes(group) + ": " + group[0].Why})
	}
	return problems
}

func differenceProblem(d report.Difference) problem {
	return problem{rule: report.DiffersRule.ID, severity: report.DiffersRule.Severity, field: d.Path, source: d.Source, message: fmt.Sprintf(
		"stored %s, predicted %s. Likely cause: %s", spell(d.Stored, true), spell(d.Predicted, true), d.Cause)}
}

func (p problem) String() string {
	sentence := strings.TrimPrefix(p.field+": ", ": ") + p.message
	if !strings.HasSuffix(sentence, ".") && !strings.HasSuffix(sentence, "?") {
		sentence += "."
	}
	return withoutCredentials(strings.TrimSpace(sentence + " " + p.fix))
}

// objectProblems is all that a report says of one object.
type objectProblems struct {
	kind, ref string
	verdict   report.Verdict
	problems  []problem
}

// problemsByObject has an entry for each object with a result, a change or a difference.
func problemsByObject(rep *report.Report) []*objectProblems {
	var objects []*objectProblems
	byRef, sources := map[string]*objectProblems{}, map[string]report.Place{}
	entry := func(kind, ref string) *objectProblems {
		if byRef[ref] == nil {
			byRef[ref] = &objectProblems{kind: kind, ref: ref}
			objects = append(objects, byRef[ref])
		}
		return byRef[ref]
	}
	for _, result := range rep.Results {
		object := entry(result.Kind, result.Ref())
		object.verdict, object.problems, sources[object.ref] = result.Verdict, problemsOf(result), result.Source
	}
	for _, change := range rep.Changes {
		object := entry(change.Kind, change.Ref())
		object.problems = append(object.problems, changeProblems(change, sources[object.ref])...)
	}
	for _, difference := range rep.Differences {
		object := entry(difference.Kind, difference.Ref())
		object.problems = append(object.problems, differenceProblem(difference))
	}
	if rep.Verification != nil {
		for _, unverified := range rep.Verification.Unverified {
			object := entry(cmp.Or(unverified.Kind, unverified.Name), unverified.Name)
			if object.verdict != report.Unknown {
				object.problems = append(object.problems, problem{rule: report.UnknownRule.ID, severity: report.UnknownRule.Severity, verdict: report.Unknown, message: "not verified: " + unverified.Why})
			}
		}
	}
	for _, object := range objects {
		for i := range object.problems {
			object.problems[i].source.File = withoutCredentials(object.problems[i].source.File)
		}
	}
	return objects
}
