package admission

import (
	"encoding/json"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
)

// LastApplied returns what kubectl apply would take for the previous manifest of a stored object, or nil.
// An object that shows no sign of having been in a cluster is an old manifest itself.
func LastApplied(stored *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if text, ok := stored.GetAnnotations()[corev1.LastAppliedConfigAnnotation]; ok {
		last := &unstructured.Unstructured{}
		if utiljson.Unmarshal([]byte(text), &last.Object) != nil {
			// The parser's error is left out: it may quote a Secret's value.
			return nil, fmt.Errorf("the annotation %s is not a JSON object", corev1.LastAppliedConfigAnnotation)
		}
		return last, nil
	}
	if stored.GetUID() == "" && stored.Object["status"] == nil {
		return stored.DeepCopy(), nil
	}
	return nil, nil
}

// Apply merges a manifest over a stored object as kubectl apply does for a custom resource. lastApplied may be nil.
func Apply(lastApplied, manifest, stored *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	var texts [3][]byte
	for i, object := range []*unstructured.Unstructured{lastApplied, manifest, stored} {
		if object == nil {
			continue
		}
		content := object.Object
		if i < 2 {
			content = WithoutServerFields(object).Object
		}
		var err error
		if texts[i], err = json.Marshal(content); err != nil {
			return nil, err
		}
	}
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(texts[0], texts[1], texts[2])
	if err != nil {
		return nil, err
	}
	text, err := jsonpatch.MergePatch(texts[2], patch)
	if err != nil {
		return nil, err
	}
	merged := &unstructured.Unstructured{}
	return merged, utiljson.Unmarshal(text, &merged.Object)
}

// WithoutServerFields returns a copy without what the server sets, which exported manifests still carry.
func WithoutServerFields(object *unstructured.Unstructured) *unstructured.Unstructured {
	clean := object.DeepCopy()
	delete(clean.Object, "status")
	for _, key := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields", "selfLink"} {
		unstructured.RemoveNestedField(clean.Object, "metadata", key)
	}
	return clean
}
