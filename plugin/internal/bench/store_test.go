//go:build linux

package bench_test

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/samber/lo"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (b bench) read(fleet, name string, kinds ...string) *unstructured.UnstructuredList {
	text, err := os.ReadFile(b.file(fleet, name))
	require.NoError(b, err)
	list := &unstructured.UnstructuredList{}
	require.NoError(b, list.UnmarshalJSON(text))
	list.Items = slices.DeleteFunc(list.Items, func(item unstructured.Unstructured) bool { return !slices.Contains(kinds, item.GetKind()) })
	return list
}

// classesOf writes a fleet's classes without their pools, which only the plugin is made to read.
func (b bench) classesOf(fleet string) string {
	text, err := b.read(fleet, "manifests", "EC2NodeClass").MarshalJSON()
	require.NoError(b, err)
	path := filepath.Join(b.home, fleet+".json")
	require.NoError(b, os.WriteFile(path, text, 0o600))
	return path
}

// store puts some kinds of a fleet's state, with their statuses, into the API server.
func (b bench) store(fleet string, kinds ...string) {
	b.create(b.read(fleet, "state", kinds...).Items)
}

// storeWorkloads puts a fleet's Nodes and Pods there.
func (b bench) storeWorkloads(fleet string) {
	pods := b.read(fleet, "workloads", "Pod").Items
	for _, name := range lo.UniqMap(pods, func(pod unstructured.Unstructured, _ int) string { return pod.GetNamespace() }) {
		require.NoError(b, b.cluster.Client.Create(b.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	}
	nodes := b.read(fleet, "workloads", "Node").Items
	b.create(slices.Concat(nodes, pods))
	// The server taints a new Node as not ready, and no controller is there to take that off.
	untaint := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"taints": null}}`))
	for _, node := range nodes {
		require.NoError(b, b.cluster.Client.Patch(b.Context(), &node, untaint))
	}
}

func (b bench) create(items []unstructured.Unstructured) {
	var group errgroup.Group
	group.SetLimit(8)
	for _, item := range items {
		group.Go(func() error {
			status := item.Object["status"]
			if err := b.cluster.Client.Create(b.Context(), &item); err != nil || status == nil {
				return client.IgnoreAlreadyExists(err)
			}
			item.Object["status"] = status
			return b.cluster.Client.Status().Update(b.Context(), &item)
		})
	}
	require.NoError(b, group.Wait())
}
