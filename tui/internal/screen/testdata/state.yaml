apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: web, creationTimestamp: "2026-03-01T00:00:00Z"}
spec: {role: nodes, subnetSelectorTerms: [{tags: {tier: private}}]}
status:
  subnets: [{id: subnet-1, zone: eu-west-1a}]
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: batch, creationTimestamp: "2026-02-01T00:00:00Z"}
spec: {role: nodes, subnetSelectorTerms: [{tags: {tier: 私有}}]}
status:
  conditions:
  - {type: AMIsReady, status: "True"}
  - {type: SubnetsReady, status: "False", reason: SubnetsNotFound, message: "none matched \e]0;title\a"}
  - {type: Ready, status: "False", reason: UnhealthyDependents, message: SubnetsReady=False}
---
apiVersion: karpenter.sh/v1
kind: NodeClaim
metadata: {name: web-1}
spec: {nodeClassRef: {name: web}}
status: {conditions: [{type: Drifted, status: "True", reason: AMIDrift}]}
---
apiVersion: v1
kind: Event
metadata: {name: batch.1}
involvedObject: {apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, name: batch}
type: Warning
reason: NoSubnets
message: nothing matched
lastTimestamp: "2026-03-01T23:00:00Z"
source: {component: karpenter}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: AWSManagedControlPlane
metadata: {name: eks, namespace: default}
spec:
  network:
    vpc: {id: vpc-1, cidrBlock: 10.0.0.0/16}
    subnets:
    - {id: subnet-1, availabilityZone: eu-west-1a, cidrBlock: 10.0.1.0/24, isPublic: false}
    - {id: subnet-2, availabilityZone: eu-west-1a, cidrBlock: 10.0.2.0/24, isPublic: true, natGatewayId: nat-1}
    - {id: subnet-3, availabilityZone: eu-west-1b, cidrBlock: 10.0.3.0/24, isPublic: false}
---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSetBinding
metadata: {name: east, namespace: default}
spec:
  clusterName: east
  bindings: [{clusterResourceSetName: base, resources: [{kind: ConfigMap, name: cni, applied: true}, {kind: Secret, name: csi, applied: false}]}]
---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSetBinding
metadata: {name: west, namespace: default}
spec:
  clusterName: west
  bindings: [{clusterResourceSetName: base, resources: [{kind: ConfigMap, name: cni, applied: true}]}]
