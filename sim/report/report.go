// Package report holds what a simulation found, and what describes a stored object.
// The JSON form of a Report is what -o json prints.
package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Format is the version of the JSON form. Within one version, keys are only ever added.
const Format = 1

// Report is the answer to one simulate, plan, why, survey or verify.
type Report struct {
	Format int `json:"format"`
	// Engines are the versions of the upstream code that is linked.
	Engines map[string]string `json:"engines"`
	// CapturedAt is the time of the snapshot in RFC 3339, or "" if none was used.
	CapturedAt string `json:"capturedAt"`
	// Age is how old that snapshot is at the simulation's clock.
	Age     time.Duration `json:"-"`
	Results []Result      `json:"results"`
	Skipped []Skipped     `json:"skipped"`
	// Unchecked holds what concerns the whole run, such as a controller of another version.
	Unchecked []Unchecked `json:"unchecked"`
	// Admitted counts the manifests that pass admission and have no result, since their controller is not simulated.
	Admitted int `json:"-"`
	// Silence has been applied to the findings already.
	Silence Silence `json:"-"`
	// Changes and Summary are a plan's. A survey has no Summary, and Changes only for the objects whose nodes are drifted.
	Changes []Change `json:"changes,omitzero"`
	Summary *Summary `json:"summary,omitzero"`
	// Terraform lists the changes of the Terraform plans that were given.
	Terraform []ResourceChange `json:"terraform,omitzero"`
	// Differences and Verification are nil unless the report is that of verify.
	Differences  []Difference  `json:"differences,omitzero"`
	Verification *Verification `json:"verification,omitzero"`
}

// Verdict is what the real controller would say of an object, even where it is too trusting.
type Verdict string

// The verdicts. Unknown always means that facts are missing.
const (
	Ready    Verdict = "ready"
	NotReady Verdict = "not-ready"
	Rejected Verdict = "rejected"
	Unknown  Verdict = "unknown"
)

// Result is the preview of one object. Verdict and Object are the controller's word, Findings are ours,
// and Unchecked is what nobody here could know.
type Result struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
	// Source is empty for a generated object.
	Source     Place       `json:"source"`
	Verdict    Verdict     `json:"verdict"`
	Rejections []Rejection `json:"rejections"`
	// Object is the object after defaulting, with its predicted status.
	Object map[string]any `json:"object"`
	// Findings come worst first.
	Findings  []Finding   `json:"findings"`
	Unchecked []Unchecked `json:"unchecked"`
	// Selections say what each selector resolved to, and why.
	Selections []Selection `json:"selections,omitzero"`
	// Tables hold what reads best as rows and columns.
	Tables []Table `json:"tables,omitzero"`
	// Launch is the RunInstances request of a machine, in the AWS CLI's spelling.
	Launch map[string]any `json:"launch,omitzero"`
	// LaunchTemplates are a class's LaunchTemplateData in the AWS CLI's spelling, with UserData decoded.
	LaunchTemplates []map[string]any `json:"launchTemplates,omitzero"`
	// UserData is the cloud-init document of a bootstrap config.
	UserData *string  `json:"userData,omitzero"`
	Actions  []Action `json:"actions,omitzero"`
	// Private are the values of Object that often hold tokens. A message that gets published must not repeat them.
	Private []string `json:"-"`
	// OnlyAdmitted means that Verdict is Ready for want of any other: the object's controller is not simulated.
	OnlyAdmitted bool `json:"-"`
	// Gist says in a few words what becomes of an object that has no Selections to count.
	Gist string `json:"-"`
}

// Ref names the object for people: KIND/NAME, followed by " in NAMESPACE" if it has one.
func (r Result) Ref() string {
	return ref(r.Kind, r.Namespace, r.Name)
}

// Worst returns the severity of the worst finding, or "" if there is none.
func (r Result) Worst() Severity {
	for _, severity := range []Severity{Error, Warning, Note} {
		if slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == severity }) {
			return severity
		}
	}
	return ""
}

// Fails reports whether the object certainly does not work, whatever its controller says.
func (r Result) Fails() bool {
	return r.Verdict == NotReady || r.Verdict == Rejected || r.Worst() == Error
}

// Fine reports whether the object is ready, with notes at most.
func (r Result) Fine() bool {
	return r.Verdict == Ready && r.Worst() != Error && r.Worst() != Warning
}

// Problem gives the worst that is known of the object, in one clause. It is "" if the object is Fine.
func (r Result) Problem() string {
	switch {
	case len(r.Rejections) > 0:
		return r.Rejections[0].Message
	case r.Worst() == Error || r.Worst() == Warning:
		return r.Findings[0].Message
	case r.Verdict == NotReady:
		return "it is not ready"
	case r.Verdict != Unknown:
		return ""
	}
	for _, entry := range r.Unchecked {
		if !entry.Always {
			return "not checked: " + entry.What
		}
	}
	return "facts are missing"
}

func ref(kind, namespace, name string) string {
	if namespace == "" {
		return kind + "/" + name
	}
	return kind + "/" + name + " in " + namespace
}

