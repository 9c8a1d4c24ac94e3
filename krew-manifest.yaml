# The checksums are blank until "make dist" rewrites this file for the archives that it builds. A release publishes the result.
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
    sha256: "0000000000000000000000000000000000000000000000000000000000000000"
    bin: kubectl-nodeclass
  - selector:
      matchLabels: {os: linux, arch: arm64}
    uri: https://github.com/kubectl-nodeclass/kubectl-nodeclass/releases/download/v0.0.0-dev/kubectl-nodeclass_v0.0.0-dev_linux_arm64.tar.gz
    sha256: "0000000000000000000000000000000000000000000000000000000000000000"
    bin: kubectl-nodeclass
  - selector:
      matchLabels: {os: darwin, arch: amd64}
    uri: https://github.com/kubectl-nodeclass/kubectl-nodeclass/releases/download/v0.0.0-dev/kubectl-nodeclass_v0.0.0-dev_darwin_amd64.tar.gz
    sha256: "0000000000000000000000000000000000000000000000000000000000000000"
    bin: kubectl-nodeclass
  - selector:
      matchLabels: {os: darwin, arch: arm64}
    uri: https://github.com/kubectl-nodeclass/kubectl-nodeclass/releases/download/v0.0.0-dev/kubectl-nodeclass_v0.0.0-dev_darwin_arm64.tar.gz
    sha256: "0000000000000000000000000000000000000000000000000000000000000000"
    bin: kubectl-nodeclass
  - selector:
      matchLabels: {os: windows, arch: amd64}
    uri: https://github.com/kubectl-nodeclass/kubectl-nodeclass/releases/download/v0.0.0-dev/kubectl-nodeclass_v0.0.0-dev_windows_amd64.zip
    sha256: "0000000000000000000000000000000000000000000000000000000000000000"
    bin: kubectl-nodeclass.exe
  - selector:
      matchLabels: {os: windows, arch: arm64}
    uri: https://github.com/kubectl-nodeclass/kubectl-nodeclass/releases/download/v0.0.0-dev/kubectl-nodeclass_v0.0.0-dev_windows_arm64.zip
    sha256: "0000000000000000000000000000000000000000000000000000000000000000"
    bin: kubectl-nodeclass.exe
