package testcluster

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

// Create stores the objects of some YAML, with their statuses and namespaces, until the test ends.
// Tests that share cluster-scoped kinds must therefore not run in parallel.
func (c *Cluster) Create(t testing.TB, text string) {
	t.Helper()
	objects, err := manifest.Parse(t.Context(), "objects", []byte(text))
	require.NoError(t, err)
	for _, read := range objects {
		object := read.DeepCopy()
		object.SetResourceVersion("")
		namespaced, err := c.Client.IsObjectNamespaced(object)
		require.NoError(t, err)
		if namespaced && object.GetNamespace() == "" {
			object.SetNamespace(metav1.NamespaceDefault)
		} else if namespaced {
			namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: object.GetNamespace()}}
			require.NoError(t, client.IgnoreAlreadyExists(c.Client.Create(t.Context(), namespace)))
		}
		require.NoError(t, c.Client.Create(t.Context(), object), read.Source().String())
		t.Cleanup(func() { c.remove(t, object) })
		if status := read.Object["status"]; status != nil {
			object.Object["status"] = status
			require.NoError(t, c.Client.Status().Update(t.Context(), object), read.Source().String())
		}
		c.awaitCache(t, object)
	}
}

// awaitCache returns once the server's cache, which get and describe read, has the object as it is.
func (c *Cluster) awaitCache(t testing.TB, object *unstructured.Unstructured) {
	t.Helper()
	fromCache := &client.GetOptions{Raw: &metav1.GetOptions{ResourceVersion: object.GetResourceVersion()}}
	require.NoError(t, c.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object.DeepCopy(), fromCache))
}

// remove deletes an object at once, since no controller is there to take its finalizers off.
func (c *Cluster) remove(t testing.TB, object *unstructured.Unstructured) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context())
	if len(object.GetFinalizers()) > 0 {
		patch := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))
		require.NoError(t, client.IgnoreNotFound(c.Client.Patch(ctx, object, patch)))
	}
	require.NoError(t, client.IgnoreNotFound(c.Client.Delete(ctx, object, client.GracePeriodSeconds(0))))
}

const ownModule = "github.com/kubectl-nodeclass/kubectl-nodeclass"

// definitions are upstream's own CRD files, by module. The MicroK8s provider is no dependency, so its CRDs are ours.
var definitions = map[string][]string{
	"github.com/aws/karpenter-provider-aws": {"pkg/apis/crds/*_ec2nodeclasses.yaml", "pkg/apis/crds/*_nodepools.yaml", "pkg/apis/crds/*_nodeclaims.yaml"},
	"sigs.k8s.io/cluster-api": {
		"config/crd/bases/addons.*.yaml", "config/crd/bases/*_clusters.yaml", "config/crd/bases/*_machines.yaml",
		"config/crd/bases/*_machinesets.yaml", "config/crd/bases/*_machinedeployments.yaml", "config/crd/bases/*_clusterclasses.yaml",
		"bootstrap/kubeadm/config/crd/bases/*.yaml", "controlplane/kubeadm/config/crd/bases/*.yaml",
	},
	"sigs.k8s.io/cluster-api-provider-aws/v2": {
		"config/crd/bases/*_awsmachines.yaml", "config/crd/bases/*_awsmachinetemplates.yaml", "config/crd/bases/*_awsclusters.yaml", "config/crd/bases/*_awsclustertemplates.yaml",
		"config/crd/bases/*_awsmanagedclusters.yaml", "config/crd/bases/*_awsmanagedcontrolplanes.yaml", "config/crd/bases/*_awsmachinepools.yaml", "config/crd/bases/*_rosamachinepools.yaml",
	},
	ownModule: {"sim/internal/*/*_microk8s*.yaml", "sim/internal/*/*/*_microk8s*.yaml"},
}

func definitionFiles() ([]string, error) {
	var files []string
	for module, patterns := range definitions {
		folder, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f", "{{.Dir}}", module).Output()
		if err != nil {
			return nil, fmt.Errorf("finding the module %s: %w", module, err)
		}
		for _, pattern := range patterns {
			matches, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(folder)), pattern))
			if err != nil {
				return nil, err
			}
			files = append(files, matches...)
		}
	}
	return files, nil
}
