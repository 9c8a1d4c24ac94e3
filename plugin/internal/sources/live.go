package sources

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/capture"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
)

// awsSource lays AWS under the account that there is, reading only what the question needs.
type awsSource struct {
	awsConnection
	need  Need
	scope lookup.Scope
}

// Fill implements source.Source.
func (a awsSource) Fill(ctx context.Context, facts *source.Facts) error {
	reader, err := a.connect(ctx, facts.Account, !a.lacksKubeconfig(), nil)
	if err != nil {
		return err
	}
	if err := reader.ReadFor(ctx, func() { a.rehearse(ctx, facts.Input) }); err != nil {
		return err
	}
	if problems := awsProblems(facts.Account); len(problems) > 0 {
		a.line.Warn(strings.Join(problems, ", ") + "; what depends on that is left open")
	}
	return nil
}

// rehearse asks the command's question to see which facts it needs. What goes wrong, the command will meet and report.
func (a awsSource) rehearse(ctx context.Context, input sim.Input) {
	if a.scope.Target != nil {
		_, _ = sim.Why(ctx, input, *a.scope.Target)
	}
	switch {
	case a.scope.Explain && (a.scope.Target == nil || a.scope.Target.Name == ""):
		_, _ = sim.Survey(ctx, input)
	case a.need == Manifests:
		_, _ = sim.Simulate(ctx, input)
	case a.scope.Target == nil || a.scope.Plan:
		_, _ = sim.Plan(ctx, input)
	}
}

var regionOfEKS = regexp.MustCompile(`\.([a-z]+(?:-[a-z]+)+-\d+)\.(?:eks\.amazonaws\.com|api\.aws)\b`)

// awsConnection is the way to AWS.
type awsConnection struct {
	*connection
	options capture.Options
	in      io.Reader
}

// connect takes the region of the account's files, or else of the cluster's address, if nothing else gives one.
func (a awsConnection) connect(ctx context.Context, facts *account.Account, withCluster bool, progress func(int, int, string)) (*capture.Reader, error) {
	var clusterRegion string
	if withCluster {
		client, err := a.Cluster()
		if err != nil {
			return nil, err
		}
		if found := regionOfEKS.FindStringSubmatch(client.Server); found != nil {
			clusterRegion = found[1]
		}
	}
	options := a.options
	options.FallbackRegion = cmp.Or(facts.Region(), clusterRegion)
	options.Progress = progress
	if printers.IsTerminal(a.in) {
		options.MFACode = func(ctx context.Context, device string) (string, error) {
			return a.line.Ask(ctx, a.in, "MFA code of "+device)
		}
	}
	reader, err := capture.Connect(ctx, options, facts)
	if err == nil && clusterRegion != "" && clusterRegion != reader.Region {
		a.line.Warn(fmt.Sprintf("the cluster runs in %s, but AWS is read in %s; --region picks another", clusterRegion, reader.Region))
	}
	return reader, err
}

// awsProblems says, once each, which calls of a capture were denied or failed.
func awsProblems(facts *account.Account) []string {
	var problems []string
	for _, answer := range facts.Answers() {
		if problem := answer.Problem(); problem != "" {
			problems = append(problems, problem)
		}
	}
	slices.Sort(problems)
	return slices.Compact(problems)
}
