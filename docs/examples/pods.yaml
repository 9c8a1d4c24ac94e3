# More of the demo's state: one of its nodes, a pod that runs there, and a pod that is pending.
apiVersion: v1
kind: Node
metadata:
  name: ip-10-40-0-20
  labels: {karpenter.sh/nodepool: general, karpenter.sh/initialized: "true", karpenter.sh/registered: "true", node.kubernetes.io/instance-type: m6i.large}
spec: {providerID: "aws:///eu-west-1a/i-01a1"}
status:
  allocatable: {cpu: 1930m, memory: 7Gi, pods: "29"}
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Pod
metadata:
  name: cart-0
  namespace: shop
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: cart, uid: cart}]
spec:
  nodeName: ip-10-40-0-20
  containers: [{name: cart, image: cart, resources: {requests: {cpu: 1500m}}}]
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata: {name: trainer, namespace: shop}
spec:
  nodeSelector: {karpenter.k8s.aws/instance-category: g}
  containers: [{name: trainer, image: trainer, resources: {requests: {cpu: "1"}}}]
status:
  phase: Pending
  conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]
