package sim_test

import (
	"fmt"
	"testing"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	capaAdopted = `network: {vpc: {id: vpc-01a0}, subnets: [{id: subnet-01a1}, {id: subnet-01a2}, {id: subnet-01b1}]}`
	capaSound   = `instanceType: m6i.large, iamInstanceProfile: grove-nodes`
	// capaCluster is a kubeadm cluster in the demo's VPC.
	capaCluster = `
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: fern}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSCluster, name: fern}}`
	capaEKSCluster = `
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: fern}
spec: {controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: AWSManagedControlPlane, name: fern}}`
)

func capaObject(group, kind, name, spec string) string {
	return fmt.Sprintf("apiVersion: %scluster.x-k8s.io/v1beta2\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n", group, kind, name, spec)
}

func capaAWSCluster(spec string) string {
	return capaObject("infrastructure.", "AWSCluster", "fern", "region: eu-west-1, "+spec)
}

func capaControlPlane(spec string) string {
	return capaObject("controlplane.", "AWSManagedControlPlane", "fern", "region: eu-west-1, "+spec)
}

func capaAWSMachine(spec string) string {
	return capaObject("infrastructure.", "AWSMachine", "one", spec)
}

func capaTemplate(name, spec string) string {
	return capaObject("infrastructure.", "AWSMachineTemplate", name, "template: {spec: {"+spec+"}}")
}

func capaMachineSpec(kind, name, more string) string {
	return fmt.Sprintf("clusterName: fern, bootstrap: {dataSecretName: join}, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: %s, name: %s}, %s", kind, name, more)
}

func capaMachine(more string) string {
	return capaObject("", "Machine", "one", capaMachineSpec("AWSMachine", "one", more))
}

// capaDeployment takes more of its own spec, then more of its Machines'.
func capaDeployment(template, own, machine string) string {
	return capaObject("", "MachineDeployment", "workers", fmt.Sprintf(
		"clusterName: fern, selector: {matchLabels: {pool: a}}, template: {metadata: {labels: {pool: a}}, spec: {%s}}, %s",
		capaMachineSpec("AWSMachineTemplate", template, machine), own))
}

// capaLaunch is one AWSMachine in the kubeadm cluster.
func capaLaunch(spec string) scenario {
	return scenario{manifests: documents(capaCluster, capaAWSCluster(capaAdopted), capaMachine("version: v1.34.2"), capaAWSMachine(spec))}
}

func capaMachineResult(t *testing.T, s scenario) report.Result {
	t.Helper()
	return resultOf(t, s.simulate(t), "AWSMachine", "one")
}

func capaEKS(spec string) scenario {
	return scenario{manifests: documents(capaEKSCluster, capaControlPlane(spec))}
}

func capaEKSResult(t *testing.T, s scenario) report.Result {
	t.Helper()
	return resultOf(t, s.simulate(t), "AWSManagedControlPlane", "fern")
}

func capaWith(s scenario, facts string, gates ...string) scenario {
	s.facts = facts
	s.adjust = func(input *sim.Input) {
		input.FeatureGates = map[string]bool{}
		for _, gate := range gates {
			input.FeatureGates[gate] = true
		}
	}
	return s
}

func capaLaunched(result report.Result, path string) any {
	return fieldpath.Get(result.Launch, path)
}

func capaActions(result report.Result, verb report.Verb, resourceType string) (names []string) {
	for _, action := range result.Actions {
		if action.Verb == verb && action.Type == resourceType {
			names = append(names, action.Name)
		}
	}
	return names
}

func capaUnchecked(result report.Result) string {
	return fmt.Sprint(result.Unchecked)
}
