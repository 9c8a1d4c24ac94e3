package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// EditsUnder returns the paths at or below parent that an admitted manifest changes. Only a plan, and why for a node, compare specs.
func (o *Object) EditsUnder(parent string) []string {
	if !o.Edited() {
		return nil
	}
	var paths []string
	for _, field := range o.Change.Fields {
		if fieldpath.Within(field.Path, parent) {
			paths = append(paths, field.Path)
		}
	}
	return slices.Compact(paths)
}

// Changes reports whether a plan creates, updates or deletes the object, or may.
func (o *Object) Changes() bool {
	return !o.Rejected() && (o.Change.Action != report.None || len(o.MayLose) > 0)
}

// Notef adds a sentence to the object's entry in a plan.
func (o *Object) Notef(format string, args ...any) {
	o.Change.Notes = append(o.Change.Notes, fmt.Sprintf(format, args...))
}

// LeaveUndecided says, in the object's entry in a plan, why it is not known whether a node gets replaced.
func (o *Object) LeaveUndecided(node, why string) {
	o.Change.Undecided = append(o.Change.Undecided, report.Undecided{Name: node, Why: why})
}

// LeaveAnyUndecided is LeaveUndecided for nodes that the state does not hold.
func (o *Object) LeaveAnyUndecided(why string) {
	o.Change.Undecided = append(o.Change.Undecided, report.Undecided{Name: "any node of " + o.Name, Why: why, Uncounted: true})
}

// MarkUncompared says that an object with no stored copy is not known to be new.
func (o *Object) MarkUncompared() {
	o.Change.Action, o.Change.Uncompared = report.Update, true
}

// proof is what engines have shown of an object's change. Whatever it leaves out, the frame leaves undecided.
type proof struct {
	judged, harmless []string
	labels           bool
	existence        bool
}

// Vouch says that the object's entry has all that the edits at or below these paths do to nodes.
func (o *Object) Vouch(paths ...string) {
	o.proof.judged = append(o.proof.judged, paths...)
}

// VouchHarmless says that no value at or below these paths, and no removal of one, replaces a node.
// A path may leave out the indexes of lists.
func (o *Object) VouchHarmless(paths ...string) {
	o.proof.harmless = append(o.proof.harmless, paths...)
}

// VouchForLabels is VouchHarmless for the labels and annotations outside the controllers' own domains.
func (o *Object) VouchForLabels() {
	o.proof.labels = true
}

// VouchForExistence says that the object's entry has all that its creation, or its deletion, does to nodes.
func (o *Object) VouchForExistence() {
	o.proof.existence = true
}

// ExistenceVouched reports whether VouchForExistence was called.
func (o *Object) ExistenceVouched() bool {
	return o.proof.existence
}

// Vouched reports whether an engine has shown what the edit of a path does to nodes.
func (o *Object) Vouched(path string) bool {
	return o.Harmless(path) || fieldpath.WithinAny(path, o.proof.judged)
}

// Harmless reports whether nothing that happens to a path replaces a node.
func (o *Object) Harmless(path string) bool {
	steps := slices.DeleteFunc(fieldpath.Split(path), func(step fieldpath.Step) bool { return step.IsIndex })
	if steps[0].Key == "metadata" && o.harmlessKey(steps[len(steps)-1].Key) {
		return true
	}
	return fieldpath.WithinAny(fieldpath.Join(steps), o.proof.harmless)
}

// packagingDomains hold the labels that charts stamp on everything, and that no controller of nodes reads.
var packagingDomains = []string{"app.kubernetes.io", "helm.sh"}

func (o *Object) harmlessKey(key string) bool {
	domain, _, _ := strings.Cut(key, "/")
	ofControllers := GroupBearsOnNodes(domain) || strings.HasSuffix(domain, ".x-k8s.io")
	return slices.Contains(packagingDomains, domain) || o.proof.labels && !ofControllers
}

// Reach is the nodes that an object can bear on.
type Reach struct {
	Nodes []string
	// Whole means that it was shown that there are no others.
	Whole bool
}
