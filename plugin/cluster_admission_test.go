package plugin_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// serverCase is a kind's specs. The test's server runs no webhook, so these are judged by the CRD alone.
type serverCase struct {
	kind, apiVersion string
	// first is applied, and somebody else then adds theirs.
	first, theirs string
	// second changes a field of first, and drops another.
	second string
	// invalid maps specs to words that both refusals must hold.
	invalid map[string]string
	// defaulted means that a webhook adds fields, which only our result has.
	defaulted bool
}

const serverClass = "role: r, amiSelectorTerms: [{alias: al2023@latest}], securityGroupSelectorTerms: [{id: sg-1}], "

var serverCases = []serverCase{{
	kind: "EC2NodeClass", apiVersion: "karpenter.k8s.aws/v1",
	first:  "{" + serverClass + "subnetSelectorTerms: [{id: subnet-1}, {id: subnet-2}], tags: {a: b, c: d}, metadataOptions: {httpTokens: optional}}",
	theirs: "{tags: {e: f}}",
	second: "{" + serverClass + "subnetSelectorTerms: [{id: subnet-3}], tags: {a: z}}",
	invalid: map[string]string{
		"{" + serverClass + "subnetSelectorTerms: []}":                                      "subnetSelectorTerms cannot be empty",
		"{" + serverClass + "subnetSelectorTerms: [{id: subnet-1}], instanceProfile: p}":    "must specify exactly one of ['role', 'instanceProfile']",
		"{" + serverClass + "subnetSelectorTerms: [{id: subnet-1}], tags: {a: 1}}":          "must be of type string",
		"{" + serverClass + "subnetSelectorTerms: [{id: subnet-1}], detailedMonitor: true}": `unknown field "spec.detailedMonitor"`,
	},
}, {
	kind: "AWSMachine", apiVersion: "infrastructure.cluster.x-k8s.io/v1beta2", defaulted: true,
	first: "{instanceType: m6i.large, additionalTags: {a: b, c: d}}", theirs: "{additionalTags: {e: f}}", second: "{instanceType: m6i.large, additionalTags: {a: z}}",
	invalid: map[string]string{"{instanceType: m}": "at least 2 chars", "{instanceType: m6i.large, tenancy: mine}": `Unsupported value: "mine"`},
}, {
	kind: "AWSMachineTemplate", apiVersion: "infrastructure.cluster.x-k8s.io/v1beta2", defaulted: true,
	first: "{template: {spec: {instanceType: m6i.large}}}", theirs: "{}", second: "{template: {spec: {instanceType: m6i.large}}}",
	invalid: map[string]string{"{template: {spec: {instanceType: 5}}}": "must be of type string"},
}, {
	kind: "AWSManagedControlPlane", apiVersion: "controlplane.cluster.x-k8s.io/v1beta2", defaulted: true,
	first:  "{region: eu-west-1, eksClusterName: x, version: v1.33, additionalTags: {a: b, c: d}}",
	theirs: "{additionalTags: {e: f}}",
	second: "{region: eu-west-1, eksClusterName: x, version: v1.34, additionalTags: {a: b}}",
	invalid: map[string]string{
		"{region: eu-west-1, eksClusterName: x, version: latest}":       "should match",
		"{region: eu-west-1, eksClusterName: x, tokenMethod: password}": "Unsupported value",
	},
}, {
	kind: "MicroK8sConfig", apiVersion: "bootstrap.cluster.x-k8s.io/v1beta1",
	first: "{initConfiguration: {riskLevel: edge, addons: [dns]}}", theirs: "{clusterConfiguration: {}}", second: "{initConfiguration: {addons: [rbac]}}",
	invalid: map[string]string{"{initConfiguration: {confinement: loose}}": "Unsupported value", "{initConfiguration: {joinTokenTTLInSecs: 0}}": "greater than or equal to 1"},
}, {
	kind: "MicroK8sConfigTemplate", apiVersion: "bootstrap.cluster.x-k8s.io/v1beta1",
	first: "{template: {spec: {initConfiguration: {IPinIP: true}}}}", theirs: "{}", second: "{template: {spec: {initConfiguration: {noProxy: a}}}}",
	invalid: map[string]string{"{template: {spec: {initConfiguration: {addons: dns}}}}": "must be of type array"},
}, {
	kind: "ClusterResourceSet", apiVersion: "addons.cluster.x-k8s.io/v1beta2", defaulted: true,
	first:   "{clusterSelector: {matchLabels: {a: b}}, resources: [{kind: Secret, name: a}, {kind: Secret, name: b}]}",
	theirs:  "{}",
	second:  "{clusterSelector: {matchLabels: {a: b}}, resources: [{kind: ConfigMap, name: c}]}",
	invalid: map[string]string{"{clusterSelector: {matchLabels: {a: b}}, resources: [{kind: Pod, name: a}]}": `Unsupported value: "Pod"`},
}, {
	kind: "ClusterResourceSetBinding", apiVersion: "addons.cluster.x-k8s.io/v1beta2",
	first: "{clusterName: a, bindings: [{clusterResourceSetName: s}]}", theirs: "{}", second: "{clusterName: a}",
	invalid: map[string]string{"{clusterName: a, bindings: [{resources: []}]}": "Required value"},
}}

