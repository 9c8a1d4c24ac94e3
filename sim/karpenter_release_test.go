package sim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

func karpenterAt(version, env string) string {
	return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: karpenter, namespace: kube-system}, spec: {template: {spec: " +
		"{containers: [{name: controller, image: 'karpenter/controller:" + version + "', env: [" + env + "]}]}}}}"
}

func goingTo(s scenario, version string) scenario {
	s.adjust = func(input *sim.Input) { input.KarpenterVersion = version }
	return s
}

const (
	blankSubnets = "subnetSelectorTerms: [{tags: {}}]\n"
	validated    = "ValidationSucceeded"
)

func TestEachReleaseGivesItsOwnAnswer(t *testing.T) {
	t.Parallel()
	const noProfile = "role: null\ninstanceProfile: absent\n"
	for _, test := range []struct {
		version, env, spec string
		verdict            report.Verdict
		// condition is the type, then what conditionOf gives.
		condition string
	}{
		{"1.14.3", "", blankSubnets, report.Ready, ""},
		{"1.14.4", "", blankSubnets, report.NotReady, "SubnetsReady False/SubnetsNotFound"},
		{"1.10.3", "", blankSubnets, report.Unknown, ""},
		{"1.10.3", "", "", report.Ready, "PlacementGroupReady "},
		{"1.0.8", "", noProfile, report.Ready, validated + " "},
		{"1.14.1", "", noProfile, report.NotReady, validated + " Unknown/AwaitingReconciliation"},
		{"1.15.0", "", noProfile, report.NotReady, validated + " False/InstanceProfileNotFound"},
		{"1.6.2", "", scriptOf(17_000), report.Ready, ""},
		{"1.7.0", "", scriptOf(17_000), report.Unknown, ""},
		{"1.14.0", "", scriptOf(17_000), report.NotReady, validated + " Unknown/AwaitingReconciliation"},
		{"1.6.2", "", "ipPrefixCount: 1", report.Rejected, ""},
		{"1.7.0", "", "ipPrefixCount: 1", report.Unknown, ""},
		{"1.7.0", "", "", report.Ready, ""},
		{"1.14.4", "", "kubelet: {podPidsLimit: 9}", report.Rejected, ""},
		{"1.15.3", "", "kubelet: {podPidsLimit: 9}", report.Ready, ""},
		{"1.15.3", "", rocket + "kubelet: {podsPerCore: 2}", report.NotReady, validated + " False/UnsupportedKubeletConfiguration"},
		{"1.15.3", "", "kubelet: {maxPods: vcpus * 8}", report.NotReady, validated + " False/KubeletExpressionsDisabled"},
		{"1.15.3", "{name: AWS_FEATURE_GATES, value: NodeClassCEL=true}", "kubelet: {maxPods: vcpus * 8}", report.Unknown, ""},
		{"1.15.3", "{name: AWS_FEATURE_GATES, value: NodeClassCEL=true}", "kubelet: {maxPods: 20}", report.Ready, ""},
		{"1.16.0", "", "", report.Unknown, ""},
		{"1.16.0", "", "newField: 1", report.Unknown, ""},
		{"1.16.0", "", "subnetSelectorTerms: [{tags: {a: b}}]", report.NotReady, ""},
		{"nightly", "", "", report.Ready, ""},
	} {
		t.Run(fmt.Sprintf("%s %.40s", test.version, test.spec), func(t *testing.T) {
			t.Parallel()
			result := classCase{spec: test.spec, state: karpenterAt(test.version, test.env)}.result(t)
			assert.Equal(t, test.verdict, result.Verdict, "%+v %+v %+v", result.Rejections, result.Findings, result.Unchecked)
			if condition, want, given := strings.Cut(test.condition, " "); given {
				assert.Equal(t, want, conditionOf(result, condition))
			}
			if test.verdict == report.NotReady {
				assert.Equal(t, report.Error, result.Worst())
			}
		})
	}
}

func TestTheFlagOutranksTheDeployment(t *testing.T) {
	t.Parallel()
	s := classCase{spec: blankSubnets, state: karpenterAt("1.14.1", "")}.scenario(t)
	result := resultOf(t, goingTo(s, "1.14").simulate(t), "EC2NodeClass", "web")
	assertFinding(t, result, "term-skipped", report.Error, "spec.subnetSelectorTerms[0]", "1.14.4")
	_, err := sim.Simulate(t.Context(), goingTo(s, "newest").input(t))
	require.ErrorContains(t, err, "must read like 1.15")
}

func TestCRDsOlderThanTheController(t *testing.T) {
	t.Parallel()
	definition := func(operators string) string {
		return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: nodeclaims.karpenter.sh}
spec:
  group: karpenter.sh
  scope: Cluster
  names: {kind: NodeClaim, plural: nodeclaims}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              requirements:
                type: array
                items: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {operator: {type: string, enum: [` + operators + `]}}}`
	}
	old := definition("In, Gt")
	found := func(s scenario) (findings []report.Finding) {
		for _, result := range s.simulate(t).Results {
			findings = append(findings, findingsOf(result, "crd-older-than-controller")...)
		}
		return findings
	}
	with := func(state ...string) scenario {
		return classCase{pool: "{key: karpenter.k8s.aws/instance-generation, operator: Gt, values: ['5']}", state: documents(state...)}.scenario(t)
	}
	stale := with(old, karpenterAt("1.14.1", ""))
	require.Len(t, found(stale), 1)
	assert.Equal(t, report.Error, found(stale)[0].Severity)
	assert.Contains(t, found(stale)[0].Message, "Gte")
	assert.Empty(t, found(with(definition("In, Gt, Gte"), karpenterAt("1.14.1", ""))))
	assert.Empty(t, found(with(old, karpenterAt("1.8.2", ""))))
	assert.Empty(t, found(with(old)))
	rehearsed := found(goingTo(with(old, karpenterAt("1.8.2", "")), "1.14"))
	require.Len(t, rehearsed, 1)
	assert.Equal(t, report.Warning, rehearsed[0].Severity)
	stale.manifests = documents(stale.manifests, definition("In, Gt, Gte"))
	assert.Empty(t, found(stale))
}

func TestAnUpgradeOfKarpenter(t *testing.T) {
	t.Parallel()
	running := func(spec, manifests string) scenario {
		f := newFleet(t, spec)
		f.more = karpenterAt("1.14.1", "")
		return f.scenario(t, manifests)
	}
	// Both ways to ask for it must agree.
	for name, upgrade := range map[string]func(spec, manifests, version string) *report.Report{
		"the flag": func(spec, manifests, version string) *report.Report {
			return goingTo(running(spec, manifests), version).plan(t)
		},
		"a new image": func(spec, manifests, version string) *report.Report {
			return running(spec, documents(manifests, karpenterAt(version, ""))).plan(t)
		},
	} {
		rep := upgrade("", "", "1.15.3")
		assert.True(t, rep.Summary.Complete, "%s: %+v", name, rep.Changes)
		assert.Empty(t, fates(rep), name)
		assert.Equal(t, report.Update, changeOf(t, rep, "Deployment", "karpenter").Action, name)
		assertSound(t, resultOf(t, rep, "EC2NodeClass", "web"))

		rep = upgrade(rocket+"kubelet: {podsPerCore: 2}", "", "1.15.3")
		assertFinding(t, resultOf(t, rep, "EC2NodeClass", "web"), "refused-by-controller", report.Error, "spec.kubelet.podsPerCore")

		rep = upgrade("subnetSelectorTerms: [{tags: {}}, {id: subnet-01a1}]", "", "1.14.4")
		assert.Equal(t, []string{"b SubnetDrift", "c SubnetDrift"}, fates(rep), name)

		rep = upgrade("", nodeClass(t, "tags: {a: b}"), "1.15.3")
		assertFinding(t, resultOf(t, rep, "EC2NodeClass", "web"), "edit-lost-in-upgrade", report.Warning, "spec.tags.a")
		assert.Equal(t, everyNode("undecided"), fates(rep), name)

		rep = upgrade("", nodeClass(t, "tags: {a: b}"), "1.14.4")
		assert.Empty(t, findingsOf(resultOf(t, rep, "EC2NodeClass", "web"), "edit-lost-in-upgrade"), name)
		assert.Equal(t, 3, rep.Summary.Replaced, name)

		rep = upgrade("ipPrefixCount: 1", "", "1.6.2")
		assertFinding(t, resultOf(t, rep, "EC2NodeClass", "web"), "refused-after-upgrade", report.Warning, "spec.ipPrefixCount")

		rep = upgrade("", "", "1.16.0")
		assert.Equal(t, 3, rep.Summary.Undecided, name)
		assert.Equal(t, report.Unknown, resultOf(t, rep, "EC2NodeClass", "web").Verdict, name)
	}
}

func TestUnderTheHashOf115(t *testing.T) {
	t.Parallel()
	f := newFleet(t, "")
	f.version = "v6"
	f.more = karpenterAt("1.15.3", "")
	assert.Empty(t, fates(f.scenario(t, nodeClass(t, "kubelet: {}")).plan(t)))
	assert.Equal(t, everyNode("NodeClassDrift spec.kubelet.podPidsLimit"), fates(f.scenario(t, nodeClass(t, "kubelet: {podPidsLimit: 9}")).plan(t)))
}

func TestAnUpgradeOfKubernetesWithNoImage(t *testing.T) {
	t.Parallel()
	s := newFleet(t, "amiSelectorTerms: [{alias: al2023@v20260915}]").scenario(t, "")
	s.adjust = withVersion("1.35")
	rep := s.plan(t)
	assertFinding(t, resultOf(t, rep, "EC2NodeClass", "web"), "alias-has-no-image", report.Error, "spec.amiSelectorTerms[0].alias", "1.35")
	assert.Equal(t, report.Update, changeOf(t, rep, "EC2NodeClass", "web").Action)
}

func TestEachReleaseSchedulesInItsOwnWay(t *testing.T) {
	t.Parallel()
	twoZones := nodePool("{key: topology.kubernetes.io/zone, operator: Exists, minValues: 2}")
	inOneZone := cartDeployment(1, podSpec("1", "nodeSelector: {topology.kubernetes.io/zone: eu-west-1a}"))
	for version, verdict := range map[string]report.Verdict{"1.14.1": report.Ready, "1.14.3": report.NotReady, "1.15.0": report.NotReady} {
		s := scenario{manifests: documents(nodeClass(t, ""), twoZones, inOneZone), state: documents(karpenterAt(version, ""), systemNode, strings.ReplaceAll(systemNode, "system", "spare"))}
		result := resultOf(t, s.simulate(t), "Deployment", "cart")
		assert.Equal(t, verdict, result.Verdict, version)
		assert.Equal(t, verdict == report.NotReady, strings.Contains(fmt.Sprint(result.Findings), "minValues asks for 2"), version)
	}

	forADay := strings.Replace(runningPod("cart-0", "a", "1", ""), "labels:", "annotations: {karpenter.sh/do-not-disrupt: 24h}, labels:", 1)
	for version, blocked := range map[string]int{"1.11.0": 0, "1.12.0": 1} {
		rep := fleetWith(t, forADay, karpenterAt(version, "")).scenario(t, poolWith("", "expireAfter: 5h", "")).plan(t)
		require.Equal(t, 3, rep.Summary.Replaced, version)
		assert.Len(t, blockers(rep), blocked, version)
	}

	for gates, blocked := range map[string]int{"StaticCapacity=true": 3, "StaticCapacity=true,TerminateFirstDrift=true": 0} {
		f := fleetWith(t, karpenterAt("1.15.3", "{name: FEATURE_GATES, value: '"+gates+"'}"))
		const static = "replicas: 3\n  limits: {nodes: 3}"
		f.pool = poolWith("", "", static)
		assert.Len(t, blockers(f.scenario(t, poolWith("", "expireAfter: 5h", static)).plan(t)), blocked, gates)
	}
}

func TestOldReleasesOfferTypesThatTheFamilyCannotRun(t *testing.T) {
	t.Parallel()
	for version, findings := range map[string]int{"1.10.0": 0, "1.11.0": 1} {
		s := scenario{manifests: documents(nodeClass(t, ""), nodePool(onlyTypes("a1.large"))), state: karpenterAt(version, ""), bare: true}
		assert.Len(t, findingsOf(resultOf(t, s.simulate(t), "NodePool", "general"), "pool-launches-nothing"), findings, version)
	}
}

func TestANodeThatTwoChangesLeaveOpenCountsOnce(t *testing.T) {
	t.Parallel()
	f := fleetWith(t, karpenterAt("1.14.1", ""))
	rep := f.scenario(t, karpenterAt("1.16.0", "{name: CLUSTER_NAME, value: orchard}")).plan(t)
	assert.Equal(t, 3, rep.Summary.Undecided)
}
