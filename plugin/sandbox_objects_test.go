package plugin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

func TestMotoSandboxObjects(t *testing.T) {
	server, moto := sandboxAttached(t)
	assert.Contains(t, run(t, "simulate", "--sandbox").stderr, "holds no object of a simulated kind")
	snapshot := filepath.Join(t.TempDir(), "demo.json")
	sandboxRun(t, "snapshot", "--demo", snapshot)
	loaded := sandboxRun(t, "sandbox", "load", "--snapshot", snapshot)

	t.Run("twice", func(t *testing.T) {
		uid := sandboxField(t, "ec2nodeclass/web", ".metadata.uid")
		sandboxRun(t, "sandbox", "up", "--attach", "--kubeconfig", server.Kubeconfig, "--aws-endpoint-url", moto.Endpoint)
		assert.Equal(t, loaded.stdout, sandboxRun(t, "sandbox", "load", "--snapshot", snapshot).stdout)
		assert.Equal(t, uid, sandboxField(t, "ec2nodeclass/web", ".metadata.uid"))
		assert.Equal(t, sandboxVerdicts(run(t, "plan", "--snapshot", snapshot, demoNow, "-o", "json").report(t)),
			sandboxVerdicts(run(t, "plan", "--sandbox", demoNow, "-o", "json").report(t)))
	})
	t.Run("other commands", func(t *testing.T) {
		assert.Contains(t, sandboxRun(t, "get", "--sandbox").stdout, "search")
		assert.Contains(t, sandboxRun(t, "describe", "--sandbox", "web").stdout, "subnet-01a1")
		assert.Contains(t, run(t, "why", "--sandbox", "search").stdout, "no subnet matches")
		assert.Contains(t, sandboxRun(t, "render", "--sandbox", "web").stdout, "orchard")
		assert.NotZero(t, run(t, "verify", "--sandbox", demoNow, "-o", "json").report(t).Verification.Matching)
		run(t, "edit", "--sandbox", "web", "--set", "spec.tags.team=a", "--yes")
		assert.Equal(t, "a", sandboxField(t, "ec2nodeclass/web", ".spec.tags.team"))
	})
	t.Run("drift", func(t *testing.T) {
		drifted := func() string {
			run(t, "simulate", "--sandbox", demoNow)
			return sandboxField(t, "nodeclaim/general-4xq7b", `.status.conditions[?(@.type=="Drifted")].reason`)
		}
		assert.Equal(t, "NodeClassDrift", drifted())
		assert.Contains(t, run(t, "why", "--sandbox", demoNow, "nodeclaim/general-4xq7b").stdout, "NodeClassDrift")
		run(t, "edit", "--sandbox", "web", "--set", "spec.tags=null", "--yes")
		assert.Empty(t, drifted())
	})
	t.Run("what the server must not hold", sandboxKeepsAside)
	t.Run("what a webhook would refuse", sandboxCatchesUpOnWebhooks)
	t.Run("resource sets", sandboxAppliesSets)
	t.Run("the UI", sandboxShowsInTheUI)
	t.Run("an older version", func(t *testing.T) {
		out, err := sandboxShell(t, "kubectl", "apply", "-f", writeFile(t, "old.yaml", "{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: old}}"))
		require.Error(t, err, "it would lose fields")
		assert.Contains(t, out, "no matches for kind")
	})
}

func sandboxShowsInTheUI(t *testing.T) {
	refused := "{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: in-overlay}, spec: {}}"
	sandboxRun(t, "sandbox", "load", "--state", writeFile(t, "refused.yaml", refused))
	ui := startUI(t, "--sandbox ec2nodeclass")
	ui.press("in-overlay")
	sandboxTool(t, "kubectl", "apply", "-f", writeFile(t, "class.yaml", uiClass))
	assert.Contains(t, ui.press("lantern"), "in-overlay")
	startUI(t, "--sandbox ec2nodeclass/web").press(`› . web `)
}

