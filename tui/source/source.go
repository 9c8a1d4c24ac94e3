// Package source declares what the UI needs from outside.
package source

import (
	"context"
	"errors"
	"os/exec"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

// Source is a cluster, or files that stand in for one.
type Source interface {
	// Watch calls send with the facts, and again whenever they change, until the context ends.
	// The facts cover at least the namespace, where "" is all of them. A kind with no objects and no Gap shows as having none.
	// The UI starts a new watch to read again, perhaps before the last has returned.
	Watch(ctx context.Context, namespace string, send func(Facts))
	// Namespaces returns those to offer besides the ones that the facts show. It may return none.
	Namespaces(ctx context.Context) []string
	// WantPods asks that the facts take in all Nodes and Pods from now on, which a cluster's do not at first.
	WantPods()
	// Contexts returns those of the kubeconfig, or none if the source is no cluster.
	Contexts() []string
	// InContext returns the source for one of them, and how the UI starts on it.
	InContext(ctx context.Context, name string) (Source, Options, error)
	// Edit starts an edit of one of the input's manifests or stored objects.
	Edit(ctx context.Context, input sim.Input, object *manifest.Object) (Session, error)
	// Changes words the changes of a plan for a width.
	Changes(plan *report.Report, width int) []draw.Line
}

// Options say how the UI starts.
type Options struct {
	// Origin names the source and its context, for the header.
	Origin string
	// Namespace is "" for all.
	Namespace string
	// Target is the kind to show first and, if it has a name, the object to select.
	Target sim.Target
	// Preview starts with what the manifests would become, instead of what is stored.
	Preview bool
	// ReadOnly turns saving off.
	ReadOnly bool
	// Plain turns colours off.
	Plain bool
}

// Facts are all that is known at one time.
type Facts struct {
	Input sim.Input
	// Gaps say why a kind's objects are missing, or out of date.
	Gaps map[schema.GroupKind]Gap
	// Awaited names what a simulation still has to wait for, or is "".
	Awaited string
	// Trouble says why the facts are out of date, or is "".
	Trouble string
	// Warnings say what else was left open.
	Warnings []string
}

// Gap is why a kind could not be read. The zero value is no gap.
type Gap struct {
	Cause   Cause
	Message string
}

// Cause is the sort of a Gap.
type Cause int

// The causes.
const (
	Loading Cause = iota + 1
	Forbidden
	NotInstalled
	Unreachable
)

// ErrConflict means that somebody else wrote between a plan and its save, so that it has to be planned again.
var ErrConflict = errors.New("it changed after it was planned")

// Session is one edit.
type Session interface {
	// Name is what is being edited, and the file name in the sources of a report.
	Name() string
	// Text is what the edit starts from.
	Text() []byte
	// Destination names where a save goes, or is "" for a what-if.
	Destination() string
	// Preview plans a text against an input. It does no I/O, and its plan has no Save.
	Preview(ctx context.Context, input sim.Input, text []byte) (Plan, error)
	// Plan is like Preview, but reads a cluster again and has it try the text. Its plan has a Save.
	Plan(ctx context.Context, input sim.Input, text []byte) (Plan, error)
	// Editor returns the command that opens a text in the user's editor, and what fetches the text afterwards.
	Editor(ctx context.Context, text []byte) (*exec.Cmd, func() ([]byte, error), error)
}

// Plan is what saving a text would do.
type Plan struct {
	// Report is nil if the text could not be read, or changes nothing.
	Report *report.Report
	// Unchanged means that there is nothing to save.
	Unchanged bool
	// Problems keep the text from being saved. Warnings do not.
	Problems []*report.Fault
	Warnings []string
	// Overwrites means that saving puts a value over one that somebody else has just written.
	Overwrites bool
	// Save writes what was planned, or returns ErrConflict.
	Save func(ctx context.Context) error
}