// Rejection is one thing that the API server or a webhook would refuse.
type Rejection struct {
	Field   string `json:"field"`
	Message string `json:"message"`
	Source  Place  `json:"source"`
	// Private means that Field holds user data or the like, which Message may quote.
	Private bool `json:"-"`
}

// Severity ranks a finding. Error means that something certainly fails.
type Severity string

// The severities, worst first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Finding is something that will go wrong, or the cause of a condition that is not True.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Field    string   `json:"field"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix"`
	Source   Place    `json:"source"`
	// Edit is the one that most likely mends it, if that is known.
	Edit Edit `json:"edit,omitzero"`
	// Condition is the condition whose failure this explains, if any.
	Condition string `json:"condition,omitzero"`
	// Cause holds the addresses of the Terraform resources whose change brings this about. Message names them too.
	Cause string `json:"cause,omitzero"`
	// Nearest is what comes closest to a name or a term that matches nothing. Message ends in it too.
	Nearest string `json:"-"`
	// Private means that Field holds user data or the like, which Message may quote.
	Private bool `json:"-"`
}

// Edit gives a field a text for its value.
type Edit struct {
	Field string `json:"field"`
	Value string `json:"value"`
}

// EditTo is the zero Edit if the value is empty.
func EditTo(field, value string) Edit {
	if value == "" {
		return Edit{}
	}
	return Edit{field, value}
}

// String spells the edit as edit --set takes it.
func (e Edit) String() string {
	if strings.HasPrefix(e.Value, `"`) || strings.HasPrefix(e.Value, "'") || e.Value == "null" {
		return e.Field + "=" + strconv.Quote(e.Value)
	}
	return e.Field + "=" + e.Value
}

// Unchecked is something that could not be established.
type Unchecked struct {
	What string `json:"what"`
	Why  string `json:"why"`
	// Always marks what no input could settle, such as spare capacity.
	Always bool `json:"always,omitzero"`
	// Export is the command whose output would settle it, where a whole list of the account was not captured.
	Export string `json:"-"`
	// StoodIn means that the stored status took the place of what is missing.
	StoodIn bool `json:"-"`
	// OtherVersion marks the entry for a controller that runs another version than the linked one.
	OtherVersion bool `json:"-"`
}

// After puts some words before the reason.
func (u Unchecked) After(words string) Unchecked {
	u.Why = words + "; " + u.Why
	return u
}

// Or gives a reason to an entry that has none.
func (u Unchecked) Or(why string) Unchecked {
	u.Why = cmp.Or(u.Why, why)
	return u
}

// FewAddresses is the number of free addresses under which a subnet is almost full.
const FewAddresses = 16

// Selection is what a field of the spec resolved to.
type Selection struct {
	// What names the things selected, such as "subnets".
	What   string   `json:"what"`
	Field  string   `json:"field"`
	Chosen []Choice `json:"chosen"`
	// PassedOver matched too, and lost.
	PassedOver []Choice `json:"passedOver,omitzero"`
	// Noun counts the chosen, as in "2 subnets". It is "" where the field selects only one thing.
	Noun string `json:"-"`
}

// Choice is one thing that a selector matches, such as a subnet or a Cluster.
type Choice struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Detail string `json:"detail"`
	Why    string `json:"why"`
}

// Table is a titled grid of text.
type Table struct {
	Title  string     `json:"title"`
	Header []string   `json:"header,omitzero"`
	Rows   [][]string `json:"rows"`
}

// Verb is what a controller or an apply would do to something.
type Verb string

// The verbs. Actions use Skip for what stays, and changes use None.
const (
	Create Verb = "create"
	Update Verb = "update"
	Delete Verb = "delete"
	Skip   Verb = "skip"
	None   Verb = "none"
)

// Action is one step that the controller would take, in AWS or in a workload cluster.
type Action struct {
	Verb   Verb   `json:"verb"`
	Type   string `json:"type"`
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Skipped is an object that was read, but is of no kind that is simulated or needed. With no Kind it is a file that holds no object.
type Skipped struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Source Place  `json:"source"`
	Why    string `json:"why"`
}

// Ref names the object as KIND/NAME, or the file.
func (s Skipped) Ref() string {
	if s.Kind == "" {
		return s.Name
	}
	return ref(s.Kind, "", s.Name)
}

// Rule describes one kind of finding.
type Rule struct {
	ID string `json:"id"`
	// Severity is the worst that the rule gives.
	Severity Severity `json:"severity"`
	// Kinds are those that it is about. None means every kind.
	Kinds   []string `json:"kinds"`
	Summary string   `json:"summary"`
	// When says exactly when it fires, and when it stays silent.
	When string `json:"when"`
	Fix  string `json:"fix"`
}

// Document is something that render prints.
type Document struct {
	// Title tells it from the object's other documents.
	Title   string `json:"title"`
	Content string `json:"content"`
	// Notes are for the reader, and no part of the document: its size, or what stands in for a missing fact.
	Notes []string `json:"notes"`
}
