package plugin_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/fixtures"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/edit"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// uiFleet returns classes with 25 nodes each, and an edit of the last one.
func uiFleet(t *testing.T, classes int) (sim.Input, *edit.Object, []byte) {
	input, err := fixtures.Demo(t.Context())
	require.NoError(t, err)
	first := map[string]*manifest.Object{}
	for _, object := range input.State {
		if first[object.GetKind()] == nil && (object.GetKind() != "EC2NodeClass" || object.GetName() == "web") {
			first[object.GetKind()] = object
		}
	}
	add := func(kind, name, value string, path ...string) *manifest.Object {
		object := &manifest.Object{Unstructured: *first[kind].DeepCopy()}
		object.SetName(name)
		require.NoError(t, unstructured.SetNestedField(object.Object, value, path...))
		input.State = append(input.State, object)
		return object
	}
	var class *manifest.Object
	for i := range classes {
		name := fmt.Sprintf("fleet-%d", i)
		class = add("EC2NodeClass", name, "before", "spec", "tags", "team")
		add("NodePool", name, name, "spec", "template", "spec", "nodeClassRef", "name")
		for j := range 25 {
			claim := add("NodeClaim", fmt.Sprintf("%s-%d", name, j), name, "spec", "nodeClassRef", "name")
			require.NoError(t, unstructured.SetNestedField(claim.Object, name, "metadata", "labels", "karpenter.sh/nodepool"))
		}
	}
	session, err := edit.OpenObject(input, class, nil, nil)
	require.NoError(t, err)
	text := bytes.Replace(session.Text(), []byte("team: before"), []byte("team: after"), 1)
	return input, session, text
}

func TestUIPreviewAgreesWithTheWholePlan(t *testing.T) {
	input, session, text := uiFleet(t, 3)
	quick, err := session.PreviewOn(t.Context(), input, text)
	require.NoError(t, err)
	whole, err := session.Plan(t.Context(), text)
	require.NoError(t, err)
	require.Equal(t, whole.Report.Results, quick.Report.Results)
	require.Subset(t, whole.Report.Changes, quick.Report.Changes)
	at := slices.IndexFunc(quick.Report.Changes, func(change report.Change) bool { return change.Name == "fleet-2" })
	require.Len(t, quick.Report.Changes[at].Replaced, 25)
}

// BenchmarkUIPreview is what one pause in typing costs, for a class of the fleet that make bench writes.
func BenchmarkUIPreview(b *testing.B) {
	require.NotEmpty(b, os.Getenv("BENCH_FLEETS"), "run this with make bench")
	fleet := filepath.Join(os.Getenv("BENCH_FLEETS"), "karpenter")
	state, err := manifest.LoadState(b.Context(), manifest.Options{Paths: []string{filepath.Join(fleet, "state.json")}})
	require.NoError(b, err)
	input := sim.Input{State: state.Objects, Account: account.New()}
	require.NoError(b, input.Account.Load(b.Context(), filepath.Join(fleet, "account.json")))
	at := slices.IndexFunc(input.State, func(object *manifest.Object) bool { return object.GetKind() == "EC2NodeClass" })
	session, err := edit.OpenObject(input, input.State[at], nil, nil)
	require.NoError(b, err)
	text := bytes.Replace(session.Text(), []byte("\nspec:\n"), []byte("\nspec:\n  context: edited\n"), 1)
	for b.Loop() {
		plan, err := session.PreviewOn(b.Context(), input, text)
		require.NoError(b, err)
		require.True(b, slices.ContainsFunc(plan.Report.Changes, func(change report.Change) bool { return len(change.Replaced) == 25 }))
	}
}
