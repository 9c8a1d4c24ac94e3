package plugin_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const storedTopology = `apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: hay}
spec:
  topology:
    classRef: {name: barn}
    version: v1.34.2
    controlPlane: {replicas: 3}
    workers: {machineDeployments: [{class: worker, name: web, replicas: 2}]}
`

func TestClusterTopologiesAreListedExplainedEditedAndCaptured(t *testing.T) {
	server := useCluster(t)
	server.Create(t, fileText(t, "../sim/testdata/class.yaml"))
	server.Create(t, storedTopology)

	assert.Regexp(t, `hay .* barn +v1.34.2`, run(t, "get", "clusters").stdout)
	assert.Regexp(t, `barn +hay `, run(t, "get", "clusterclasses").stdout)
	assert.Equal(t, []string{"NAME", "AGE", "barn"}, strings.Fields(run(t, "get", "kubeadmconfigtemplates").stdout)[:3])
	assert.Regexp(t, `topology.version +v1.34.2`, run(t, "describe", "cluster/hay").stdout)

	tooFar := run(t, "edit", "cluster/hay", "--set", "spec.topology.version=v1.36.0", "--yes")
	assert.Equal(t, 2, tooFar.code)
	assert.Contains(t, tooFar.stdout+tooFar.stderr, "version cannot be increased")
	labelled := run(t, "edit", "cluster/hay", "--set", "metadata.labels.tier=test", "--yes")
	require.Zero(t, labelled.code, labelled.stderr)
	assert.Equal(t, "test v1.34.2", mustKubectl(t, "get", "cluster", "hay", "-o", "jsonpath={.metadata.labels.tier} {.spec.topology.version}"))

	live := run(t, "render", "cluster/hay")
	require.Contains(t, live.stdout, "instanceType: m6i.large", live.stderr)
	snapshot := filepath.Join(t.TempDir(), "snapshot.json")
	require.Zero(t, run(t, "snapshot", snapshot, "--no-aws", "--keep-user-data").code)
	assert.Equal(t, live.stdout, run(t, "render", "cluster/hay", "--snapshot", snapshot).stdout)
}
