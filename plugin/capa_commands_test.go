package plugin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const capaStack = `apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: fern}
spec: {controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: AWSManagedControlPlane, name: fern}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: AWSManagedControlPlane
metadata: {name: fern}
spec:
  region: eu-west-1
  version: v1.34
  network: {vpc: {availabilityZoneUsageLimit: 2}}
  addons: [{name: coredns, version: v1.12.3-eksbuild.1}]
`

func TestCAPAControlPlaneReadsAsAPlan(t *testing.T) {
	result := runWithInput(t, capaStack, "simulate", "--demo", "-f", "-")
	assert.Zero(t, result.code, result.stderr)
	assertGolden(t, "capa_control_plane", result.stdout)
}

func TestCAPADemoObjects(t *testing.T) {
	for name, c := range map[string]struct {
		args []string
		code int
	}{
		"capa_why_template":    {[]string{"why", "awsmt/grove-workers-v2"}, 0},
		"capa_why_machine":     {[]string{"why", "awsmachine/grove-ledger"}, 2},
		"capa_why_role":        {[]string{"why", "awsmcp/grove-lab"}, 2},
		"capa_render_template": {[]string{"render", "awsmt/grove-workers-v2"}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			result := run(t, append(c.args, "--demo")...)
			assert.Equal(t, c.code, result.code, result.stderr)
			assertGolden(t, name, result.stdout)
		})
	}
}

func TestCAPADemoPlan(t *testing.T) {
	result := run(t, "plan", "--demo", "-v")
	assert.Contains(t, result.stdout, "MachineDeployment grove-workers allows 1 at a time")
	assert.Regexp(t, `- delete +addon +coredns`, result.stdout)
}
