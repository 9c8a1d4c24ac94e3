# Karpenter calls this class ready. Its role has no access entry in the demo's cluster.
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: analytics
spec:
  role: orchard-analytics
  amiSelectorTerms:
  - alias: al2023@v20261110
  subnetSelectorTerms:
  - tags: {karpenter.sh/discovery: orchard}
  securityGroupSelectorTerms:
  - tags: {karpenter.sh/discovery: orchard}
