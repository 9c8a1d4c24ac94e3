package sim_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	upAndRunning = "conditions: [{type: Launched, status: 'True'}, {type: Initialized, status: 'True'}]"
	launched     = "{type: Launched, status: 'True'}, "
	neverJoined  = launched + "{type: Registered, status: Unknown, reason: NodeNotFound}"
	lostSubnets  = "subnetSelectorTerms: [{tags: {tier: nowhere}}]"
)

func whyChain(t *testing.T, s scenario, kind, name string) []report.Result {
	t.Helper()
	return must(sim.Why(t.Context(), s.input(t), sim.Target{Kind: kind, Name: name})).Results
}

func kindsOf(results []report.Result) []string {
	var kinds []string
	for _, result := range results {
		kinds = append(kinds, result.Kind)
	}
	return kinds
}

// withClaim gives the fleet's NodeClaim a other conditions and timestamps.
func withClaim(s scenario, conditions, timestamps string) scenario {
	s.state = strings.Replace(s.state, upAndRunning, "conditions: ["+conditions+"]", 1)
	if timestamps != "" {
		s.state = strings.Replace(s.state, "creationTimestamp: '2026-11-01T00:00:00Z'", timestamps, 1)
	}
	return s
}

func TestWhyFollowsANodesLife(t *testing.T) {
	t.Parallel()
	const (
		justMade = "creationTimestamp: '2026-12-01T11:59:00Z'"
		noRoom   = "{type: Launched, status: Unknown, reason: InsufficientCapacityError, message: no m6i.large is left}"
		tainted  = launched + "{type: Registered, status: 'True'}, {type: Initialized, status: Unknown, message: taint agent/not-ready still exists}"
		draining = launched + "{type: Drained, status: Unknown, reason: Draining}"
	)
	for name, c := range map[string]struct {
		conditions, timestamps, rule, mention string
		severity                              report.Severity
	}{
		"no launch":          {noRoom, justMade, "node-not-launched", "no m6i.large is left", report.Error},
		"not yet launched":   {"{type: Launched, status: Unknown, reason: AwaitingReconciliation}", justMade, "node-not-launched", "Wait", report.Note},
		"never joined":       {neverJoined, "", "node-not-joined", "NodeNotFound", report.Error},
		"not yet joined":     {neverJoined, justMade, "node-not-joined", "Wait", report.Note},
		"a taint that stays": {tainted, "", "node-not-initialized", "agent/not-ready", report.Error},
		"a long drain":       {draining, "deletionTimestamp: '2026-12-01T06:00:00Z'", "node-terminating", "6h", report.Error},
		"a short drain":      {draining, "deletionTimestamp: '2026-12-01T11:50:00Z'", "node-terminating", "Draining", report.Note},
	} {
		t.Run(name, func(t *testing.T) {
			result := withClaim(newFleet(t, "").scenario(t, ""), c.conditions, c.timestamps).why(t, "NodeClaim", "a")
			assert.Equal(t, report.NotReady, result.Verdict)
			assertFinding(t, result, c.rule, c.severity, "", c.mention)
			assert.Len(t, result.Findings, 1)
		})
	}
}

func TestWhyReadsTheKubeletsWord(t *testing.T) {
	t.Parallel()
	withNode := func(ready string) scenario {
		f := newFleet(t, "")
		f.more = "{apiVersion: v1, kind: Node, metadata: {name: node-a}, status: {conditions: [{type: KernelDeadlock, status: 'False'}, " + ready + "]}}"
		return f.scenario(t, "")
	}
	for kind, name := range map[string]string{"NodeClaim": "a", "Node": "node-a"} {
		silent := withNode("{type: Ready, status: Unknown, message: Kubelet stopped posting}").why(t, kind, name)
		assertFinding(t, silent, "node-not-ready", report.Error, "", "Kubelet stopped posting")
		assert.Len(t, silent.Findings, 1)
		assertSound(t, withNode("{type: Ready, status: 'True'}").why(t, kind, name))
	}
}

func TestWhyLeadsFromANodeToItsClass(t *testing.T) {
	t.Parallel()
	broken := newFleet(t, "").scenario(t, nodeClass(t, lostSubnets))
	chain := whyChain(t, withClaim(broken, neverJoined, ""), "NodeClaim", "a")
	require.Equal(t, []string{"NodeClaim", "NodePool", "EC2NodeClass"}, kindsOf(chain))
	assert.NotEmpty(t, findingsOf(chain[2], "term-matches-nothing"))
	assert.Len(t, whyChain(t, broken, "NodeClaim", "a"), 1, "a node that runs is not the class's victim")
}

