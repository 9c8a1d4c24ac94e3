package manifest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
)

// The values of these maps are always text, whatever they look like.
var textMaps = []string{"tags", "additionalTags", "labels", "matchLabels", "annotations"}

var (
	assignment = regexp.MustCompile(`(?s)^\.?((?:\["(?:[^"\\]|\\.)*"\]|\[[^]"]+\]|[^]["=.\s]+)(?:\["(?:[^"\\]|\\.)*"\]|\[[^]"]+\]|\.[^]["=.]+)*)=(.*)$`)
	escapedDot = regexp.MustCompile(`^[^=]*\\\.`)
)

// Set carries out PATH=VALUE, as in spec.tags["karpenter.sh/discovery"]=shop. The value is YAML, but stays text
// where text is expected. null removes the field, and the index just past a list's end appends.
func (o *Object) Set(pathAndValue string) error {
	parts := assignment.FindStringSubmatch(pathAndValue)
	if parts == nil || escapedDot.MatchString(pathAndValue) {
		return errors.New(`it must read PATH=VALUE, as in spec.role=nodes, spec.terms[0].id=x or spec.tags["a.b/c"]=x`)
	}
	steps := fieldpath.Split(parts[1])
	if at := slices.IndexFunc(steps, isTextMap); at >= 0 && len(steps) > at+2 {
		parent := fieldpath.Join(steps[:at+1])
		return fmt.Errorf("a key with dots needs brackets: %s", fieldpath.Key(parent, strings.TrimPrefix(parts[1], parent+".")))
	}
	_, wasText := fieldpath.Get(o.Object, parts[1]).(string)
	value, err := readValue(parts[2], wasText || len(steps) > 1 && isTextMap(steps[len(steps)-2]))
	if err != nil {
		return err
	}
	if value == nil && fieldpath.Get(o.Object, parts[1]) == nil {
		return nil
	}
	_, err = put(o.Object, steps, 0, value)
	return err
}

func isTextMap(step fieldpath.Step) bool {
	return slices.Contains(textMaps, step.Key)
}

func readValue(typed string, wantsText bool) (any, error) {
	isQuoted := strings.HasPrefix(typed, `"`) || strings.HasPrefix(typed, "'")
	isCollection := strings.HasPrefix(typed, "{") || strings.HasPrefix(typed, "[")
	if typed == "null" {
		return nil, nil
	} else if wantsText && !isQuoted {
		return typed, nil
	}
	var value any
	text, err := yaml.YAMLToJSONStrict([]byte(typed))
	if err == nil {
		err = utiljson.Unmarshal(text, &value)
	}
	switch {
	case (isQuoted || isCollection) && err != nil:
		return nil, fmt.Errorf("the value is not YAML; to mean it as text, put it in single quotes: %w", err)
	case isQuoted || isCollection:
		return value, nil
	}
	switch value.(type) {
	case bool, int64, float64:
		if string(text) == typed { // 1.30, 0644 and no are text
			return value, nil
		}
	}
	return typed, nil
}

// put returns a container with a value set at steps[at:], or removed if it is nil.
func put(container any, steps []fieldpath.Step, at int, value any) (any, error) {
	if at == len(steps) {
		return value, nil
	}
	step, where := steps[at], fieldpath.Join(steps[:at])
	list, isList := container.([]any)
	fields, isMap := container.(map[string]any)
	var err error
	switch {
	case step.IsIndex && (isList || container == nil):
		if step.Index < 0 || step.Index > len(list) {
			return container, fmt.Errorf("%s has no item %d; the index %d appends one", where, step.Index, len(list))
		} else if step.Index == len(list) {
			list = append(list, nil)
		}
		if list[step.Index], err = put(list[step.Index], steps, at+1, value); list[step.Index] == nil {
			list = slices.Delete(list, step.Index, step.Index+1)
		}
		return list, err
	case !step.IsIndex && (isMap || container == nil):
		if fields == nil {
			fields = map[string]any{}
		}
		if fields[step.Key], err = put(fields[step.Key], steps, at+1, value); fields[step.Key] == nil {
			delete(fields, step.Key)
		}
		return fields, err
	case isList:
		return container, fmt.Errorf("%s is a list; pick an item, as in %s[0]", where, where)
	default:
		return container, fmt.Errorf("there is no %s below %s", fieldpath.Join(steps[at:at+1]), where)
	}
}
