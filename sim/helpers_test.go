package sim_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/fixtures"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// The tests of every engine are in this one package, so that the controllers are linked once.

// scenario is an input, as text. Its account is the demo's, with facts laid over it.
type scenario struct {
	manifests, state, facts string
	// bare starts from an account of which nothing is captured.
	bare   bool
	adjust func(*sim.Input)
}

func (s scenario) input(t testing.TB) sim.Input {
	t.Helper()
	input, err := fixtures.Demo(t.Context())
	require.NoError(t, err)
	if s.bare {
		input.Account = account.New()
	}
	if s.facts != "" {
		require.NoError(t, input.Account.Parse(t.Context(), "facts.yaml", []byte(s.facts)))
	}
	input.Manifests, input.State = parse(t, "in.yaml", s.manifests), parse(t, "state.yaml", s.state)
	if s.adjust != nil {
		s.adjust(&input)
	}
	return input
}

func (s scenario) simulate(t testing.TB) *report.Report {
	t.Helper()
	rep, err := sim.Simulate(t.Context(), s.input(t))
	require.NoError(t, err)
	return rep
}

func (s scenario) plan(t testing.TB) *report.Report {
	t.Helper()
	rep, err := sim.Plan(t.Context(), s.input(t))
	require.NoError(t, err)
	return rep
}

func (s scenario) why(t testing.TB, kind, name string) report.Result {
	t.Helper()
	rep, err := sim.Why(t.Context(), s.input(t), sim.Target{Kind: kind, Name: name})
	require.NoError(t, err)
	require.Len(t, rep.Results, 1)
	return rep.Results[0]
}

func parse(t testing.TB, file, text string) []*manifest.Object {
	t.Helper()
	objects, err := manifest.Parse(t.Context(), file, []byte(text))
	require.NoError(t, err)
	return objects
}

// documents joins YAML documents.
func documents(texts ...string) string {
	return strings.Join(texts, "\n---\n")
}

func resultOf(t testing.TB, rep *report.Report, kind, name string) report.Result {
	t.Helper()
	for _, result := range rep.Results {
		if result.Kind == kind && result.Name == name {
			return result
		}
	}
	require.FailNow(t, "no result", "%s/%s", kind, name)
	return report.Result{}
}

func changeOf(t testing.TB, rep *report.Report, kind, name string) report.Change {
	t.Helper()
	for _, change := range rep.Changes {
		if change.Kind == kind && change.Name == name {
			return change
		}
	}
	require.FailNow(t, "no change", "%s/%s", kind, name)
	return report.Change{}
}

// at returns a field of a result's object.
func at(result report.Result, path string) any {
	return fieldpath.Get(result.Object, path)
}

// pluck returns one field of each item of a list in a result's object.
func pluck(result report.Result, list, field string) []string {
	items, _ := at(result, list).([]any)
	var values []string
	for _, item := range items {
		values = append(values, fmt.Sprint(fieldpath.Get(item, field)))
	}
	return values
}

// conditionOf returns "Status/Reason", or "" if the object has no such condition.
func conditionOf(result report.Result, conditionType string) string {
	items, _ := at(result, "status.conditions").([]any)
	for _, item := range items {
		if fieldpath.Get(item, "type") == conditionType {
			reason, _ := fieldpath.Get(item, "reason").(string)
			return fmt.Sprintf("%v/%s", fieldpath.Get(item, "status"), reason)
		}
	}
	return ""
}

func findingsOf(result report.Result, rule string) []report.Finding {
	var found []report.Finding
	for _, finding := range result.Findings {
		if finding.Rule == rule {
			found = append(found, finding)
		}
	}
	return found
}

// assertFinding demands exactly one finding of a rule, whose message or fix mentions each of the words.
func assertFinding(t testing.TB, result report.Result, rule string, severity report.Severity, field string, mentions ...string) {
	t.Helper()
	found := findingsOf(result, rule)
	require.Len(t, found, 1, "findings of %s among %+v; rejections %+v", rule, result.Findings, result.Rejections)
	assert.Equal(t, severity, found[0].Severity)
	assert.Equal(t, field, found[0].Field)
	for _, word := range mentions {
		assert.Contains(t, found[0].Message+" "+found[0].Fix, word)
	}
}

// assertSound demands a ready object with notes at most.
func assertSound(t testing.TB, result report.Result) {
	t.Helper()
	assert.Equal(t, report.Ready, result.Verdict, "rejections %+v; unchecked %+v", result.Rejections, result.Unchecked)
	for _, finding := range result.Findings {
		assert.Equal(t, report.Note, finding.Severity, "%+v", finding)
	}
}

// moduleFolder returns where the module cache holds a module of go.mod.
func moduleFolder(t testing.TB, module string) string {
	t.Helper()
	folder, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	require.NoError(t, err)
	return strings.TrimSpace(string(folder))
}
