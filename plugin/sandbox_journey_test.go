package plugin_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMotoSandboxJourney(t *testing.T) {
	server, _ := sandboxAttached(t)
	sandboxJourney(t)

	sandboxRun(t, "sandbox", "down")
	t.Setenv("KUBECONFIG", server.Kubeconfig)
	assert.Contains(t, run(t, "get").stderr, "is not installed")
}

// sandboxJourney is the same for a sandbox of kind and LocalStack, and for an attached one.
func sandboxJourney(t *testing.T) {
	t.Helper()
	loaded := sandboxRun(t, "sandbox", "load", "--demo")
	assert.Regexp(t, `(?s)In the emulator.*Subnets.*In the cluster.*EC2NodeClass.*In the overlay.*Deployment.*karpenter.*Images`, loaded.stdout)
	sandboxAgreesWithOffline(t)
	sandboxReadsBack(t)
	sandboxFollowsChanges(t)
}

func sandboxAgreesWithOffline(t *testing.T) {
	t.Helper()
	offlinePlan, plan := run(t, "plan", "--demo", "-o", "json").report(t), run(t, "plan", "--sandbox", "-f", demoManifests, demoNow, "-o", "json").report(t)
	require.Len(t, plan.Changes, len(offlinePlan.Changes))
	for i, change := range offlinePlan.Changes {
		assert.Equal(t, change.Action, plan.Changes[i].Action, change.Name)
		assert.Equal(t, change.Replaced, plan.Changes[i].Replaced, change.Name)
	}

	offline, rehearsed := run(t, "simulate", "--demo", "-o", "json"), run(t, "simulate", "--sandbox", "-f", demoManifests, demoNow, "-o", "json")
	assert.Equal(t, offline.code, rehearsed.code)
	assert.Equal(t, sandboxVerdicts(offline.report(t)), sandboxVerdicts(rehearsed.report(t)))
	for _, kind := range []string{"EC2NodeClass", "AWSMachine", "AWSManagedControlPlane", "MicroK8sConfig", "ClusterResourceSetBinding"} {
		assert.Contains(t, rehearsed.stdout, `"kind": "`+kind+`"`)
	}
	assert.Empty(t, run(t, "simulate", "--sandbox", "-f", demoManifests).stderr, "a second pass, at another time, writes nothing")
}

func sandboxReadsBack(t *testing.T) {
	t.Helper()
	for object, ready := range map[string]string{
		"ec2nodeclass/payments": "True", "ec2nodeclass/search": "False", "awsmachine/grove-ledger": "False",
		"awsmanagedcontrolplane/grove-lab": "False", "microk8sconfig/edge-north-k7wq2": "True",
	} {
		assert.Equal(t, ready, sandboxCondition(t, object, "Ready"), object)
	}
	assert.Equal(t, "subnet-01a1 subnet-01a2 subnet-01a3", sandboxField(t, "ec2nodeclass/payments", ".status.subnets[*].id"))
	assert.Equal(t, "edge-logging edge-storage", sandboxField(t, "clusterresourcesetbinding/edge-south", ".spec.bindings[*].clusterResourceSetName"))
	assert.Equal(t, sandboxField(t, "machine/grove-workers-b6t2w", ".metadata.uid"), sandboxField(t, "awsmachine/grove-workers-b6t2w", ".metadata.ownerReferences[0].uid"))
	assert.Equal(t, "edge-south", sandboxField(t, "cluster/edge-south", ".spec.controlPlaneRef.name"))
	assert.Contains(t, sandboxTool(t, "kubectl", "describe", "ec2nodeclass", "search"), "term-matches-nothing")
	assert.Regexp(t, `READY +REASON(?s:.*)grove-ledger +False`, sandboxTool(t, "kubectl", "get", "awsmachines"))
	assert.NotContains(t, sandboxTool(t, "kubectl", "get", "ec2nodeclasses"), "builds", "it is rejected")
	assert.NotContains(t, sandboxTool(t, "kubectl", "get", "deployments", "-A"), "karpenter")
}

func sandboxFollowsChanges(t *testing.T) {
	t.Helper()
	ids := sandboxIDs(t)
	untag := func(subnets ...string) {
		sandboxTool(t, "aws", append([]string{"ec2", "delete-tags", "--tags", "Key=karpenter.sh/discovery", "--resources"}, subnets...)...)
	}
	watch := startCommand(t, strings.NewReader(""), "simulate", "--sandbox", "--watch", "--interval", "200ms")
	watch.await(t, "Watching")

	untag(ids["subnet-01a1"])
	watch.await(t, "EC2NodeClass/web: status written")
	assert.Equal(t, "subnet-01a2 subnet-01a3", sandboxField(t, "ec2nodeclass/web", ".status.subnets[*].id"))

	untag(ids["subnet-01a2"], ids["subnet-01a3"])
	watch.await(t, "EC2NodeClass/web is not ready")
	assert.Equal(t, "False", sandboxCondition(t, "ec2nodeclass/web", "SubnetsReady"))

	sandboxTool(t, "kubectl", "patch", "ec2nodeclass", "web", "--type=merge", "-p", `{"spec": {"subnetSelectorTerms": [{"id": "`+ids["subnet-01a2"]+`"}]}}`)
	watch.await(t, "✓ EC2NodeClass/web|EC2NodeClass/web is ready")
	assert.Equal(t, "subnet-01a2", sandboxField(t, "ec2nodeclass/web", ".status.subnets[*].id"))

	// The CLI's start takes several intervals, in which a loop would write.
	const written, version = "ec2nodeclasses,awsmachines,awsmanagedcontrolplanes,clusterresourcesets,clusterresourcesetbindings", ".items[*].metadata.resourceVersion"
	versions := sandboxField(t, written, version)
	sandboxTool(t, "aws", "ec2", "create-tags", "--tags", "Key=note,Value=idle", "--resources", ids["vpc-02b0"])
	sandboxTool(t, "aws", "sts", "get-caller-identity")
	assert.Equal(t, versions, sandboxField(t, written, version))

	// A load beside the watch sets all back. No pass may see it half done, in the emulator's ids.
	sandboxRun(t, "sandbox", "load", "--demo")
	watch.await(t, "web +ready, 3 subnets|subnet-01a1 +orchard-private-a")
	assert.NotContains(t, watch.text(), ids["subnet-01a1"])

	watch.interrupt()
	assert.Equal(t, 0, watch.wait())
}