func TestWhyAPoolIsNotReady(t *testing.T) {
	t.Parallel()
	sound, pool := nodeClass(t, ""), nodePool("")
	stored := func(conditions string) string { return pool + "\nstatus: {conditions: [" + conditions + "]}" }
	for name, c := range map[string]struct {
		state, rule string
		verdict     report.Verdict
	}{
		"a sound class":     {documents(sound, pool), "", report.Ready},
		"no launch so far":  {documents(sound, stored("{type: NodeRegistrationHealthy, status: Unknown}")), "", report.Ready},
		"no class at hand":  {pool, "", report.Unknown},
		"a broken class":    {documents(nodeClass(t, lostSubnets), pool), "pool-class-not-ready", report.NotReady},
		"a missing class":   {documents(strings.Replace(sound, "name: web", "name: api", 1), pool), "pool-has-no-class", report.NotReady},
		"stored as failing": {documents(sound, stored("{type: ValidationSucceeded, status: 'False'}, {type: Ready, status: 'False'}")), "stored-failure", report.NotReady},
		"nodes that fail":   {documents(sound, stored("{type: NodeRegistrationHealthy, status: 'False'}, {type: Ready, status: 'True'}")), "pool-nodes-fail", report.Ready},
	} {
		t.Run(name, func(t *testing.T) {
			result := whyChain(t, scenario{state: c.state}, "NodePool", "general")[0]
			assert.Equal(t, c.verdict, result.Verdict)
			if c.rule == "" {
				assert.Empty(t, result.Findings)
			} else {
				assert.Len(t, findingsOf(result, c.rule), 1, "%+v", result.Findings)
			}
		})
	}
}

func storedFailing(t *testing.T, condition string) string {
	t.Helper()
	class := strings.Replace(nodeClass(t, ""), "name: web", "name: web\n  generation: 2", 1)
	return class + "\nstatus: {conditions: [{status: 'False', " + condition + "}, {type: Ready, status: 'False', observedGeneration: 2}]}"
}

func TestADenialThatOnlyTheClusterKnowsIsNotPromisedToHeal(t *testing.T) {
	t.Parallel()
	state := storedFailing(t, "type: ValidationSucceeded, reason: RunInstancesAuthCheckFailed")

	for _, result := range []report.Result{scenario{state: state}.why(t, "", "web"), scenario{state: state, manifests: nodeClass(t, "")}.plan(t).Results[0]} {
		assert.Equal(t, report.NotReady, result.Verdict)
		assert.Equal(t, "False/RunInstancesAuthCheckFailed", conditionOf(result, "ValidationSucceeded"))
		assertFinding(t, result, "stored-failure", report.Error, "", "RunInstancesAuthCheckFailed")
	}
	edited := scenario{state: state, manifests: nodeClass(t, "tags: {team: a}")}.plan(t).Results[0]
	assert.Equal(t, report.Unknown, edited.Verdict)
	assertFinding(t, edited, "stored-failure", report.Warning, "")
}

func TestAFailureThatFactsDecideHealsInAPlanAndStandsInWhy(t *testing.T) {
	t.Parallel()
	repaired := scenario{state: storedFailing(t, "type: SubnetsReady, reason: SubnetsNotFound")}
	assertSound(t, repaired.plan(t).Results[0])
	assertFinding(t, repaired.why(t, "", "web"), "stored-failure", report.Error, "", "SubnetsNotFound")

	outdated := strings.ReplaceAll(storedFailing(t, "type: SubnetsReady, observedGeneration: 2"), "observedGeneration: 2", "observedGeneration: 1")
	assertSound(t, scenario{state: outdated}.why(t, "", "web"))
}

func TestKarpenterTakesItsKubernetesVersionFromTheAPIServer(t *testing.T) {
	t.Parallel()
	imagesWith := func(adjust func(*sim.Input)) []string {
		return pluck(scenario{manifests: nodeClass(t, ""), adjust: adjust}.simulate(t).Results[0], "status.amis", "id")
	}
	served := imagesWith(func(input *sim.Input) { input.ServerVersion = "1.35" })
	assert.Equal(t, imagesWith(withVersion("1.35")), served)
	assert.NotEqual(t, imagesWith(nil), served)
	assert.Equal(t, imagesWith(nil), imagesWith(func(input *sim.Input) { input.ServerVersion, input.KubernetesVersion = "1.35", "1.34" }))
}