func (c serverCase) file(t *testing.T, spec string) string {
	t.Helper()
	return writeFile(t, "manifest.yaml", fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: twin}\nspec: %s\n", c.apiVersion, c.kind, spec))
}

func (c serverCase) assertSameSpec(t *testing.T, spec string) {
	t.Helper()
	path := c.file(t, spec)
	// A server dry run of an update prints the merged object.
	var stored struct{ Spec map[string]any }
	require.NoError(t, json.Unmarshal([]byte(mustKubectl(t, "apply", "-f", path, "--dry-run=server", "-o", "json")), &stored))
	result := run(t, "plan", "-f", path, "-o", "json").report(t).Results[0]
	require.Empty(t, result.Rejections)
	planned, _ := result.Object["spec"].(map[string]any)
	if c.defaulted {
		planned = withoutWebhookDefaults(planned, stored.Spec)
	}
	assert.Equal(t, stored.Spec, planned)
}

// withoutWebhookDefaults drops the fields that only ours has, but for tags, which show the merge.
func withoutWebhookDefaults(ours, servers map[string]any) map[string]any {
	kept := map[string]any{}
	for key, theirs := range servers {
		kept[key] = ours[key]
		ourFields, _ := ours[key].(map[string]any)
		if theirFields, ok := theirs.(map[string]any); ok && !strings.HasSuffix(key, "Tags") {
			kept[key] = withoutWebhookDefaults(ourFields, theirFields)
		}
	}
	return kept
}

func (c serverCase) assertSameRefusals(t *testing.T) {
	t.Helper()
	for spec, words := range c.invalid {
		path := c.file(t, spec)
		assert.Contains(t, runKubectl(t, "apply", "-f", path, "--dry-run=server").stderr, words)
		result := run(t, "plan", "-f", path, "-o", "json").report(t).Results[0]
		assert.Equal(t, report.Rejected, result.Verdict, spec)
		assert.Contains(t, fmt.Sprint(result.Rejections), words)
	}
}

func TestClusterAdmitsAndMergesAsThePlanDoes(t *testing.T) {
	useCluster(t)
	for _, c := range serverCases {
		t.Run(c.kind, func(t *testing.T) {
			c.assertSameSpec(t, c.first)
			c.assertSameRefusals(t)

			path := c.file(t, c.first)
			mustKubectl(t, "apply", "-f", path)
			t.Cleanup(func() { mustKubectl(t, "delete", "-f", path) })
			mustKubectl(t, "patch", "-f", path, "--type=merge", "-p", "spec: "+c.theirs)

			c.assertSameSpec(t, c.second)
			c.assertSameRefusals(t)
		})
	}
}
