package report

import "slices"

const inSARIF = " It is SARIF's name for that, and no finding: silencing it drops the alert, and leaves the other formats and the exit code as they are."

// The rules under which SARIF tells what is no finding.
var (
	RejectedRule = &Rule{
		ID: "rejected", Severity: Error,
		Summary: "The API server or a webhook would refuse the object",
		When:    "The verdict is rejected." + inSARIF,
		Fix:     "Correct the field that the refusal names.",
	}
	NotReadyRule = &Rule{
		ID: "verdict-not-ready", Severity: Error,
		Summary: "The controller would not make the object ready",
		When:    "The verdict is not-ready, and no error says why." + inSARIF,
		Fix:     "Run why on the object.",
	}
	UnknownRule = &Rule{
		ID: "verdict-unknown", Severity: Warning,
		Summary: "Facts are missing to preview the object",
		When:    "The verdict is unknown, or verify could not compare the object." + inSARIF,
		Fix:     "Add the facts that the message names, or use --live or a snapshot.",
	}
	ReplacesRule = &Rule{
		ID: "replaces-nodes", Severity: Warning,
		Summary: "Nodes get replaced",
		When:    "A plan replaces or deletes nodes." + inSARIF,
		Fix:     "If that is not meant, undo the line. To fail on it, give --max-replaced.",
	}
	UndecidedRule = &Rule{
		ID: "replacement-undecided", Severity: Warning,
		Summary: "It cannot be said whether nodes get replaced",
		When:    "A plan leaves nodes undecided." + inSARIF,
		Fix:     "Add the facts that the message names, or use --live or a snapshot.",
	}
	DiffersRule = &Rule{
		ID: "status-differs", Severity: Error,
		Summary: "The stored status differs from the predicted one",
		When:    "verify finds a difference." + inSARIF,
		Fix:     "Read the likely cause. If the facts are fresh, do not trust the previews of that object.",
	}
	NotSimulatedRule = &Rule{
		ID: "not-simulated", Severity: Note,
		Summary: "The object is of a kind that cannot be previewed",
		When:    "A manifest is a NodeClass of EKS Auto Mode." + inSARIF,
		Fix:     "Check that object by other means.",
	}
)

// OutcomeRules lists them.
var OutcomeRules = []*Rule{RejectedRule, NotReadyRule, UnknownRule, ReplacesRule, UndecidedRule, DiffersRule, NotSimulatedRule}

// Silence is the rules that a user does not want to hear of.
type Silence struct {
	Everywhere []string
	// ByRef has those that objects' own annotations name.
	ByRef map[string][]string
}

// Covers reports whether a rule is silenced on an object.
func (s Silence) Covers(rule, ref string) bool {
	return slices.Contains(s.Everywhere, rule) || slices.Contains(s.ByRef[ref], rule)
}