func TestAMachineThatAQuotaStopsIsNotPromisedAnInstance(t *testing.T) {
	t.Parallel()
	s := capaLaunch(capaSound)
	require.NotEmpty(t, resultOf(t, s.plan(t), "AWSMachine", "one").Actions)
	s.state = documents(s.state, capaAWSMachine(capaSound)+
		"\nstatus: {ready: false, conditions: [{type: InstanceReady, status: 'False', message: VcpuLimitExceeded, lastTransitionTime: '2026-11-20T09:00:00Z'}]}")

	result := resultOf(t, s.plan(t), "AWSMachine", "one")

	assert.Equal(t, report.NotReady, result.Verdict)
	assert.Empty(t, result.Actions)
	assert.Nil(t, at(result, "status.instanceState"))
}

func TestWhatIsNotSimulatedIsReadyOnlyIfItsControllerSaysSo(t *testing.T) {
	t.Parallel()
	for condition, want := range map[string]report.Verdict{
		"type: Paused, status: 'False'":    report.Unknown,
		"type: Available, status: 'True'":  report.Ready,
		"type: Available, status: 'False'": report.NotReady,
	} {
		state := capaDeployment("old", "replicas: 1", rolloutVersion) + "\nstatus: {conditions: [{" + condition + "}]}"
		assert.Equal(t, want, scenario{state: state}.why(t, "MachineDeployment", "workers").Verdict, condition)
	}
}

func TestASurveyFindsAllThatIsInTrouble(t *testing.T) {
	t.Parallel()
	f := fleetWith(t, pendingPod("999", ""))
	f.claimHashes = map[string]string{"a": "old"}
	s := f.scenario(t, "")
	s.state = strings.Replace(s.state, "  name: c\n", "  name: c\n  deletionTimestamp: '2026-11-02T00:00:00Z'\n", 1)
	rep, err := sim.Survey(t.Context(), s.input(t))
	require.NoError(t, err)
	assert.True(t, resultOf(t, rep, "Pod", "cart-0").Fails())
	assert.Contains(t, resultOf(t, rep, "NodeClaim", "c").Problem(), "terminating")
	assert.Equal(t, "1 of 3 nodes is drifted: NodeClassDrift", changeOf(t, rep, "EC2NodeClass", "web").Drift())
	assert.Nil(t, rep.Summary)

	quiet, err := sim.Survey(t.Context(), fleetWith(t).scenario(t, "").input(t))
	require.NoError(t, err)
	assert.Empty(t, quiet.Changes)
	require.Len(t, quiet.Results, 2)
	for _, result := range quiet.Results {
		assert.Empty(t, result.Problem(), result.Ref())
	}
}

func TestWhyTakesAWorkloadOfTheManifests(t *testing.T) {
	t.Parallel()
	result := fleetWith(t).scenario(t, cartDeployment(2, podSpec("999", ""))).why(t, "deploy", "cart")
	assertFinding(t, result, "pods-get-no-node", report.Error, "spec.template.spec", "too small")
	_, err := sim.Why(t.Context(), fleetWith(t).scenario(t, "").input(t), sim.Target{Kind: "deploy", Name: "cart"})
	require.ErrorContains(t, err, "give it with -f")
}

func TestTheEditOfAFindingMendsIt(t *testing.T) {
	t.Parallel()
	for spec, set := range map[string]string{
		"subnetSelectorTerms: [{tags: {karpenter.sh/discovery: Orchard}}]": `spec.subnetSelectorTerms[0].tags["karpenter.sh/discovery"]=orchard`,
		"securityGroupSelectorTerms: [{name: orchard-node}]":               "spec.securityGroupSelectorTerms[0].name=orchard-nodes",
		"role: KarpenterNodeRole-orchad":                                   "spec.role=KarpenterNodeRole-orchard",
		"subnetSelectorTerms: [{tags: {karpenter.sh/discovery: meadow}}]":  "",
		"securityGroupSelectorTerms: [{name: 'Orchard-n*'}]":               "",
	} {
		s := classCase{spec: spec}.scenario(t)
		broken := resultOf(t, s.simulate(t), "EC2NodeClass", "web")
		require.True(t, broken.Fails(), spec)
		assert.Equal(t, set, strings.TrimPrefix(broken.Findings[0].Edit.String(), "="), spec)
		if set != "" {
			s.adjust = func(input *sim.Input) { require.NoError(t, input.Manifests[0].Set(set)) }
			assertSound(t, resultOf(t, s.simulate(t), "EC2NodeClass", "web"))
		}
	}
}
