# Written by "make dist". The checksums are those of the archives that it built.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: nodeclass
spec:
  version: v0.0.0-dev
  homepage: https://github.com/kubectl-nodeclass/kubectl-nodeclass
  shortDescription: Preview Karpenter and Cluster API manifests on AWS
  description: |
    Says what an EC2NodeClass, AWSMachine, AWSManagedControlPlane,
    MicroK8sConfig or ClusterResourceSet will do before you apply it: whether
    it gets ready, what its selectors resolve to, and which nodes it replaces.
    It also inspects and edits these resources, and never writes to AWS.
  caveats: |
    Try it with: kubectl nodeclass simulate --demo
    krew cannot install completion. For that, see: kubectl nodeclass completion --help
  platforms:
  - selector:
      matchLabels: {os: linux, arch: amd64}
    uri: https://github.com/kubectl-nodeclass/kubectl-nodeclass/releases/download/v0.0.0-dev/kubectl-nodeclass_v0.0.0-dev_linux_amd64.tar.gz
    sha256: c98a38df31954fe48f1f063e4d914d9ed50837a364679c4607a112adad990272
    bin: kubectl-nodeclass
