package applier

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/admission"
)

// lastApplied returns what kubectl apply would take for the previous manifest, in the version of the new one, or nil.
func (r Request) lastApplied() (*unstructured.Unstructured, error) {
	last, err := admission.LastApplied(r.AsRead)
	if last == nil {
		return nil, err
	}
	return r.Convert(last, r.Manifest.GroupVersionKind().Version)
}

// threeWay merges as kubectl apply does. lastApplied may be nil.
func threeWay(lastApplied *unstructured.Unstructured, request Request) (*unstructured.Unstructured, error) {
	if request.Typed == nil {
		return admission.Apply(lastApplied, request.Manifest, request.Stored)
	}
	if lastApplied != nil {
		lastApplied = admission.WithoutServerFields(lastApplied)
	}
	var texts [3][]byte
	for i, object := range []*unstructured.Unstructured{lastApplied, request.Manifest, request.Stored} {
		if object == nil {
			continue
		}
		var err error
		if texts[i], err = json.Marshal(object.Object); err != nil {
			return nil, err
		}
	}
	strategy, err := strategicpatch.NewPatchMetaFromStruct(request.Typed)
	if err != nil {
		return nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(texts[0], texts[1], texts[2], strategy, true)
	if err != nil {
		return nil, err
	}
	text, err := strategicpatch.StrategicMergePatchUsingLookupPatchMeta(texts[2], patch, strategy)
	if err != nil {
		return nil, err
	}
	merged := &unstructured.Unstructured{}
	return merged, utiljson.Unmarshal(text, &merged.Object)
}
