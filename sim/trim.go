package sim

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Trim drops the bulk that nothing reads of a stored object of the numerous kinds, and reports whether it is of one.
// It is for manifest.Options.
func Trim(object *unstructured.Unstructured) bool {
	switch kind := object.GroupVersionKind().GroupKind(); {
	case kind == schema.GroupKind{Kind: "Pod"} || kind == schema.GroupKind{Kind: "Node"}:
		object.SetManagedFields(nil)
		Query{Kind: Kind{GroupKind: kind}}.Trim(object)
		return true
	case (kind.Group == "apps" || kind.Group == "batch") && kindOf(kind) == nil:
		object.Object = pick(object.Object, "apiVersion", "kind", "metadata")
		return true
	default:
		return false
	}
}
