package screen

import (
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/sebdah/goldie/v2"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/world"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

// explained opens an object, and stands in for the engines' answer about it.
func explained(t *testing.T, facts source.Facts, keys string, explanation world.Explanation) *driver {
	d := drive(t, facts, source.Options{})
	d.press(keys, "")
	top, ok := d.app.top().(*inspector)
	require.True(t, ok)
	top.subject.Explanation = explanation
	top.rewrite(nil)
	return d
}

func TestPagesOfASimulation(t *testing.T) {
	for name, c := range map[string]struct {
		keys string
		world.Explanation
	}{
		"findings": {"\n", world.Explanation{
			Result: &report.Result{
				Verdict: report.NotReady,
				Findings: []report.Finding{
					{Rule: "no-match", Severity: report.Error, Field: "spec.subnetSelectorTerms[0]", Condition: "SubnetsReady", Message: "none matches. Nearest: subnet-1", Nearest: "subnet-1", Fix: "Tag it."},
					{Rule: "old-image", Severity: report.Warning, Field: "spec.amiSelectorTerms", Message: "ami-1 is \x1b[31mold"},
				},
				Unchecked: []report.Unchecked{{What: "the role", Why: "it was denied"}, {What: "quotas", Always: true}},
			},
			Caveats: []report.Unchecked{{What: "the version", Why: "it differs"}},
		}},
		"rejected": {"\n", world.Explanation{Result: &report.Result{
			Verdict: report.Rejected, Rejections: []report.Rejection{{Field: "spec.colour", Message: "unknown field"}},
		}}},
		"long-rows": {"h\n", world.Explanation{Result: &report.Result{Verdict: report.NotReady, Tables: []report.Table{{
			Rows: [][]string{{"base", "ConfigMap/cni", "! stale for good, since the set applies only once and its content has changed"}},
		}}}}},
		"user-data": {"\n6", world.Explanation{Documents: []report.Document{
			{Title: "For m6i.large", Notes: []string{"40 bytes."}, Content: "#!/bin/sh\n\techo \x1b]0;title\a\n"},
			{Title: "For m7g.large", Content: "[settings]\nmax-pods = 29\n"},
		}}},
		"no-user-data": {"\n6", world.Explanation{NoDocuments: "it has nothing to render"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := explained(t, storedFacts(t), c.keys, c.Explanation)
			d.app.Update(tea.WindowSizeMsg{Width: 80, Height: 36})
			goldie.New(t).Assert(t, name, []byte(d.screen()))
		})
	}
}

func TestANetworkThatWasNotLookedUpIsDrawnAsSimulated(t *testing.T) {
	facts := storedFacts(t)
	var simulated map[string]any
	for _, object := range facts.Input.State {
		if object.GetKind() == "AWSManagedControlPlane" {
			simulated = object.DeepCopy().Object
			bare := []any{map[string]any{"id": "subnet-1", "isPublic": false}}
			require.NoError(t, unstructured.SetNestedSlice(object.Object, bare, "spec", "network", "subnets"))
		}
	}
	require.Contains(t, explained(t, facts, "3\n", world.Explanation{}).screen(), "not looked up")
	screen := explained(t, facts, "3\n", world.Explanation{Result: &report.Result{Object: simulated}}).screen()
	require.Regexp(t, "(?s)as the controller would find it.*private", screen)
}

func TestPagesOfAPlan(t *testing.T) {
	facts := storedFacts(t)
	d := drive(t, facts, source.Options{})
	previewed := world.Stored(facts, nil)
	previewed.Preview, previewed.Plan = true, &report.Report{Changes: []report.Change{{
		Kind: "EC2NodeClass", Name: "web", Nodes: 1, Replaced: []report.Replacement{{Name: "web-1", Reason: "AMIDrift", Already: true}},
	}}}
	d.app.Preview, d.app.world = true, previewed
	d.app.update(changed{world: previewed})
	goldie.New(t).Assert(t, "plan", []byte(d.press("\n7", "do not change")+d.press("⎋j\n7", "the changes")+d.press("3", "applying it")))
}
