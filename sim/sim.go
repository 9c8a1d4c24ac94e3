// Package sim previews what Karpenter and Cluster API would make of manifests. Inputs go in and a report
// comes out: nothing here opens a connection, reads a file or holds an AWS client.
package sim

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"errors"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/censor"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/frame"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Input is all that a simulation knows. It is only read, so one can serve several calls at once.
type Input struct {
	// Manifests are what would be applied.
	Manifests []*manifest.Object
	// Base holds the manifests that were applied last. A plan deletes what only they have. They stand in for the stored objects that State lacks.
	Base []*manifest.Object
	// Skipped and Caveats are what the reading of the input left out and left open. The report repeats them.
	Skipped []report.Skipped
	Caveats []report.Unchecked
	// State is what the cluster holds today.
	State []*manifest.Object
	// Listed says, for a kind, whether State has all its objects. Of a kind that it leaves out, State has all if it has any.
	Listed map[schema.GroupKind]bool
	// Refused are the kinds that the cluster was asked for, and denied or failed to give.
	Refused []schema.GroupKind
	// ServerVersion is the Kubernetes version of the cluster's API server, such as 1.34. It may be empty.
	ServerVersion string
	// Account holds the AWS facts. It may be nil.
	Account *account.Account
	// Forecast is what Terraform knows of the account and is about to change in it. Verify ignores the changes.
	Forecast account.Forecast
	// CapturedAt is the time of the snapshot that Account or State came from, or zero.
	CapturedAt time.Time
	// Namespace is for objects that name none. The default is "default".
	Namespace string
	// ClusterName is Karpenter's. The default comes from its Deployment, else from the account's only EKS cluster.
	ClusterName string
	// KubernetesVersion, such as 1.34, replaces the API server's and the EKS cluster's.
	KubernetesVersion string
	// KarpenterVersion, such as 1.15 or 1.15.3, replaces that of Karpenter's Deployment. With neither, it is the linked one.
	KarpenterVersion string
	// FeatureGates override those of the controllers.
	FeatureGates map[string]bool
	// Now is the clock. The default is the present.
	Now time.Time
	// Ignore holds the ids of rules whose findings are left out.
	Ignore []string
	// Prune makes a plan delete the stored objects that no manifest has.
	Prune bool
	// Applier is the tool that applies the manifests: kubectl, server-side or helm. The default is what each stored object shows.
	Applier string
	// FieldManager is the name under which the manifests are applied server-side. The default is what each stored object shows.
	FieldManager string
}

// RenderOptions narrow down what Render returns. Each kind takes those that apply to it.
type RenderOptions struct {
	// InstanceType and NodePool pick among an EC2NodeClass's launch templates.
	InstanceType string
	NodePool     string
	// Role picks among the roles of a MicroK8s control plane.
	Role string
	// LaunchTemplate asks for an EC2NodeClass's launch templates instead of its user data.
	LaunchTemplate bool
}

// NothingToRenderError means that an object would boot nothing, or that the facts to say what are missing.
type NothingToRenderError struct {
	// Result says why.
	Result report.Result
}

func (e *NothingToRenderError) Error() string {
	return fmt.Sprintf("%s has nothing to render: it is %s", e.Result.Ref(), e.Result.Verdict)
}

// Simulate says what the controllers would make of the manifests.
func Simulate(ctx context.Context, input Input) (*report.Report, error) {
	rep, err := frame.Simulate(ctx, frame.Input(input))
	return censor.Hide(censor.New(input.Forecast.Secrets), rep, err)
}

// Plan says what the manifests change, and which nodes get replaced. With no manifests it says what AWS alone has changed.
func Plan(ctx context.Context, input Input) (*report.Report, error) {
	rep, err := frame.Plan(ctx, frame.Input(input))
	return censor.Hide(censor.New(input.Forecast.Secrets), rep, err)
}

// Why gives the result of one object, from the manifests or the state, with the causes and choices behind it.
// If its trouble leads on to other objects, as a NodeClaim's does to its class, their results follow the first.
func Why(ctx context.Context, input Input, target Target) (*report.Report, error) {
	rep, err := frame.Why(ctx, frame.Input(input), frame.Target(target))
	return censor.Hide(censor.New(input.Forecast.Secrets), rep, err)
}

// Survey is Why for every object of the manifests and the state. A NodeClaim, a Pod or the like gets a result only if it is in trouble.
// The report's Changes list the nodes that are drifted.
func Survey(ctx context.Context, input Input) (*report.Report, error) {
	rep, err := frame.Survey(ctx, frame.Input(input))
	return censor.Hide(censor.New(input.Forecast.Secrets), rep, err)
}

// Verify simulates the stored objects and compares the outcome with the statuses and the drift that they have. It ignores the manifests.
func Verify(ctx context.Context, input Input) (*report.Report, error) {
	input.Forecast = account.Forecast{Known: input.Forecast.Known}
	return frame.Verify(ctx, frame.Input(input))
}

// Render returns exactly what one object would boot or apply. It returns at least one document, or an error.
func Render(ctx context.Context, input Input, target Target, options RenderOptions) ([]report.Document, error) {
	documents, result, err := frame.Render(ctx, frame.Input(input), frame.Target(target), engine.RenderOptions(options))
	secrets := censor.New(input.Forecast.Secrets)
	result, _ = censor.Hide(secrets, result, nil)
	if err == nil && len(documents) == 0 {
		return nil, &NothingToRenderError{Result: result}
	}
	return censor.Hide(secrets, documents, err)
}

// Rules returns every rule that can raise a finding.
func Rules() []report.Rule {
	return frame.Rules()
}

// Rule returns the rule with an id.
func Rule(id string) (report.Rule, error) {
	return frame.Rule(id)
}

// Engines returns the versions of the upstream code that is linked.
func Engines() map[string]string {
	return engines.Versions()
}

// Target names the object that Why or Render is about.
type Target struct {
	// Kind takes kubectl's spellings: any letter case, the plural, a short name, resource.group. The default is EC2NodeClass.
	Kind string
	// Name may be empty if there is only one object of the kind.
	Name string
}

// ParseTarget reads KIND/NAME, KIND NAME, or a lone word, which is a kind if it spells one and else a name.
func ParseTarget(args ...string) (Target, error) {
	var target Target
	switch {
	case len(args) == 0:
	case len(args) == 2 && !strings.Contains(args[0], "/"):
		target = Target{Kind: args[0], Name: args[1]}
	case len(args) > 1:
		return target, errors.New("name one object, as KIND/NAME")
	case strings.Contains(args[0], "/"):
		target.Kind, target.Name, _ = strings.Cut(args[0], "/")
	case isKind(args[0]):
		target.Kind = args[0]
	default:
		target.Name = args[0]
	}
	kind, err := engines.Spelt(target.Kind)
	if err != nil {
		return target, err
	}
	target.Kind = kind.Kind
	return target, nil
}

func isKind(word string) bool {
	kind, err := engines.Spelt(word)
	return word != "" && err == nil && kind.Role != engine.Workload // a class may well be called jobs
}
