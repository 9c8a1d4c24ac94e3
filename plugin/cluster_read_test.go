package plugin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/cluster"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/testcluster"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
)

var clusterConfigMaps = inventory.Kind{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Plural: "configmaps", Namespaced: true}

// clusterClient connects as a user, or as the administrator if that is "".
func clusterClient(t *testing.T, kubeconfig, user string) *cluster.Client {
	t.Helper()
	flags := genericclioptions.NewConfigFlags(false)
	flags.KubeConfig, flags.Impersonate = &kubeconfig, &user
	client, err := cluster.Connect(flags, func(string) {})
	require.NoError(t, err)
	return client
}

func TestClusterListsToTheLastPage(t *testing.T) {
	server := testcluster.Shared(t)
	var text strings.Builder
	for i := range 510 {
		fmt.Fprintf(&text, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c%03d, namespace: paged}}\n", i)
	}
	server.Create(t, text.String())

	client := clusterClient(t, server.Kubeconfig, "")
	var progress []string
	client.Progress = func(count int, plural string) { progress = append(progress, fmt.Sprint(count, " ", plural)) }

	objects, err := client.List(t.Context(), lookup.Query{Kind: clusterConfigMaps, Namespace: "paged"})

	require.NoError(t, err)
	require.Len(t, objects, 510)
	assert.Equal(t, "c509", objects[509].GetName())
	assert.Equal(t, "ConfigMap", objects[509].GetKind())
	assert.Equal(t, []string{"500 configmaps"}, progress)
}

func TestClusterTellsAbsentFromDenied(t *testing.T) {
	server := testcluster.Shared(t)
	uninstalled := inventory.Kind{GroupKind: schema.GroupKind{Group: "karpenter.sh", Kind: "Provisioner"}, Plural: "provisioners"}
	queries := []lookup.Query{{Kind: clusterConfigMaps, Namespace: "default", Name: "absent"}, {Kind: uninstalled}}

	allowed, err := clusterClient(t, server.Kubeconfig, "").Read(t.Context(), queries)
	require.NoError(t, err)
	denied, err := clusterClient(t, server.Kubeconfig, "nobody").Read(t.Context(), queries)
	require.NoError(t, err)

	assert.Equal(t, map[schema.GroupKind]bool{clusterConfigMaps.GroupKind: true, uninstalled.GroupKind: true}, allowed.Listed())
	assert.Empty(t, allowed.Warnings())
	assert.Equal(t, map[schema.GroupKind]bool{clusterConfigMaps.GroupKind: false, uninstalled.GroupKind: true}, denied.Listed())
	assert.Equal(t, []string{"you are forbidden to read configmaps; what depends on that is left open"}, denied.Warnings())
}

func TestNoKubeconfigSaysWhatElseToUse(t *testing.T) {
	got := run(t, "plan")

	assert.Equal(t, 1, got.code)
	assert.Contains(t, got.stderr, "no kubeconfig names a current cluster")
	assert.Contains(t, got.stderr, "--state")
}

func TestClusterPlanOfAConfigMapFindsTheSetThatListsIt(t *testing.T) {
	server := testcluster.Shared(t)
	configMap := func(name string) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {name: extras, namespace: listed}, data: {all: '{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}'}}"
	}
	server.Create(t, configMap("old")+`
---
{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: one, namespace: listed, labels: {a: b}}, spec: {paused: false}}
---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata: {name: extras, namespace: listed}
spec: {strategy: Reconcile, clusterSelector: {matchLabels: {a: b}}, resources: [{kind: ConfigMap, name: extras}]}`)

	done := runWithInput(t, configMap("new"), "plan", "-f", "-", "--kubeconfig", server.Kubeconfig)

	assert.Contains(t, done.stdout, "ClusterResourceSet/extras in listed", done.stderr)
}
