# Objects of every kind, as a cluster would hold them. The tests read them as --state, and load them into an API server.
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: api
  creationTimestamp: "2026-03-01T00:00:00Z"
  labels: {team: books}
spec:
  role: library-nodes
  amiSelectorTerms: [{id: ami-0000aaaa}]
  amiFamily: AL2023
  subnetSelectorTerms: [{tags: {tier: private}}]
  securityGroupSelectorTerms: [{id: sg-0000aaaa}]
  tags: {team: books, cost: "7"}
status:
  subnets: [{id: subnet-0000aaaa, zone: eu-west-1a}, {id: subnet-0000bbbb, zone: eu-west-1a}, {id: subnet-0000cccc, zone: eu-west-1b}]
  securityGroups: [{id: sg-0000aaaa, name: library-nodes}]
  amis: [{id: ami-0000aaaa, name: node-1, requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]}]
  instanceProfile: library_1
  conditions:
    - {type: SubnetsReady, status: "True", reason: SubnetsReady, message: "", observedGeneration: 1, lastTransitionTime: "2026-03-01T00:00:05Z"}
    - {type: Ready, status: "True", reason: Ready, message: "", observedGeneration: 1, lastTransitionTime: "2026-03-01T00:00:05Z"}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: batch
  generation: 2
  creationTimestamp: "2026-02-01T00:00:00Z"
  annotations: {argocd.argoproj.io/tracking-id: "nodes:karpenter.k8s.aws/EC2NodeClass:/batch"}
spec:
  role: library-batch
  amiSelectorTerms: [{alias: al2023@latest}]
  subnetSelectorTerms: [{tags: {tier: privat}}]
  securityGroupSelectorTerms: [{id: sg-0000aaaa}]
  userData: |
    #!/bin/sh
    echo hello
status:
  conditions:
    - {type: Ready, status: "False", reason: UnhealthyDependents, message: SubnetsReady=False, observedGeneration: 1, lastTransitionTime: "2026-03-09T23:00:00Z"}
    - {type: ValidationSucceeded, status: "False", reason: DependenciesNotReady, message: "", observedGeneration: 2, lastTransitionTime: "2026-03-09T23:00:00Z"}
    - {type: SubnetsReady, status: "False", reason: SubnetsNotFound, message: no match, observedGeneration: 2, lastTransitionTime: "2026-03-09T23:00:00Z"}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: serving}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: api}
      requirements: []
---
apiVersion: karpenter.sh/v1
kind: NodeClaim
metadata:
  name: serving-1
  labels: {karpenter.sh/nodepool: serving, node.kubernetes.io/instance-type: m6i.large, topology.kubernetes.io/zone: eu-west-1a}
spec:
  nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: api}
  requirements: []
status:
  nodeName: node-1
  imageID: ami-0000aaaa
  providerID: aws:///eu-west-1a/i-0000aaaa
  conditions:
    - {type: Launched, status: "True", reason: Launched, message: "", lastTransitionTime: "2026-03-02T00:00:00Z"}
    - {type: Ready, status: "True", reason: Ready, message: "", lastTransitionTime: "2026-03-02T00:00:00Z"}
---
apiVersion: karpenter.sh/v1
kind: NodeClaim
metadata:
  name: serving-2
  labels: {karpenter.sh/nodepool: serving, node.kubernetes.io/instance-type: m6i.large, topology.kubernetes.io/zone: eu-west-1b}
spec:
  nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: api}
  requirements: []
status:
  nodeName: node-2
  imageID: ami-0000ffff
  providerID: aws:///eu-west-1b/i-0000bbbb
  conditions:
    - {type: Launched, status: "True", reason: Launched, message: "", lastTransitionTime: "2026-03-02T00:00:00Z"}
    - {type: Drifted, status: "True", reason: AMIDrift, message: AMIDrift, lastTransitionTime: "2026-03-09T00:00:00Z"}
    - {type: Ready, status: "True", reason: Ready, message: "", lastTransitionTime: "2026-03-02T00:00:00Z"}
