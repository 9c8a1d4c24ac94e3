package inspect

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
)

const (
	none    = "<none>"
	unknown = "<unknown>"
)

// valueAt follows a path of plain keys. Unlike fieldpath.Get it allocates nothing, which counts at thousands of nodes.
func valueAt(value any, path string) any {
	for key := ""; path != ""; {
		key, path, _ = strings.Cut(path, ".")
		parent, _ := value.(map[string]any)
		value = parent[key]
	}
	return value
}

func text(value any, path string) string {
	found, _ := valueAt(value, path).(string)
	return found
}

func number(value any, path string) int64 {
	found, _ := valueAt(value, path).(int64)
	return found
}

func items(value any, path string) []any {
	found, _ := valueAt(value, path).([]any)
	return found
}

func fields(value any, path string) map[string]any {
	found, _ := valueAt(value, path).(map[string]any)
	return found
}

// texts returns one field of each item of a list, sorted and without repeats.
func texts(list []any, path string) []string {
	var found []string
	for _, item := range list {
		if value := text(item, path); value != "" {
			found = append(found, value)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// label spares the copy of all labels that GetLabels makes.
func label(o *object, key string) string {
	value, _ := fields(o.Object, "metadata.labels")[key].(string)
	return value
}

// few joins names for a cell, without spaces, so that awk can count columns.
func few(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s,+%d", strings.Join(names[:most-1], ","), len(names)-most+1)
	}
	return strings.Join(names, ",")
}

func outOf(some, all int) string {
	return fmt.Sprintf("%d/%d", some, all)
}

// words joins those that are not empty.
func words(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func (x *Index) age(timestamp string) string {
	when, err := time.Parse(time.RFC3339, timestamp)
	if err != nil {
		return ""
	}
	return duration.HumanDuration(max(x.now.Sub(when), 0))
}

// brief spells any value on one line. Of a script it gives only the length.
func brief(value any) string {
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, key+"="+nested(value[key]))
		}
	case []any:
		for _, item := range value {
			parts = append(parts, nested(item))
		}
	case string:
		if lines := strings.Count(strings.TrimSuffix(value, "\n"), "\n") + 1; strings.Contains(value, "\n") {
			return "(" + engine.Count(lines, "line") + ")"
		}
		return value
	case nil:
	default:
		return fmt.Sprint(value)
	}
	return strings.Join(parts, ", ")
}

func nested(value any) string {
	switch value.(type) {
	case map[string]any:
		return "{" + brief(value) + "}"
	case []any:
		return "[" + brief(value) + "]"
	}
	if value == "" {
		return `""`
	}
	return brief(value)
}
