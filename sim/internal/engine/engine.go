// Package engine is the contract between the simulator's frame and the code that stands for one controller.
// The frame reads, merges and admits objects. An engine gives them a status, a verdict and findings.
package engine

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Engine stands for one controller. Any of its functions may be nil. They do no I/O, and return an error
// only for a fault of ours or of the command line: what goes wrong with an object belongs in its result.
type Engine struct {
	// Versions are those of the linked modules, by the name that the report gives them.
	Versions map[string]string
	// Kinds are those it simulates or reads. Engines that read the same kind list the same *Kind.
	Kinds []*Kind
	Rules []*report.Rule
	// FeatureGates are the names that it takes from --feature-gates.
	FeatureGates []string
	// Unserved refuses a kind that no engine knows, but that belongs to this one's API groups.
	Unserved func(gvk schema.GroupVersionKind) (rejection report.Rejection, refused bool)
	// Locate finds what stands for an object that why asks about and the state lacks, as a NodeClaim does for its Node.
	Locate func(run *Run, kind *Kind, name string) *Object
	// Simulate fills in the results of the run's subjects and, if the run is a plan, what their changes replace.
	Simulate func(ctx context.Context, run *Run) error
}
