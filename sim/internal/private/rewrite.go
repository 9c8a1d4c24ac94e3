package private

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// rewriter returns what takes the place of a text. keys lead to it from the object, without the items of lists.
type rewriter func(keys []string, text string) string

// rewriteObject reaches every text, also in the copies that annotations and managedFields hold. It copies only what changes.
func rewriteObject(object map[string]any, rewrite rewriter) map[string]any {
	rewritten, _ := rewrite.fields(nil, object)
	return rewritten
}

func (rewrite rewriter) value(keys []string, value any) (rewritten any, changed bool) {
	switch value := value.(type) {
	case string:
		text := rewrite.text(keys, value)
		return text, text != value
	case []any:
		return rewrite.items(keys, value)
	case map[string]any:
		if slices.Equal(keys, []string{"metadata", "managedFields", "fieldsV1"}) {
			return rewrite.fieldSet(nil, value)
		}
		return rewrite.fields(keys, value)
	default:
		return value, false
	}
}

func (rewrite rewriter) items(keys []string, items []any) (rewritten []any, changed bool) {
	rewritten = items
	for i, item := range items {
		if item, differs := rewrite.value(keys, item); differs {
			if !changed {
				rewritten, changed = slices.Clone(items), true
			}
			rewritten[i] = item
		}
	}
	return rewritten, changed
}

func (rewrite rewriter) fields(keys []string, fields map[string]any) (rewritten map[string]any, changed bool) {
	rewritten = fields
	for key, field := range fields {
		if field, differs := rewrite.value(append(keys, key), field); differs {
			if !changed {
				rewritten, changed = maps.Clone(fields), true
			}
			rewritten[key] = field
		}
	}
	return rewritten, changed
}

// text looks into an annotation that repeats the object, as those of kubectl apply and of a conversion do.
func (rewrite rewriter) text(keys []string, text string) string {
	isAnnotation := len(keys) == 3 && keys[0] == "metadata" && keys[1] == "annotations"
	var repeated map[string]any
	if !isAnnotation || !strings.HasPrefix(strings.TrimSpace(text), "{") || utiljson.Unmarshal([]byte(text), &repeated) != nil || !isObject(repeated) {
		return rewrite(keys, text)
	}
	if rewritten, changed := rewrite.fields(nil, repeated); changed {
		return compact(rewritten) + text[len(strings.TrimRight(text, "\n")):]
	}
	return text
}

func isObject(fields map[string]any) bool {
	return fields["spec"] != nil || fields["metadata"] != nil || fields["status"] != nil || len(fields) == 0
}

// fieldSet rewrites the values by which managedFields name the items of a list. Those of kubeadm's extraArgs are whole arguments.
func (rewrite rewriter) fieldSet(keys []string, set map[string]any) (rewritten map[string]any, changed bool) {
	rewritten = make(map[string]any, len(set))
	for member, children := range set {
		below := keys
		var item any
		switch sort, name, _ := strings.Cut(member, ":"); {
		case sort == "f":
			below = append(keys, name)
		case len(keys) > 0 && utiljson.Unmarshal([]byte(name), &item) == nil:
			if item, differs := rewrite.value(keys, item); differs {
				member, changed = sort+":"+compact(item), true
			}
		}
		if childSet, ok := children.(map[string]any); ok {
			var differs bool
			children, differs = rewrite.fieldSet(below, childSet)
			changed = changed || differs
		}
		rewritten[member] = children
	}
	return rewritten, changed
}

func compact(value any) string {
	text, _ := json.Marshal(value) // it came from JSON
	return string(text)
}
