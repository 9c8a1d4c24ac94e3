// Package crds embeds the CRDs of Cluster API and its AWS provider.
package crds

import (
	"embed"
	"fmt"
	"io/fs"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

//go:generate go run ./generate

//go:embed *.yaml
var files embed.FS

// Named returns the CRD of a resource, parsed when it is first asked for.
func Named(group, plural string) func() *apiextensionsv1.CustomResourceDefinition {
	return In(files, group, plural)
}

// In is Named for a CRD that another package embeds, as GROUP_PLURAL.yaml.
func In(folder fs.FS, group, plural string) func() *apiextensionsv1.CustomResourceDefinition {
	return sync.OnceValue(func() *apiextensionsv1.CustomResourceDefinition {
		var crd apiextensionsv1.CustomResourceDefinition
		text, err := fs.ReadFile(folder, group+"_"+plural+".yaml")
		if err == nil {
			err = yaml.Unmarshal(text, &crd)
		}
		if err != nil {
			panic(fmt.Sprintf("the embedded CRD of %s.%s is broken: %v", plural, group, err))
		}
		return &crd
	})
}
