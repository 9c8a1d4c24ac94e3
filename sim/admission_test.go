package sim_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/aws/karpenter-provider-aws/pkg/apis"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

func TestRejections(t *testing.T) {
	t.Parallel()
	retyped := func(apiVersion, kind string) string {
		return strings.NewReplacer("karpenter.k8s.aws/v1", apiVersion, "EC2NodeClass", kind).Replace(nodeClass(t, ""))
	}
	const use = "use kind EC2NodeClass with apiVersion karpenter.k8s.aws/v1"
	for name, test := range map[string]struct{ manifest, field, message string }{
		"wrong case":          {nodeClass(t, "userdata: x"), "spec.userdata", `unknown field "spec.userdata"; did you mean "userData"?`},
		"no plural":           {nodeClass(t, "blockDeviceMapping: []"), "spec.blockDeviceMapping", `"blockDeviceMappings"`},
		"misplaced":           {nodeClass(t, "maxPods: 10"), "spec.maxPods", "did you mean spec.kubelet.maxPods?"},
		"outdented":           {nodeClass(t, "") + "tags: {}\n", "tags", "did you mean spec.tags?"},
		"in metadata":         {strings.Replace(nodeClass(t, ""), "  name: web", "  name: web\n  lables: {}", 1), "metadata.lables", `"labels"`},
		"an unquoted tag":     {nodeClass(t, "tags: {a.b/c: true}"), `spec.tags["a.b/c"]`, "must be of type string"},
		"an unquoted label":   {strings.Replace(nodeClass(t, ""), "  name: web", "  name: web\n  labels: {v: 1.30}", 1), "metadata.labels.v", "put the value in quotes"},
		"a CEL rule":          {nodeClass(t, "amiSelectorTerms: [{id: ami-1}]"), "spec", "must specify amiFamily"},
		"a required field":    {nodeClass(t, "subnetSelectorTerms: null"), "spec.subnetSelectorTerms", "Required value"},
		"a bad name":          {strings.Replace(nodeClass(t, ""), "name: web", "name: Web", 1), "metadata.name", "RFC 1123"},
		"a pool":              {nodePool("{key: a, operator: in}"), "spec.template.spec.requirements[0].operator", "Unsupported value"},
		"an old version":      {retyped("karpenter.k8s.aws/v1beta1", "EC2NodeClass"), "apiVersion", use},
		"an old kind":         {retyped("karpenter.k8s.aws/v1alpha1", "AWSNodeTemplate"), "kind", use},
		"the kind's case":     {retyped("karpenter.k8s.aws/v1", "Ec2NodeClass"), "kind", use},
		"the pool's group":    {retyped("karpenter.sh/v1", "EC2NodeClass"), "apiVersion", use},
		"a misspelt group":    {retyped("karpenter.k8s.aws.com/v1", "EC2NodeClass"), "apiVersion", use},
		"the old pool's kind": {retyped("karpenter.sh/v1alpha5", "Provisioner"), "kind", "use kind NodePool with apiVersion karpenter.sh/v1"},
	} {
		t.Run(name, func(t *testing.T) {
			rep := scenario{manifests: test.manifest}.simulate(t)
			require.Len(t, rep.Results, 1)
			result := rep.Results[0]
			assert.Equal(t, report.Rejected, result.Verdict)
			require.Len(t, result.Rejections, 1)
			assert.Equal(t, test.field, result.Rejections[0].Field)
			assert.Contains(t, result.Rejections[0].Message, test.message)
			assert.Regexp(t, `^in.yaml:\d+$`, result.Rejections[0].Source.String())
		})
	}
}

func TestAnExportedManifestLosesWhatTheServerSets(t *testing.T) {
	t.Parallel()
	exported := strings.Replace(nodeClass(t, ""), "  name: web", "  name: web\n  namespace: nodes\n  uid: abc\n  generation: 7\n  resourceVersion: '9'", 1) + "status: {subnets: [{id: old, zone: a}]}\n"
	result := scenario{manifests: exported}.simulate(t).Results[0]
	assertSound(t, result)
	assert.Equal(t, map[string]any{"name": "web", "generation": int64(1)}, at(result, "metadata"))
	assert.Equal(t, privateSubnets, pluck(result, "status.subnets", "id"))
	assert.Equal(t, "required", at(result, "spec.metadataOptions.httpTokens"))
}

func TestUpdatesMergeAsKubectlApplyDoes(t *testing.T) {
	t.Parallel()
	stored := func(metadata string) string {
		return strings.Replace(nodeClass(t, "tags: {ours: a, theirs: b}"), "  name: web", "  name: web\n"+metadata, 1)
	}
	const lastApplied = `  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"tags":{"ours":"a"}}}'}`
	for name, test := range map[string]struct {
		state string
		want  map[string]any
	}{
		"only what was applied is removed": {stored("  uid: abc\n" + lastApplied), map[string]any{"theirs": "b", "new": "c"}},
		"an old manifest was all applied":  {stored(""), map[string]any{"new": "c"}},
		"nothing is known to be applied":   {stored("  uid: abc"), map[string]any{"ours": "a", "theirs": "b", "new": "c"}},
	} {
		t.Run(name, func(t *testing.T) {
			result := classCase{spec: "tags: {new: c}", state: test.state}.result(t)
			assert.Equal(t, test.want, at(result, "spec.tags"))
			assert.Equal(t, int64(2), at(result, "metadata.generation"))
			assert.Equal(t, len(test.want) == 3, strings.Contains(fmt.Sprint(result.Unchecked), "the removal of spec.tags.ours and spec.tags.theirs"))
		})
	}
}

