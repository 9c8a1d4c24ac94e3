// Package payload reads the values of ConfigMaps and Secrets as the API server would store them.
package payload

import (
	"encoding/base64"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Find returns a ConfigMap or Secret that exists after the apply, or nil.
// These kinds have no schema here, so it is Find that rejects a manifest whose values the API server would refuse.
func Find(run *engine.Run, kind *engine.Kind, namespace, name string) *engine.Object {
	object := run.Get(kind, namespace, name)
	if object == nil || !object.Edited() {
		return object
	}
	_, rejections := read(object.Current)
	if len(rejections) == 0 {
		noteDroppedKeys(run, object)
		return object
	}
	for _, rejection := range rejections {
		rejection.Source = object.SourceOf(rejection.Field)
		object.Result.Rejections = append(object.Result.Rejections, rejection)
	}
	object.Current = object.Stored.DeepCopy()
	return run.Get(kind, namespace, name)
}

// Values returns data, a Secret's decoded and with stringData laid over it. Nothing of a Secret's may reach a report.
func Values(content *unstructured.Unstructured) map[string][]byte {
	values, _ := read(content)
	return values
}

func read(content *unstructured.Unstructured) (map[string][]byte, []report.Rejection) {
	values := map[string][]byte{}
	if content.GetKind() != engine.Secret.Kind {
		return values, readBlock(content, "data", false, values)
	}
	return values, slices.Concat(readBlock(content, "data", true, values), readBlock(content, "stringData", false, values))
}

func readBlock(content *unstructured.Unstructured, name string, encoded bool, into map[string][]byte) []report.Rejection {
	block, isMap := content.Object[name].(map[string]any)
	if !isMap && content.Object[name] != nil {
		return []report.Rejection{{Field: name, Message: "must be a map from keys to strings"}}
	}
	var rejections []report.Rejection
	for _, key := range slices.Sorted(maps.Keys(block)) {
		text, isText := block[key].(string)
		value, err := []byte(text), error(nil)
		if encoded {
			value, err = base64.StdEncoding.DecodeString(text)
		}
		switch {
		case !isText && block[key] != nil:
			rejections = append(rejections, report.Rejection{Field: fieldpath.Key(name, key), Message: "must be a string; quote it, or put | after the key"})
		case err != nil:
			rejections = append(rejections, report.Rejection{Field: fieldpath.Key(name, key), Message: "illegal base64 data; plain text belongs under stringData"})
		default:
			into[key] = value
		}
	}
	return rejections
}
