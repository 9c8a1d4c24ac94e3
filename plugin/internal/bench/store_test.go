//go:build linux

package bench_test

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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
	var group errgroup.Group
	group.SetLimit(8)
	for _, item := range b.read(fleet, "state", kinds...).Items {
		group.Go(func() error {
			status := item.Object["status"]
			if err := b.cluster.Client.Create(b.Context(), &item); err != nil || status == nil {
				return err
			}
			item.Object["status"] = status
			return b.cluster.Client.Status().Update(b.Context(), &item)
		})
	}
	require.NoError(b, group.Wait())
}