func TestUpdateRulesAndRatcheting(t *testing.T) {
	t.Parallel()
	pool := nodePool("")
	rejected := scenario{state: pool, manifests: strings.Replace(pool, "kind: EC2NodeClass", "kind: Other", 1)}.simulate(t).Results[0]
	assert.Contains(t, rejected.Rejections[0].Message, "immutable")

	const bad = "metadataOptions: {httpPutResponseHopLimit: 99}\n"
	assert.Equal(t, report.Rejected, classCase{spec: bad}.result(t).Verdict)
	assert.Empty(t, classCase{spec: bad + "tags: {a: b}", state: nodeClass(t, bad)}.result(t).Rejections, "a bad value that is left alone passes")
}

func TestTheClustersOwnCRDComesFirst(t *testing.T) {
	t.Parallel()
	newer := strings.Replace(string(apis.EC2NodeClassCRD), "                amiFamily:\n", "                novelty: {type: string}\n                amiFamily:\n", 1)
	assert.Equal(t, report.Rejected, classCase{spec: "novelty: x"}.result(t).Verdict)
	assertSound(t, classCase{spec: "novelty: x", state: newer}.result(t))

	fleet := newFleet(t, "")
	change := changeOf(t, scenario{manifests: nodeClass(t, "novelty: x"), state: documents(newer, fleet.state(t)), facts: fleet.facts()}.plan(t), "EC2NodeClass", "web")
	require.Len(t, change.Undecided, 3)
	assert.Contains(t, change.Undecided[0].Why, "spec.novelty")
}

func TestLeftoversOfTemplatesAndPasting(t *testing.T) {
	t.Parallel()
	const field = `spec.subnetSelectorTerms[0].tags.tier`
	tier := func(value string) report.Result {
		return classCase{spec: "subnetSelectorTerms: [{tags: {tier: '" + value + "'}}]"}.result(t)
	}
	assertFinding(t, tier("${TIER}"), "unrendered-placeholder", report.Warning, field, "${TIER}", "--var")
	assertFinding(t, tier("{{ .Values.tier }}"), "unrendered-placeholder", report.Warning, field, ".Values.tier")
	assertFinding(t, tier("“private”"), "pasted-character", report.Warning, field, "“private”")
	assertSound(t, classCase{spec: "userData: 'echo “${HOME}” {{ x }}'\ntags: {owner: l’équipe}"}.result(t))
}

func TestTheSameObjectTwice(t *testing.T) {
	t.Parallel()
	rep := scenario{manifests: documents(nodeClass(t, "tags: {a: b}"), nodeClass(t, "tags: {c: d}"))}.simulate(t)
	require.Len(t, rep.Results, 1)
	assert.Equal(t, map[string]any{"c": "d"}, at(rep.Results[0], "spec.tags"))
	assertFinding(t, rep.Results[0], "defined-twice", report.Warning, "metadata.name", "in.yaml:1")
	assertSound(t, scenario{manifests: documents(nodeClass(t, ""), nodeClass(t, ""))}.simulate(t).Results[0])
}

func TestOtherKindsAreSkipped(t *testing.T) {
	t.Parallel()
	rep := scenario{manifests: documents("{apiVersion: apps/v1, kind: Deployment, metadata: {name: shop}}", "{apiVersion: eks.amazonaws.com/v1, kind: NodeClass, metadata: {name: auto}}")}.simulate(t)
	assert.Empty(t, rep.Results)
	require.Len(t, rep.Skipped, 2)
	assert.Contains(t, rep.Skipped[1].Why, "Auto Mode")
}

func TestTargetsTakeKubectlsSpellings(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"web"}, {"ec2nc/web"}, {"EC2NodeClasses", "web"}, {"ec2nodeclass.karpenter.k8s.aws/web"}, {"ec2nodeclasses.v1.karpenter.k8s.aws/web"}} {
		target, err := sim.ParseTarget(args...)
		require.NoError(t, err)
		assert.Equal(t, sim.Target{Kind: "EC2NodeClass", Name: "web"}, target, args)
	}
	_, err := sim.ParseTarget("ingress/web")
	require.ErrorContains(t, err, "not one of the kinds")
	_, err = sim.Why(t.Context(), classCase{}.scenario(t).input(t), sim.Target{Name: "wbe"})
	require.ErrorContains(t, err, "they have web")
}

func TestEngineVersionsAreThoseOfGoMod(t *testing.T) {
	t.Parallel()
	goMod, err := os.ReadFile("../go.mod")
	require.NoError(t, err)
	for module, engine := range map[string]string{
		"github.com/aws/karpenter-provider-aws": "karpenter", "sigs.k8s.io/karpenter": "karpenter",
		"sigs.k8s.io/cluster-api-provider-aws/v2": "cluster-api-provider-aws", "sigs.k8s.io/cluster-api": "cluster-api",
	} {
		assert.Contains(t, string(goMod), "\t"+module+" "+sim.Engines()[engine]+"\n")
	}
}
