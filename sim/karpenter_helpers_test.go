package sim_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const soundClassSpec = `
role: KarpenterNodeRole-orchard
amiSelectorTerms: [{alias: al2023@v20261110}]
subnetSelectorTerms: [{tags: {karpenter.sh/discovery: orchard}}]
securityGroupSelectorTerms: [{tags: {karpenter.sh/discovery: orchard}}]
`

// nodeClass is the sound EC2NodeClass "web" with some fields of its spec replaced. A null removes one.
func nodeClass(t testing.TB, spec string) string {
	t.Helper()
	var merged, edits map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(soundClassSpec), &merged))
	require.NoError(t, yaml.Unmarshal([]byte(spec), &edits))
	maps.Copy(merged, edits)
	maps.DeleteFunc(merged, func(_ string, value any) bool { return value == nil })
	return asYAML(t, map[string]any{"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass", "metadata": map[string]any{"name": "web"}, "spec": merged})
}

func asYAML(t testing.TB, value any) string {
	t.Helper()
	text, err := yaml.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

// nodePool is the pool "general", which uses the class "web".
func nodePool(requirements string) string {
	return fmt.Sprintf(`apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: general}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: web}
      requirements: [%s]
`, requirements)
}

// classCase is a scenario around the class "web".
type classCase struct {
	spec, facts, state string
	// pool holds the requirements of the pool "general". With none there is no pool.
	pool    string
	bare    bool
	version string
}

func (c classCase) scenario(t testing.TB) scenario {
	t.Helper()
	s := scenario{manifests: nodeClass(t, c.spec), facts: c.facts, state: c.state, bare: c.bare}
	if c.pool != "" {
		s.manifests = documents(s.manifests, nodePool(c.pool))
	}
	s.adjust = withVersion(c.version)
	return s
}

func (c classCase) result(t testing.TB) report.Result {
	t.Helper()
	return resultOf(t, c.scenario(t).simulate(t), "EC2NodeClass", "web")
}

const (
	anyArch   = "{key: kubernetes.io/arch, operator: Exists}"
	onlyArm   = "{key: kubernetes.io/arch, operator: In, values: [arm64]}"
	onlyIntel = "{key: kubernetes.io/arch, operator: In, values: [amd64]}"
	// ownImage is x86_64, with a root volume of 40 GiB.
	ownImage  = "amiFamily: AL2023\namiSelectorTerms: [{id: ami-0c02}]\n"
	roomyRoot = "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 40Gi}}]\n"
	rocket    = "amiSelectorTerms: [{alias: bottlerocket@v1.49.0}]\n"
)

func imageFact(id, name, more string) string {
	return fmt.Sprintf("{ImageId: %s, Name: %s, State: available, CreationDate: '2026-11-20T00:00:00Z', BlockDeviceMappings: [{DeviceName: /dev/xvda, Ebs: {VolumeSize: 8}}], %s}", id, name, more)
}

func subnetFact(id, zone string, free int, more string) string {
	return fmt.Sprintf("{SubnetId: %s, VpcId: vpc-01a0, AvailabilityZone: eu-west-1%s, AvailabilityZoneId: euw1-az%d, AvailableIpAddressCount: %d, %s}", id, zone, zone[0]-'a'+1, free, more)
}

func withVersion(version string) func(*sim.Input) {
	return func(input *sim.Input) { input.KubernetesVersion = version }
}
