# The demo's class "web", with one more tag.
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: web
spec:
  instanceProfile: orchard-nodes
  amiSelectorTerms:
  - alias: al2023@v20261110
  subnetSelectorTerms:
  - tags: {karpenter.sh/discovery: orchard}
  securityGroupSelectorTerms:
  - tags: {karpenter.sh/discovery: orchard}
  tags:
    team: storefront
