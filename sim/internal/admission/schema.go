// Package admission does to a custom resource what the API server does before it stores one.
// It calls the server's own parts in the server's order; the ready-made strategy would link etcd's client and gRPC too.
package admission

import (
	"fmt"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// Schema is one version of a CRD. It is safe for concurrent use.
type Schema struct {
	namespaced bool
	hasStatus  bool
	structural *structuralschema.Structural
	// The validators are built on first use, since stored objects need only defaults.
	openAPI func() (validation.SchemaValidator, error)
	rules   *ruleCompiler
	// Types returns the schema as server-side apply reads it.
	Types func() (managedfields.TypeConverter, error)
}

// NewSchema prepares one version of a CRD, served or not.
func NewSchema(crd *apiextensionsv1.CustomResourceDefinition, version *apiextensionsv1.CustomResourceDefinitionVersion) (*Schema, error) {
	if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return nil, fmt.Errorf("version %s of the CRD %s has no schema", version.Name, crd.Name)
	}
	var props apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(version.Schema.OpenAPIV3Schema, &props, nil); err != nil {
		return nil, fmt.Errorf("converting the schema of the CRD %s: %w", crd.Name, err)
	}
	structural, err := structuralschema.NewStructural(&props)
	if err != nil {
		return nil, fmt.Errorf("reading the schema of the CRD %s: %w", crd.Name, err)
	}
	return &Schema{
		namespaced: crd.Spec.Scope == apiextensionsv1.NamespaceScoped,
		hasStatus:  version.Subresources != nil && version.Subresources.Status != nil,
		structural: structural,
		openAPI: sync.OnceValues(func() (validation.SchemaValidator, error) {
			validator, _, err := validation.NewSchemaValidator(&props)
			return validator, err
		}),
		rules: &ruleCompiler{structural: structural},
		Types: sync.OnceValues(func() (managedfields.TypeConverter, error) {
			return typesOf(structural, map[string]any{"group": crd.Spec.Group, "version": version.Name, "kind": crd.Spec.Names.Kind})
		}),
	}, nil
}

// typesOf lets unknown fields through, so that Admit is the one to refuse them.
func typesOf(structural *structuralschema.Structural, gvk map[string]any) (managedfields.TypeConverter, error) {
	model := structural.ToKubeOpenAPI()
	model.AddExtension("x-kubernetes-group-version-kind", []any{gvk})
	model.SetProperty("metadata", *new(spec.Schema).Typed("object", ""))
	return managedfields.NewTypeConverter(map[string]*spec.Schema{"object": model}, true)
}

// Default fills in the schema's defaults, as reading a stored object does. It keeps unknown fields.
func (s *Schema) Default(object *unstructured.Unstructured) {
	defaulting.PruneNonNullableNullsWithoutDefaults(object.Object, s.structural)
	defaulting.Default(object.Object, s.structural)
}

// UnknownFields returns the fields of an object that the schema lacks, and leaves the object as it is.
func (s *Schema) UnknownFields(object *unstructured.Unstructured) []string {
	return s.prune(object.DeepCopy())
}

func (s *Schema) prune(object *unstructured.Unstructured) []string {
	return pruning.PruneWithOptions(object.Object, s.structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
}
