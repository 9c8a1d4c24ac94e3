# The workers of the demo's cluster "grove", at a version for which the account has no image.
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: grove-workers, namespace: default}
spec:
  clusterName: grove
  replicas: 2
  selector: {matchLabels: {pool: workers}}
  template:
    metadata: {labels: {pool: workers}}
    spec:
      clusterName: grove
      version: v1.34.3
      bootstrap: {dataSecretName: grove-join}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: grove-workers-v1}
