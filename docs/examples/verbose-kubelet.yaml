# Karpenter calls this class ready. The kubelet's flags should be a list.
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: verbose
spec:
  instanceProfile: orchard-nodes
  amiSelectorTerms:
  - alias: al2023@v20261110
  subnetSelectorTerms:
  - tags: {karpenter.sh/discovery: orchard}
  securityGroupSelectorTerms:
  - tags: {karpenter.sh/discovery: orchard}
  userData: |
    apiVersion: node.eks.aws/v1alpha1
    kind: NodeConfig
    spec:
      kubelet:
        flags: --v=2
