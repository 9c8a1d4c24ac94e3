package detail

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

func text(content map[string]any, path ...string) string {
	value, _, _ := unstructured.NestedString(content, path...) // any other type reads as no text
	return value
}

func items(content map[string]any, path ...string) (found []map[string]any) {
	value, _, _ := unstructured.NestedFieldNoCopy(content, path...)
	list, _ := value.([]any)
	for _, item := range list {
		if fields, ok := item.(map[string]any); ok {
			found = append(found, fields)
		}
	}
	return found
}
