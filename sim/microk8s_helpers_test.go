package sim_test

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	mk8sConfigKind   = "MicroK8sConfig"
	mk8sTemplateKind = "MicroK8sConfigTemplate"
	mk8sPlaneKind    = "MicroK8sControlPlane"

	mk8sCluster = `apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: farm}
spec:
  controlPlaneEndpoint: {host: farm.example.com, port: 6443}
  controlPlaneRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: MicroK8sControlPlane, name: plane}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSCluster, name: farm}
`
	mk8sUp      = "status: {infrastructureReady: true, conditions: [{type: ControlPlaneInitialized, status: 'True'}]}\n"
	mk8sRunning = "status: {phase: Running, addresses: [{type: ExternalIP, address: 192.0.2.1}, {type: InternalIP, address: 10.0.0.1}]}\n"
	mk8sReady   = "status: {ready: true, dataSecretName: kept}\n"
)

func mk8sInit(fields string) string {
	return "initConfiguration: {" + fields + "}"
}

func mk8sPlane(version string, replicas int, spec string) string {
	return fmt.Sprintf(`apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: MicroK8sControlPlane
metadata: {name: plane}
spec:
  version: %s
  replicas: %d
  machineTemplate: {infrastructureTemplate: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachineTemplate, name: box}}
  controlPlaneConfig: {%s}
`, version, replicas, spec)
}

func mk8sDeployment(name, version string) string {
	return fmt.Sprintf(`apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: {name: %s}
spec:
  clusterName: farm
  selector: {}
  template:
    spec:
      clusterName: farm
      version: %s
      bootstrap: {configRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: MicroK8sConfigTemplate, name: pool}}
      infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachineTemplate, name: box}
`, name, version)
}

func mk8sTemplate(spec string) string {
	return "apiVersion: bootstrap.cluster.x-k8s.io/v1beta1\nkind: MicroK8sConfigTemplate\nmetadata: {name: pool}\nspec: {template: {spec: {" + spec + "}}}\n"
}

func mk8sConfig(name, spec string) string {
	return fmt.Sprintf("apiVersion: bootstrap.cluster.x-k8s.io/v1beta1\nkind: MicroK8sConfig\nmetadata: {name: %s}\nspec: {%s}\n", name, spec)
}

// mk8sMachine names the config of its own name. It is of the control plane if that name starts with cp.
func mk8sMachine(name string) string {
	labels := ""
	if strings.HasPrefix(name, "cp") {
		labels = "cluster.x-k8s.io/control-plane: ''"
	}
	return fmt.Sprintf(`apiVersion: cluster.x-k8s.io/v1beta1
kind: Machine
metadata: {name: %[1]s, creationTimestamp: '2026-11-01T12:00:00Z', labels: {%[2]s}}
spec:
  clusterName: farm
  version: v1.32.4
  providerID: metal:///%[1]s
  bootstrap: {configRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: MicroK8sConfig, name: %[1]s}}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: MaasMachine, name: %[1]s}
`, name, labels)
}

func mk8sSecret(name, values string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: %s}\nstringData: {%s}\n", name, values)
}

type mk8sFile struct {
	Path        string `json:"path"`
	Content     string `json:"content"`
	Permissions string `json:"permissions"`
	Owner       string `json:"owner"`
}

type mk8sCloudInit struct {
	Files []mk8sFile `json:"write_files"`
	Run   []string   `json:"runcmd"`
	Boot  []string   `json:"bootcmd"`
}

func mk8sRead(t require.TestingT, result report.Result) mk8sCloudInit {
	require.NotNil(t, result.UserData, "rejections %+v", result.Rejections)
	var document mk8sCloudInit
	require.NoError(t, yaml.UnmarshalStrict([]byte(*result.UserData), &document), *result.UserData)
	return document
}
