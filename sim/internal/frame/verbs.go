package frame

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Input is all that a simulation knows. It is only read, so one can serve several calls at once.
type Input struct {
	Manifests         []*manifest.Object
	Base              []*manifest.Object
	Skipped           []report.Skipped
	Caveats           []report.Unchecked
	State             []*manifest.Object
	Listed            map[schema.GroupKind]bool
	Refused           []schema.GroupKind
	ServerVersion     string
	Account           *account.Account
	Forecast          account.Forecast
	CapturedAt        time.Time
	Namespace         string
	ClusterName       string
	KubernetesVersion string
	KarpenterVersion  string
	FeatureGates      map[string]bool
	Now               time.Time
	Ignore            []string
	Prune             bool
	Applier           string
	FieldManager      string
}

// Simulate says what the controllers would make of the manifests.
func Simulate(ctx context.Context, input Input) (*report.Report, error) {
	s, err := simulate(ctx, input, question{})
	if err != nil {
		return nil, err
	}
	return s.report(s.run.Objects()), nil
}

// Plan says what the manifests change, and which nodes get replaced. With no manifests it says what AWS alone has changed.
func Plan(ctx context.Context, input Input) (*report.Report, error) {
	if input.Prune && len(input.Manifests) == 0 {
		return nil, errors.New("pruning needs manifests: with none, it would delete everything")
	}
	s, err := simulate(ctx, input, question{Question: engine.Question{Planning: true}, stored: !input.edits()})
	if err != nil {
		return nil, err
	}
	s.leaveUnprovedOpen()
	planned := s.report(s.run.Objects())
	planned.Changes = orEmpty(slices.Concat(s.changes(), s.unreadWhilePruning(), s.unsimulatedChanges()))
	summary := report.Summarize(planned.Changes, s.evaluated())
	planned.Summary = &summary
	return planned, nil
}

// Render returns exactly what one object would boot or apply. It returns at least one document, or an error.
func Render(ctx context.Context, input Input, target Target, options engine.RenderOptions) ([]report.Document, report.Result, error) {
	s, object, err := simulateOne(ctx, input, question{}, target)
	if err != nil {
		return nil, report.Result{}, err
	}
	if object.Kind.Render == nil {
		return nil, report.Result{}, fmt.Errorf("objects of the kind %s have nothing to render", object.Kind.Kind)
	}
	var documents []report.Document
	if !object.Rejected() {
		if documents, err = object.Kind.Render(ctx, s.run, object, options); err != nil {
			return nil, report.Result{}, fmt.Errorf("rendering %s/%s: %w", object.Kind.Kind, object.Name, err)
		}
	}
	if len(documents) == 0 {
		return nil, s.result(object), nil
	}
	return documents, report.Result{}, nil
}

// Why gives the result of one object, from the manifests or the state, with the causes and choices behind it.
// If its trouble leads on to other objects, as a NodeClaim's does to its class, their results follow the first.
func Why(ctx context.Context, input Input, target Target) (*report.Report, error) {
	s, object, err := simulateOne(ctx, input, question{Question: engine.Question{Explaining: true}}, target)
	if err != nil {
		return nil, err
	}
	explained := s.report(nil)
	explained.Skipped = []report.Skipped{}
	for _, link := range slices.Concat([]*engine.Object{object}, s.run.Causes) {
		s.run.HeedStoredFailures(link)
		if link.Result.Verdict == "" && !link.Kind.Explained && !link.StoredAsReady() {
			link.Result.Verdict = report.Unknown
			link.Unchecked("whether it is ready", "its controller is not simulated, and no stored condition says so of its spec")
		}
		explained.Results = append(explained.Results, s.result(link))
	}
	return explained, nil
}

// Survey is Why for every object. It asks what a plan asks too, to learn which nodes are drifted.
func Survey(ctx context.Context, input Input) (*report.Report, error) {
	s, err := simulate(ctx, input, question{Question: engine.Question{Explaining: true, Planning: true}, stored: true})
	if err != nil {
		return nil, err
	}
	for _, object := range s.run.Objects() {
		if object.Subject && (object.Kind.InPlans() || object.Kind.IsNode) && !object.Kind.Explained {
			s.run.HeedStoredFailures(object)
		}
	}
	surveyed := s.report(s.run.Objects())
	surveyed.Changes = slices.DeleteFunc(s.changes(), func(change report.Change) bool { return len(change.Replaced)+len(change.Undecided) == 0 })
	return surveyed, nil
}
