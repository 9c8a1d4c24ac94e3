package plugin_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/fixtures"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/edit"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

// BenchmarkUIPreview is what one pause in typing costs, for a class among 200 with 25 nodes each. The account is the demo's.
func BenchmarkUIPreview(b *testing.B) {
	input, err := fixtures.Demo(b.Context())
	require.NoError(b, err)
	first := map[string]*manifest.Object{}
	for _, object := range input.State {
		if first[object.GetKind()] == nil && (object.GetKind() != "EC2NodeClass" || object.GetName() == "web") {
			first[object.GetKind()] = object
		}
	}
	add := func(kind, name, value string, path ...string) *manifest.Object {
		object := &manifest.Object{Unstructured: *first[kind].DeepCopy()}
		object.SetName(name)
		require.NoError(b, unstructured.SetNestedField(object.Object, value, path...))
		input.State = append(input.State, object)
		return object
	}
	var class *manifest.Object
	for i := range 200 {
		name := fmt.Sprintf("fleet-%d", i)
		class = add("EC2NodeClass", name, "before", "spec", "tags", "team")
		add("NodePool", name, name, "spec", "template", "spec", "nodeClassRef", "name")
		for j := range 25 {
			claim := add("NodeClaim", fmt.Sprintf("%s-%d", name, j), name, "spec", "nodeClassRef", "name")
			require.NoError(b, unstructured.SetNestedField(claim.Object, name, "metadata", "labels", "karpenter.sh/nodepool"))
		}
	}
	session, err := edit.OpenObject(input, class, nil, nil)
	require.NoError(b, err)
	text := bytes.Replace(session.Text(), []byte("team: before"), []byte("team: after"), 1)
	for b.Loop() {
		plan, err := session.PreviewOn(b.Context(), input, text)
		require.NoError(b, err)
		require.NotEmpty(b, plan.Report.Changes)
	}
}
