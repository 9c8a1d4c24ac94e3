# The demo's pool "general", with a taint that its pods do not tolerate.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: web}
      requirements:
      - {key: karpenter.k8s.aws/instance-category, operator: In, values: [c, m]}
      taints:
      - {key: batch-only, effect: NoSchedule}
  disruption:
    consolidateAfter: 5m
    budgets: [{nodes: 30%}]
