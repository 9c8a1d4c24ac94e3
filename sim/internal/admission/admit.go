package admission

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/api/equality"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"
)

// Refusal is one reason not to store an object.
type Refusal struct {
	Field   string
	Message string
}

// Request is a create or, with Old, an update.
type Request struct {
	// Object is changed in place into what would be stored.
	Object *unstructured.Unstructured
	Old    *unstructured.Unstructured
	// Mutate and Validate stand for the kind's webhooks. Either may be nil.
	// Mutate runs before the schema is checked, so it must put up with values of any type.
	Mutate   func() field.ErrorList
	Validate func() field.ErrorList
}

// Admit returns why the API server would refuse the request, with strict field validation as kubectl asks for it.
func (s *Schema) Admit(ctx context.Context, request Request) ([]Refusal, error) {
	object := request.Object
	refusals := s.coerce(object)
	s.Default(object)
	if request.Mutate != nil && len(refusals) == 0 {
		if errs := request.Mutate(); len(errs) > 0 {
			return s.explainAll(errs, object), nil
		}
		s.Default(object)
	}
	s.prepare(object, request.Old)
	errs, err := s.validate(ctx, object, request.Old)
	if err != nil {
		return nil, err
	}
	if len(refusals) == 0 && len(errs) == 0 && request.Validate != nil {
		errs = request.Validate()
	}
	return append(refusals, s.explainAll(errs, object)...), nil
}

// coerce drops what the schema does not know, and returns it as refusals.
func (s *Schema) coerce(object *unstructured.Unstructured) []Refusal {
	written := object.DeepCopy()
	refusals := mistypedMetadata(object)
	meta, hasMeta, unknown, err := objectmeta.GetObjectMetaWithOptions(object.Object,
		objectmeta.ObjectMetaOptions{DropMalformedFields: len(refusals) > 0, ReturnUnknownFieldPaths: true})
	if err == nil && hasMeta {
		err = objectmeta.SetObjectMeta(object.Object, meta)
	}
	if err != nil {
		refusals = append(refusals, Refusal{Field: "metadata", Message: err.Error()})
	}
	unknown = append(unknown, s.prune(object)...)
	embeddedErr, embedded := objectmeta.CoerceWithOptions(nil, object.Object, s.structural, false, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	if embeddedErr != nil {
		refusals = append(refusals, s.explain(embeddedErr, object))
	}
	for _, path := range append(unknown, embedded...) {
		refusals = append(refusals, s.unknownField(path, written))
	}
	return refusals
}

// prepare sets what a client cannot: the status, and the generation.
func (s *Schema) prepare(object, old *unstructured.Unstructured) {
	if s.hasStatus {
		delete(object.Object, "status")
	}
	if old == nil {
		object.SetGeneration(1)
		return
	}
	if status, ok := old.Object["status"]; ok && s.hasStatus {
		object.Object["status"] = runtime.DeepCopyJSONValue(status)
	}
	generation := max(old.GetGeneration(), 1)
	if !equality.Semantic.DeepEqual(withoutMetadata(object), withoutMetadata(old)) {
		generation++
	}
	object.SetGeneration(generation)
}

func withoutMetadata(object *unstructured.Unstructured) map[string]any {
	content := maps.Clone(object.Object)
	delete(content, "metadata")
	return content
}

func (s *Schema) validate(ctx context.Context, object, old *unstructured.Unstructured) (field.ErrorList, error) {
	openAPI, err := s.openAPI()
	if err != nil {
		return nil, fmt.Errorf("building the validator of %s: %w", object.GetKind(), err)
	}
	errs := metavalidation.ValidateObjectMetaAccessor(object, s.namespaced, metavalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
	var oldContent any
	var ratchet []cel.Option
	if old == nil {
		errs = append(errs, validation.ValidateCustomResource(nil, object.Object, openAPI)...)
	} else {
		// Ratcheting lets a bad value pass as long as the update leaves it alone.
		pair := common.NewCorrelatedObject(object.Object, old.Object, &model.Structural{Structural: s.structural})
		oldContent, ratchet = old.Object, []cel.Option{cel.WithRatcheting(pair)}
		errs = append(errs, validation.ValidateCustomResourceUpdate(nil, object.Object, old.Object, openAPI, validation.WithRatcheting(pair))...)
	}
	errs = append(errs, objectmeta.Validate(nil, object.Object, s.structural, false)...)
	if old == nil || len(listtype.ValidateListSetsAndMaps(nil, s.structural, old.Object)) == 0 {
		errs = append(errs, listtype.ValidateListSetsAndMaps(nil, s.structural, object.Object)...)
	}
	if slices.ContainsFunc(errs, blocksRules) {
		return errs, nil
	}
	ruleErrs, _ := s.rules.validatorFor(object.Object).Validate(ctx, nil, s.structural, object.Object, oldContent, celconfig.RuntimeCELCostBudget, ratchet...)
	return append(errs, ruleErrs...), ctx.Err()
}

// blocksRules reports whether the server skips the CEL rules after this error.
func blocksRules(err *field.Error) bool {
	return slices.Contains([]field.ErrorType{
		field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid,
	}, err.Type)
}
