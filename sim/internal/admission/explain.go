package admission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/near"
)

const quoteAdvice = "; put the value in quotes"

var metadataFields = []string{"name", "generateName", "namespace", "labels", "annotations", "finalizers", "ownerReferences"}

// explainAll sorts the errors too, since the validators walk maps in random order.
func (s *Schema) explainAll(errs field.ErrorList, object *unstructured.Unstructured) []Refusal {
	refusals := make([]Refusal, len(errs))
	for i, err := range errs {
		refusals[i] = s.explain(err, object)
	}
	slices.SortFunc(refusals, func(a, b Refusal) int {
		return cmp.Or(strings.Compare(a.Field, b.Field), strings.Compare(a.Message, b.Message))
	})
	return slices.Compact(refusals)
}

// explain keeps the server's words, and adds advice after them.
func (s *Schema) explain(err *field.Error, object *unstructured.Unstructured) Refusal {
	path := err.Field
	if path == "<nil>" {
		path = ""
	}
	refusal := Refusal{Field: fieldpath.Respell(path, object.Object), Message: err.ErrorBody()}
	if strings.Contains(err.Detail, "must be of type string") && isBareScalar(fieldpath.Get(object.Object, refusal.Field)) {
		refusal.Message += quoteAdvice
	}
	return refusal
}

func isBareScalar(value any) bool {
	switch value.(type) {
	case bool, int64, float64:
		return true
	default:
		return false
	}
}

// mistypedMetadata names the field, which the server's own message for these does not.
func mistypedMetadata(object *unstructured.Unstructured) []Refusal {
	var refusals []Refusal
	for _, root := range []string{"metadata.name", "metadata.namespace", "metadata.labels", "metadata.annotations"} {
		fieldpath.Walk(root, fieldpath.Get(object.Object, root), func(path string, value any) bool {
			if isBareScalar(value) {
				refusals = append(refusals, Refusal{Field: path, Message: fmt.Sprintf("Invalid value: %v: must be of type string%s", value, quoteAdvice)})
			}
			return true
		})
	}
	return refusals
}

func (s *Schema) unknownField(serverPath string, written *unstructured.Unstructured) Refusal {
	path := fieldpath.Respell(serverPath, written.Object)
	refusal := Refusal{Field: path, Message: fmt.Sprintf("unknown field %q", serverPath)}
	steps := fieldpath.Split(path)
	parent, name := steps[:len(steps)-1], steps[len(steps)-1].Key
	siblings := s.fieldsAt(parent)
	if meant, ok := near.Closest(name, siblings); ok && strings.EqualFold(meant, name) {
		refusal.Message += fmt.Sprintf("; did you mean %q?", meant)
	} else if home := s.homeOf(name, fieldpath.Join(parent)); home != "" {
		refusal.Message += fmt.Sprintf("; did you mean %s?", home)
	} else if ok {
		refusal.Message += fmt.Sprintf("; did you mean %q?", meant)
	} else if i := slices.IndexFunc(siblings, func(sibling string) bool { return len(name) > 3 && strings.HasPrefix(sibling, name) }); i >= 0 {
		refusal.Message += fmt.Sprintf("; did you mean %q?", siblings[i])
	}
	return refusal
}

func (s *Schema) fieldsAt(steps []fieldpath.Step) []string {
	if len(steps) == 1 && steps[0].Key == "metadata" {
		return metadataFields
	}
	node := s.structural
	for _, step := range steps {
		if property, ok := node.Properties[step.Key]; ok {
			node = &property
		} else if node = node.Items; node == nil {
			return nil
		}
	}
	return slices.Sorted(maps.Keys(node.Properties))
}

// homeOf returns where a misplaced field belongs: below the place where it was written if it can, and as high as it can.
func (s *Schema) homeOf(name, writtenUnder string) string {
	var homes []string
	var search func(path string, node *structuralschema.Structural)
	search = func(path string, node *structuralschema.Structural) {
		if node.Items != nil {
			search(path+"[]", node.Items)
		}
		for key, property := range node.Properties {
			if strings.EqualFold(key, name) {
				homes = append(homes, fieldpath.Key(path, key))
			}
			if key != "status" {
				search(fieldpath.Key(path, key), &property)
			}
		}
	}
	search("", s.structural)
	if slices.Contains(metadataFields, name) && writtenUnder == "" {
		homes = append(homes, "metadata."+name)
	}
	if len(homes) == 0 {
		return ""
	}
	top, _, _ := strings.Cut(writtenUnder, "[")
	rank := func(home string) int {
		if fieldpath.Within(home, top) {
			return strings.Count(home, ".")
		}
		return strings.Count(home, ".") + 100
	}
	return slices.MinFunc(homes, func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a, b)) })
}
