package sim_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	poolImage    = "iamInstanceProfile: grove-nodes, ami: {id: ami-0e01}"
	poolTemplate = "instanceType: m6i.large, " + poolImage
	groupSound   = "roleName: KarpenterNodeRole-orchard, amiType: AL2023_x86_64_STANDARD, eksNodegroupName: group"
)

// poolOwner is a MachinePool of two instances.
func poolOwner(kind, config, version string) string {
	return capaObject("", "MachinePool", "pool", fmt.Sprintf(`clusterName: fern, replicas: 2, providerIDList: ['aws:///a/i-1', 'aws:///a/i-2'],
  template: {spec: {clusterName: fern, version: %s, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: %s, name: join}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: %s, name: pool}}}`, version, config, kind))
}

func awsPool(template, more string) string {
	return capaObject("infrastructure.", "AWSMachinePool", "pool", "minSize: 1, maxSize: 4, awsLaunchTemplate: {"+template+"}, "+more)
}

func nodeGroup(spec string) string {
	return capaObject("infrastructure.", "AWSManagedMachinePool", "pool", spec)
}

func poolCluster() string {
	return documents(capaCluster, capaAWSCluster(capaAdopted), poolOwner("AWSMachinePool", "KubeadmConfig", "v1.34.2"))
}

func groupCluster() string {
	return documents(capaEKSCluster, capaControlPlane("version: v1.34, "+capaAdopted), poolOwner("AWSManagedMachinePool", "NodeadmConfig", "v1.34.2"))
}

func rulesOf(result report.Result) (rules []string) {
	for _, finding := range result.Findings {
		rules = append(rules, finding.Rule)
	}
	return rules
}

func TestPoolVerdicts(t *testing.T) {
	t.Parallel()
	fargate := func(spec string) string {
		return capaObject("infrastructure.", "AWSFargateProfile", "pool", "clusterName: fern, selectors: [{namespace: a}], "+spec)
	}
	const fargateRole = `Roles: [{RoleName: pods, AssumeRolePolicyDocument: {Statement: [{Effect: Allow, Action: 'sts:AssumeRole', Principal: {Service: eks-fargate-pods.amazonaws.com}}]}}]`
	for name, c := range map[string]struct {
		cluster, pool, rule string
		want                report.Verdict
	}{
		"a pool":             {poolCluster(), awsPool(poolTemplate, ""), "", report.Ready},
		"its key":            {poolCluster(), awsPool(poolTemplate+", sshKeyName: retired", ""), "key-pair-missing", report.NotReady},
		"its size":           {poolCluster(), strings.Replace(awsPool(poolTemplate, ""), "minSize: 1", "minSize: 3", 1), "pool-step-fails", report.NotReady},
		"its zone":           {poolCluster(), awsPool(poolTemplate, "availabilityZones: [eu-west-1c]"), "pool-step-fails", report.NotReady},
		"endless versions":   {poolCluster(), awsPool(poolTemplate+", enclaveOptions: {enabled: false}", ""), "pool-never-settles", report.Ready},
		"no owner":           {capaCluster, awsPool(poolTemplate, ""), "", report.Unknown},
		"a node group":       {groupCluster(), nodeGroup(groupSound), "", report.Ready},
		"its role":           {groupCluster(), nodeGroup("roleName: none"), "pool-role-unusable", report.NotReady},
		"Amazon Linux 2":     {groupCluster(), nodeGroup("roleName: KarpenterNodeRole-orchard"), "pool-step-fails", report.NotReady},
		"its architecture":   {groupCluster(), nodeGroup(groupSound + ", instanceType: m7g.large"), "pool-step-fails", report.NotReady},
		"Fargate":            {groupCluster(), fargate("roleName: pods"), "", report.Ready},
		"Fargate, in public": {groupCluster(), fargate("roleName: pods, subnetIDs: [subnet-01b1]"), "pool-step-fails", report.NotReady},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := scenario{manifests: documents(c.pool, c.cluster), facts: fargateRole}.simulate(t).Results[0]
			assert.Equal(t, c.want, result.Verdict, "%+v %+v", result.Rejections, result.Unchecked)
			assert.Equal(t, c.rule, strings.Join(rulesOf(result), " "), "%+v", result.Findings)
		})
	}
}

