package fleet

import "fmt"

func resource(apiVersion, kind, name string, spec object) object {
	return object{"apiVersion": apiVersion, "kind": kind, "metadata": object{"name": name, "labels": object{"fleet": "yes"}}, "spec": spec}
}

func reference(kind, name string) object {
	return object{"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": kind, "name": name}
}

// Machines invents one cluster on a VPC that it does not manage, with that many AWSMachines.
func Machines(count int) Files {
	const core, aws = "cluster.x-k8s.io/v1beta2", "infrastructure.cluster.x-k8s.io/v1beta2"
	infrastructure := resource(aws, "AWSCluster", "fleet", object{"region": "eu-west-1"})
	infrastructure["metadata"] = object{"name": "fleet", "annotations": object{"cluster.x-k8s.io/managed-by": "fleet"}}
	all := []object{resource(core, "Cluster", "fleet", object{"infrastructureRef": reference("AWSCluster", "fleet")}), infrastructure}
	for number := range count {
		name := fmt.Sprintf("machine-%04d", number)
		all = append(all,
			resource(core, "Machine", name, object{
				"clusterName": "fleet", "version": "v1.34.1", "bootstrap": object{"dataSecretName": name}, "infrastructureRef": reference("AWSMachine", name)}),
			resource(aws, "AWSMachine", name, object{
				"instanceType": "m6i.large", "iamInstanceProfile": "nodes", "ami": object{"id": id("ami", 0)},
				"subnet": object{"id": id("subnet", number%len(zones))}, "additionalSecurityGroups": []object{{"id": id("sg", 0)}}}))
	}
	return Files{Account: encode(Size{Classes: 20, InstanceTypes: 800}.account()), Manifests: list(all)}
}

// ResourceSets invents that many Clusters, and sets that each select all of them.
func ResourceSets(clusters, sets int) Files {
	var all []object
	for number := range clusters {
		all = append(all, resource("cluster.x-k8s.io/v1beta2", "Cluster", fmt.Sprintf("cluster-%04d", number), object{"paused": false}))
	}
	for number := range sets {
		name := fmt.Sprintf("addon-%02d", number)
		all = append(all,
			object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": object{"name": name},
				"data": object{"objects": "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: " + name + "\n"}},
			resource("addons.cluster.x-k8s.io/v1beta2", "ClusterResourceSet", name, object{
				"clusterSelector": object{"matchLabels": object{"fleet": "yes"}}, "resources": []object{{"kind": "ConfigMap", "name": name}}}))
	}
	return Files{Manifests: list(all)}
}