func sandboxKeepsAside(t *testing.T) {
	state := writeFile(t, "state.yaml", `
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Node, metadata: {name: real}, spec: {providerID: 'aws:///eu-west-1a/i-01a1'}}
- {apiVersion: v1, kind: Secret, metadata: {name: token, namespace: kube-system}, stringData: {value: hush-hush}}
- {apiVersion: v1, kind: Secret, metadata: {name: broken, namespace: default}, type: kubernetes.io/tls, stringData: {value: hush-hush}}
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: orphan, ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: gone, uid: a}]}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: held, namespace: fresh, finalizers: [example.com/hold]}}
- {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachine, metadata: {name: aside, namespace: default}, spec: {instanceType: x}}
- {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: shop}}
`)
	loaded := sandboxRun(t, "sandbox", "load", "--state", state)
	assertGolden(t, "sandbox-load-aside", loaded.stdout)
	overlay := fileText(t, filepath.Join(os.Getenv("KUBECTL_NODECLASS_HOME"), "sandboxes/default/objects.json"))
	assert.Contains(t, overlay, "broken")
	assert.Contains(t, overlay, "aside")
	assert.Contains(t, sandboxRun(t, "get", "awsmachines", "--sandbox").stdout, "aside")
	assert.Contains(t, run(t, "describe", "awsmachine/aside", "--sandbox").stdout, "AWSMachine/aside")
	assert.NotRegexp(t, "hush-hush|aHVzaC1odXNo", overlay)
	assert.Empty(t, sandboxField(t, "nodes", ".items[*].metadata.name"))
	assert.NotContains(t, sandboxTool(t, "kubectl", "get", "configmap", "held", "-n", "fresh", "-o", "jsonpath={.metadata.finalizers}"), "hold")
}

func sandboxCatchesUpOnWebhooks(t *testing.T) {
	sandboxTool(t, "kubectl", "apply", "-f", writeFile(t, "machine.yaml", `
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachine
metadata: {name: no-iops}
spec: {instanceType: t3.large, rootVolume: {size: 40, type: io1}}
`))
	assert.Equal(t, string(report.Rejected), sandboxVerdicts(run(t, "simulate", "--sandbox", "-o", "json").report(t))["AWSMachine/no-iops"])
	assert.Empty(t, sandboxField(t, "awsmachine/no-iops", ".status"))
	assert.Contains(t, sandboxTool(t, "kubectl", "describe", "awsmachine", "no-iops"), "WebhookWouldReject")
}

const sandboxSet = `
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata: {name: extras}
spec: {strategy: Reconcile, clusterSelector: {matchLabels: {site: edge}}, resources: [{kind: Secret, name: extras}]}
---
apiVersion: v1
kind: Secret
metadata: {name: extras}
type: addons.cluster.x-k8s.io/resource-set
stringData:
  all.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: extra, namespace: default}
    data: {level: LEVEL}
`

func sandboxAppliesSets(t *testing.T) {
	simulate := func(level string, flags ...string) ran {
		set := writeFile(t, "set.yaml", strings.Replace(sandboxSet, "LEVEL", level, 1))
		return run(t, append([]string{"simulate", "--sandbox", "-f", set, "-o", "json"}, flags...)...)
	}
	applied := func() string {
		return sandboxField(t, "clusterresourcesetbinding/edge-north", `.spec.bindings[?(@.clusterResourceSetName=="extras")].resources[0].applied`)
	}
	simulate("low")
	assert.Equal(t, "true", applied())
	assert.NotContains(t, sandboxField(t, "configmaps", ".items[*].metadata.name"), "extra")

	assert.Equal(t, 0, simulate("low", "--apply-resources").code)
	assert.Equal(t, "low", sandboxField(t, "configmap/extra", ".data.level"))
	assert.Equal(t, "Delete", sandboxField(t, "storageclass/local", ".reclaimPolicy"), "the stored sets are applied too")
	assert.Empty(t, simulate("low", "--apply-resources").stderr)
	simulate("high", "--apply-resources")
	assert.Equal(t, "high", sandboxField(t, "configmap/extra", ".data.level"))

	const badKey = "hush-hush, not a key: x" // only a real API server refuses it
	refused := simulate(badKey, "--apply-resources")
	assert.Equal(t, 2, refused.code)
	assert.Contains(t, refused.stderr, "the sandbox refuses ConfigMap/extra")
	assert.NotContains(t, refused.stdout+refused.stderr, "hush-hush")
	assert.Equal(t, "false", applied())
	assert.Equal(t, "False", sandboxCondition(t, "clusterresourceset/extras", "ResourcesApplied"))
	assert.NotRegexp(t, "written|updated", simulate(badKey, "--apply-resources").stderr)
}

func TestClusterSandboxDownKeepsWhatWasThere(t *testing.T) {
	sandboxHome(t)
	server := useCluster(t)
	before := mustKubectl(t, "get", "crds,configmaps", "-A", "-o", "name")
	up := sandboxRun(t, "sandbox", "up", "--attach", "--kubeconfig", server.Kubeconfig, "--aws-endpoint-url", sandboxHealthPage(t).URL)
	assert.Contains(t, up.stderr, "also serve an older version")
	assert.Contains(t, mustKubectl(t, "get", "configmaps", "-n", "kube-system"), "kubectl-nodeclass-sandbox")
	sandboxRun(t, "sandbox", "down")
	assert.Equal(t, before, mustKubectl(t, "get", "crds,configmaps", "-A", "-o", "name"))
}
