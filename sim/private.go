package sim

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/private"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// privateFields takes a kind that has no schema here, or is nil, as one whose every field may hold a token.
func privateFields(kind *engine.Kind) private.Fields {
	if kind == nil {
		return private.Fields{Unknown: true}
	}
	return private.Fields{Scripts: kind.Scripts, Unknown: kind.CRD == nil}
}

// inScript reports whether a path leads into user data, a command or another field that often holds tokens.
func inScript(kind *engine.Kind, path string) bool {
	return privateFields(kind).Names(path)
}

// markPrivate keeps a changed field's values out of the formats that get published, if either may hold a token.
func markPrivate(kind *engine.Kind, field *report.Field) {
	fields := privateFields(kind)
	field.Private = field.Private || fields.Within(field.Path, field.Before) || fields.Within(field.Path, field.After)
}

// PrivateTexts returns the values of a result's object that often hold tokens. A message that gets published must not repeat them.
func PrivateTexts(result report.Result) []string {
	object := unstructured.Unstructured{Object: result.Object}
	return privateFields(kindOf(object.GroupVersionKind().GroupKind())).Texts(result.Object)
}
