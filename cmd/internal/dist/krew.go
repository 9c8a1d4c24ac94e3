package main

import (
	"bytes"
	"text/template"
)

var krewManifest = template.Must(template.New("krew").Parse(`# Written by "make dist". The checksums are those of the archives that it built.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: nodeclass
spec:
  version: {{.Version}}
  homepage: {{.Home}}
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
{{- range .Releases}}
  - selector:
      matchLabels: {os: {{.OS}}, arch: {{.Arch -}} }
    uri: {{$.Home}}/releases/download/{{$.Version}}/{{.Archive}}
    sha256: {{.SHA256}}
    bin: {{.Binary}}
{{- end}}
`))

func writeKrewManifest(path, version string, releases []release) error {
	var text bytes.Buffer
	if err := krewManifest.Execute(&text, struct {
		Version, Home string
		Releases      []release
	}{version, home, releases}); err != nil {
		return err
	}
	return write(path, text.Bytes())
}