---
apiVersion: v1
kind: Event
metadata: {name: batch.1, namespace: default}
involvedObject: {apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, name: batch}
type: Warning
reason: NoSubnets
message: nothing matched
count: 3
source: {component: karpenter}
lastTimestamp: "2026-03-09T23:30:00Z"
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: loans, namespace: library, labels: {region: west}}
spec:
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: AWSManagedControlPlane, name: loans-eks}
  infrastructureRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: AWSManagedControlPlane, name: loans-eks}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: AWSManagedControlPlane
metadata: {name: loans-eks, namespace: library, creationTimestamp: "2026-01-01T00:00:00Z"}
spec:
  region: eu-west-1
  eksClusterName: loans
  version: v1.34
  roleName: library-control-plane
  controlPlaneEndpoint: {host: "https://loans.example.com", port: 443}
  network:
    vpc: {id: vpc-0000aaaa}
    subnets:
      - {id: subnet-0000aaaa, availabilityZone: eu-west-1a, cidrBlock: 10.0.0.0/20, isPublic: false}
      - {id: subnet-0000dddd, availabilityZone: eu-west-1b, cidrBlock: 10.0.16.0/20, isPublic: true}
status:
  ready: true
  version: "1.33"
  bastion: {id: i-0000cccc, publicIp: 203.0.113.7}
  networkStatus:
    securityGroups:
      node: {id: sg-0000bbbb, name: loans-node}
  conditions:
    - {type: Ready, status: "True", lastTransitionTime: "2026-01-01T00:20:00Z"}
    - {type: EKSControlPlaneUpdating, status: "True", lastTransitionTime: "2026-03-09T23:50:00Z"}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: workers, namespace: library}
spec:
  clusterName: loans
  replicas: 1
  selector: {matchLabels: {pool: workers}}
  template:
    metadata: {labels: {pool: workers}}
    spec:
      clusterName: loans
      version: v1.33.2
      bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: MicroK8sConfigTemplate, name: worker}}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: worker}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: worker, namespace: library}
spec:
  template:
    spec: {instanceType: m6i.large, iamInstanceProfile: library-nodes}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: MicroK8sConfigTemplate
metadata: {name: worker, namespace: library}
spec:
  template:
    spec: {}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: workers-a
  namespace: library
  labels: {cluster.x-k8s.io/cluster-name: loans, cluster.x-k8s.io/deployment-name: workers}
spec:
  clusterName: loans
  version: v1.33.2
  bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: MicroK8sConfig, name: workers-a}}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachine, name: workers-a}
status:
  phase: Running
  nodeRef: {name: node-a}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachine
metadata:
  name: workers-a
  namespace: library
  creationTimestamp: "2026-03-08T00:00:00Z"
  labels: {cluster.x-k8s.io/cluster-name: loans}
spec:
  instanceType: m6i.large
  instanceID: i-0000dddd
  iamInstanceProfile: library-nodes
  ami: {id: ami-0000aaaa}
  subnet: {id: subnet-0000aaaa}
  spotMarketOptions: {}
status:
  ready: true
  instanceState: running
  addresses: [{type: InternalIP, address: 10.0.0.9}]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: MicroK8sConfig
metadata: {name: workers-a, namespace: library}
spec:
  initConfiguration: {confinement: strict, riskLevel: candidate}
status:
  ready: true
  dataSecretName: workers-a
---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata: {name: basics, namespace: library}
spec:
  strategy: Reconcile
  clusterSelector: {matchLabels: {region: west}}
  resources: [{kind: Secret, name: pull-key}, {kind: ConfigMap, name: gone}]
status:
  conditions:
    - {type: ResourcesApplied, status: "True", reason: Applied, message: "", lastTransitionTime: "2026-03-01T00:00:00Z"}
---
apiVersion: v1
kind: Secret
metadata: {name: pull-key, namespace: library}
type: addons.cluster.x-k8s.io/resource-set
stringData:
  key.yaml: |
    apiVersion: v1
    kind: Secret
    metadata: {name: pull, namespace: default}
    stringData: {key: never-to-be-shown}
---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSetBinding
metadata: {name: loans, namespace: library}
spec:
  clusterName: loans
  bindings:
    - clusterResourceSetName: basics
      resources: [{kind: Secret, name: pull-key, applied: true, lastAppliedTime: "2026-03-01T00:00:00Z"}]
