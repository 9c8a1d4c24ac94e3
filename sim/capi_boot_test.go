package sim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// bootFindings spells the findings of one rule, whichever result has them, as "Kind severity field".
func bootFindings(t *testing.T, s scenario, rule string) []string {
	t.Helper()
	var all []string
	for _, result := range s.simulate(t).Results {
		assert.Empty(t, result.Rejections, result.Ref())
		for _, finding := range findingsOf(result, rule) {
			all = append(all, fmt.Sprint(result.Kind, " ", finding.Severity, " ", finding.Field))
		}
	}
	return all
}

func workersBootedBy(kind, version string) string {
	reference := "configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: " + kind + ", name: boot}"
	return strings.Replace(capaDeployment("box", "", "version: "+version), "dataSecretName: join", reference, 1)
}

func bootTemplate(kind, spec string) string {
	return capaObject("bootstrap.", kind, "boot", "template: {spec: {"+spec+"}}")
}

func TestRemovedFlagsInEveryBootstrapKind(t *testing.T) {
	t.Parallel()
	const (
		rule    = "machine-kubelet-flag-removed"
		flag    = "pod-infra-container-image"
		kubeadm = "KubeadmConfigTemplate"
		joining = "joinConfiguration.nodeRegistration.kubeletExtraArgs"
	)
	inV1beta1 := func(object string) string { return strings.Replace(object, "v1beta2", "v1beta1", 1) }
	for _, test := range []struct{ kind, config, field string }{
		{kubeadm, bootTemplate(kubeadm, "joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: "+flag+", value: a}]}}"), joining + "[0]"},
		{kubeadm, inV1beta1(bootTemplate(kubeadm, "joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {"+flag+": a}}}")), joining + "." + flag},
		{"EKSConfigTemplate", bootTemplate("EKSConfigTemplate", "kubeletExtraArgs: {"+flag+": a}"), "kubeletExtraArgs." + flag},
		{"NodeadmConfigTemplate", bootTemplate("NodeadmConfigTemplate", "kubelet: {flags: [--"+flag+"=a]}"), "kubelet.flags[0]"},
		{mk8sTemplateKind, inV1beta1(bootTemplate(mk8sTemplateKind, mk8sInit("extraKubeletArgs: [--"+flag+"=a]"))), "initConfiguration.extraKubeletArgs[0]"},
	} {
		want := []string{test.kind + " error spec.template.spec." + test.field}
		today := scenario{manifests: documents(workersBootedBy(test.kind, "v1.34.2"), test.config)}
		assert.Empty(t, bootFindings(t, today, rule), test.kind)
		today.adjust = withVersion("1.35")
		assert.Equal(t, want, bootFindings(t, today, rule))
		raised := workersBootedBy(test.kind, "v1.35.0")
		assert.Equal(t, want, bootFindings(t, scenario{manifests: documents(raised, test.config)}, rule))
		assert.Equal(t, []string{"MachineDeployment error spec.template.spec.version"}, bootFindings(t, scenario{manifests: raised, state: test.config}, rule))
	}
}

func TestANodeadmConfigsSettings(t *testing.T) {
	t.Parallel()
	with := func(spec string) []string {
		return bootFindings(t, scenario{manifests: bootTemplate("NodeadmConfigTemplate", spec)}, "nodeadmconfig-invalid")
	}
	assert.Equal(t, []string{"NodeadmConfigTemplate error spec.template.spec.kubelet.config.maxPods"}, with("kubelet: {config: {maxPods: '9'}}"))
	assert.Empty(t, with("kubelet: {config: {maxPods: 9}}, containerd: {config: 'a = 1'}"))
}

func TestAPinnedImageAgainstItsMachines(t *testing.T) {
	t.Parallel()
	with := func(bootstrap, version, image, rule string) []string {
		template := capaTemplate("box", capaSound+", cloudInit: {insecureSkipSecretsManager: true}, ami: {id: "+image+"}")
		return bootFindings(t, scenario{manifests: documents(workersBootedBy(bootstrap, version), template)}, rule)
	}
	want := []string{"AWSMachineTemplate warning spec.template.spec.ami.id"}
	assert.Equal(t, want, with("KubeadmConfigTemplate", "v1.35.0", "ami-0e01", "image-for-another-version"))
	assert.Empty(t, with("KubeadmConfigTemplate", "v1.34.9", "ami-0e01", "image-for-another-version"))
	assert.Empty(t, with(mk8sTemplateKind, "v1.35.0", "ami-0e01", "image-for-another-version"))
	assert.Equal(t, want, with("EKSConfigTemplate", "v1.34.2", "ami-0a03", "image-of-another-family"))
	assert.Empty(t, with("NodeadmConfigTemplate", "v1.34.2", "ami-0a03", "image-of-another-family"))
}

func TestAClusterWithoutACloudControllerOrACNI(t *testing.T) {
	t.Parallel()
	cluster := strings.Replace(crsCluster("fern", ""), "spec: {",
		"spec: {controlPlaneRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane, name: plane}, ", 1)
	plane := capaObject("controlplane.", "KubeadmControlPlane", "plane", `version: v1.34.2,
  machineTemplate: {spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: box}}},
  kubeadmConfigSpec: {initConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: cloud-provider, value: external}]}}}`)
	set := crsSet("tools", "ApplyOnce", "one")
	installing := func(name string) string {
		return documents(set, crsConfigMap("one", "{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: "+name+", namespace: kube-system}}"))
	}
	const (
		proxy   = "{apiVersion: addons.cluster.x-k8s.io/v1alpha1, kind: HelmChartProxy, metadata: {name: a}, spec: {clusterSelector: {}, chartName: aws-cloud-controller-manager}}"
		warning = "Cluster warning spec.controlPlaneRef"
		note    = "Cluster note spec.controlPlaneRef"
	)
	for name, test := range map[string]struct{ more, cloud, cni string }{
		"a CNI alone":            {installing("calico-node"), warning, ""},
		"a controller alone":     {installing("aws-cloud-controller-manager"), "", note},
		"a chart beside the set": {documents(installing("cilium"), proxy), "", ""},
		"no set":                 {"", note, note},
		"a resource not at hand": {set, "", ""},
	} {
		s := scenario{manifests: documents(cluster, plane, test.more)}
		assert.Equal(t, test.cloud, strings.Join(bootFindings(t, s, "no-cloud-controller"), ""), name)
		assert.Equal(t, test.cni, strings.Join(bootFindings(t, s, "no-cni"), ""), name)
	}
}

func TestAMachinePoolsFlagsAreCheckedToo(t *testing.T) {
	t.Parallel()
	pool := func(version string) scenario {
		machines := strings.Replace(capaMachineSpec("AWSMachinePool", "many", "version: "+version), "dataSecretName: join",
			"configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: EKSConfig, name: boot}", 1)
		return scenario{manifests: documents(
			capaObject("", "MachinePool", "many", "clusterName: fern, template: {spec: {"+machines+"}}"),
			capaObject("bootstrap.", "EKSConfig", "boot", "kubeletExtraArgs: {pod-infra-container-image: a}"),
		)}
	}
	assert.Empty(t, bootFindings(t, pool("v1.34.2"), "machine-kubelet-flag-removed"))
	assert.Equal(t, []string{"EKSConfig error spec.kubeletExtraArgs.pod-infra-container-image"}, bootFindings(t, pool("v1.35.0"), "machine-kubelet-flag-removed"))
}