func TestPoolPlans(t *testing.T) {
	t.Parallel()
	pool, group := documents(poolCluster(), awsPool(poolTemplate, "")), documents(groupCluster(), nodeGroup(groupSound+", instanceType: m6i.large"))
	config := func(command string) string {
		return capaObject("bootstrap.", "NodeadmConfig", "join", "preNodeadmCommands: ["+command+"]")
	}
	withTemplate := documents(groupCluster(), nodeGroup(groupSound+", awsLaunchTemplate: {instanceType: m6i.large, ami: {id: ami-0a03}}"), config("a"))
	raised := documents(capaControlPlane("version: v1.35, "+capaAdopted), poolOwner("AWSManagedMachinePool", "NodeadmConfig", "v1.35.0"))
	for name, c := range map[string]struct {
		state, manifests, facts string
		replaced                int
		ignored                 bool
	}{
		"no edit":                     {state: pool, manifests: pool},
		"a type":                      {state: pool, manifests: awsPool("instanceType: m6i.xlarge, "+poolImage, ""), replaced: 2},
		"a type, with no refresh":     {state: pool, manifests: awsPool("instanceType: m6i.xlarge, "+poolImage, "refreshPreferences: {disable: true}"), ignored: true},
		"a tag on the cluster":        {state: pool, manifests: capaAWSCluster(capaAdopted + ", additionalTags: {team: a}"), replaced: 2},
		"a root volume":               {state: pool, manifests: awsPool(poolTemplate+", rootVolume: {size: 99}", ""), ignored: true},
		"a maximum":                   {state: pool, manifests: strings.Replace(awsPool(poolTemplate, ""), "maxSize: 4", "maxSize: 9", 1)},
		"a version, with a set image": {state: pool, manifests: poolOwner("AWSMachinePool", "KubeadmConfig", "v1.35.0")},
		"a group's version":           {state: group, manifests: raised, replaced: 2},
		"a version that it runs":      {state: group, manifests: raised, facts: "nodegroup: {clusterName: default_fern, nodegroupName: group, version: '1.35'}", ignored: true},
		"the control plane alone":     {state: group, manifests: capaControlPlane("version: v1.35, " + capaAdopted)},
		"a group's type":              {state: group, manifests: nodeGroup(groupSound + ", instanceType: m6i.xlarge"), ignored: true},
		"a group's user data":         {state: withTemplate, manifests: config("b"), replaced: 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rep := scenario{manifests: c.manifests, state: c.state, facts: c.facts}.plan(t)
			assert.Equal(t, c.replaced, rep.Summary.Replaced)
			assert.True(t, rep.Summary.Complete, "%+v", rep.Changes)
			warned := slices.ContainsFunc(rep.Results, func(result report.Result) bool { return len(findingsOf(result, "pool-edit-has-no-effect")) > 0 })
			assert.Equal(t, c.ignored, warned)
		})
	}
}

func TestAWSClusterAndItsLoadBalancer(t *testing.T) {
	t.Parallel()
	const onlyPrivate = "network: {vpc: {id: vpc-01a0}, subnets: [{id: subnet-01a1}, {id: subnet-01a2}]}"
	cluster := func(spec string) report.Result {
		return resultOf(t, scenario{manifests: documents(capaCluster, capaAWSCluster(spec))}.simulate(t), "AWSCluster", "fern")
	}
	sound := cluster(capaAdopted)
	assertSound(t, sound)
	assert.Equal(t, map[string]any{"eu-west-1a": map[string]any{"controlPlane": true}, "eu-west-1b": map[string]any{}}, at(sound, "status.failureDomains"))
	assertSound(t, cluster(onlyPrivate+", controlPlaneLoadBalancer: {scheme: internal, loadBalancerType: nlb}"))
	assertFinding(t, cluster(onlyPrivate), "load-balancer-refused", report.Error, "spec.controlPlaneLoadBalancer", "internet-facing")
	assertFinding(t, cluster(onlyPrivate+", controlPlaneLoadBalancer: {loadBalancerType: disabled}"), "no-control-plane-endpoint", report.Warning, "spec.controlPlaneEndpoint")

	machine := func(zone string) report.Result {
		owner := strings.Replace(capaMachine("version: v1.34.2, failureDomain: "+zone), "{name: one}", "{name: one, labels: {cluster.x-k8s.io/control-plane: ''}}", 1)
		return capaMachineResult(t, scenario{manifests: documents(capaCluster, capaAWSCluster(capaAdopted), owner, capaAWSMachine(capaSound))})
	}
	assertSound(t, machine("eu-west-1a"))
	assertFinding(t, machine("eu-west-1b"), "load-balancer-misses-zone", report.Error, "spec.subnet", "eu-west-1b")
}

func TestWithNoLoadBalancerOnlyAHostedControlPlaneGetsMachines(t *testing.T) {
	t.Parallel()
	machine := func(planeKind, state string) report.Result {
		cluster := capaObject("", "Cluster", "fern", "infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSCluster, name: fern}, "+
			"controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: "+planeKind+", name: fern}")
		infra := capaAWSCluster(capaAdopted + ", controlPlaneLoadBalancer: {loadBalancerType: disabled}, controlPlaneEndpoint: {host: api.example, port: 6443}")
		awsMachine := capaObject("infrastructure.", "AWSMachine", "one", capaSound)
		return capaMachineResult(t, scenario{manifests: documents(cluster, infra, capaMachine("version: v1.34.2"), awsMachine), state: state})
	}
	refused := machine("KubeadmControlPlane", "")
	assert.Equal(t, report.NotReady, refused.Verdict)
	assert.Contains(t, fmt.Sprint(refused.Findings), "APIServer ELB not available")
	assert.Equal(t, report.Unknown, machine("KamajiControlPlane", "").Verdict)
	hosted := capaObject("controlplane.", "KamajiControlPlane", "fern", "") + "status: {externalManagedControlPlane: true}\n"
	assert.Equal(t, report.Ready, machine("KamajiControlPlane", hosted).Verdict)
}
