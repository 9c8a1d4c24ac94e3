package printer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/printers"
	"k8s.io/client-go/util/jsonpath"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// lookup returns the values at a JSONPath in an object.
type lookup func(object map[string]any) ([]any, error)

// newLookup takes a path with or without its braces and first dot.
func newLookup(path string) (lookup, error) {
	parser := jsonpath.New(path).AllowMissingKeys(true)
	if err := parser.Parse("{." + strings.TrimPrefix(strings.Trim(path, "{}"), ".") + "}"); err != nil {
		return nil, fmt.Errorf("%s is no JSONPath: %w", path, err)
	}
	return func(object map[string]any) (values []any, err error) {
		results, err := parser.FindResults(object)
		for _, found := range slices.Concat(results...) {
			values = append(values, found.Interface())
		}
		return values, err
	}, nil
}

// sortedBy puts the objects that lack the field first, as kubectl does.
func sortedBy(objects []*manifest.Object, path string) ([]*manifest.Object, error) {
	if path == "" || len(objects) == 0 {
		return objects, nil
	}
	find, err := newLookup(path)
	if err != nil {
		return nil, err
	}
	keys := map[*manifest.Object]any{}
	for _, object := range objects {
		if values, err := find(object.Object); err != nil {
			return nil, err
		} else if len(values) > 0 {
			keys[object] = values[0]
		}
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("no %s has the field %s", objects[0].GetKind(), path)
	}
	return slices.SortedStableFunc(slices.Values(objects), func(a, b *manifest.Object) int { return compareValues(keys[a], keys[b]) }), nil
}

// compareValues orders numbers and quantities, such as 20Gi, by size, and all else as text.
func compareValues(a, b any) int {
	spell := func(value any) string {
		if value == nil {
			return ""
		}
		return fmt.Sprint(value)
	}
	first, firstErr := resource.ParseQuantity(spell(a))
	second, secondErr := resource.ParseQuantity(spell(b))
	if firstErr == nil && secondErr == nil {
		return first.Cmp(second)
	}
	return cmp.Compare(spell(a), spell(b))
}

// customColumns prints -o custom-columns.
type customColumns struct {
	// header is nil once it is out.
	header  []string
	lookups []lookup
	out     flushWriter
}

func parseCustomColumns(spec string, withHeader bool) (*customColumns, error) {
	c := &customColumns{}
	for column := range strings.SplitSeq(spec, ",") {
		name, path, _ := strings.Cut(column, ":")
		if path == "" {
			return nil, errors.New("custom columns must read HEADER:PATH,…, as in NAME:.metadata.name")
		}
		find, err := newLookup(path)
		if err != nil {
			return nil, err
		}
		if c.lookups = append(c.lookups, find); withHeader {
			c.header = append(c.header, name)
		}
	}
	return c, nil
}

func readCustomColumns(file string, withHeader bool) (*customColumns, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("reading the custom columns: %w", err)
	}
	first, second, _ := strings.Cut(string(text), "\n")
	columns, paths := strings.Fields(first), strings.Fields(second)
	if len(columns) != len(paths) {
		return nil, fmt.Errorf("%s must have a line of headers, and a line with as many paths", file)
	}
	for i := range columns {
		columns[i] += ":" + paths[i]
	}
	return parseCustomColumns(strings.Join(columns, ","), withHeader)
}

func (c *customColumns) PrintObj(object runtime.Object, w io.Writer) (err error) {
	if c.out == nil {
		c.out = printers.GetNewTabWriter(w)
	}
	if c.header != nil {
		fmt.Fprintln(c.out, strings.Join(c.header, "\t"))
		c.header = nil
	}
	if meta.IsListType(object) {
		err = meta.EachListItem(object, c.printRow)
	} else {
		err = c.printRow(object)
	}
	return errors.Join(err, c.out.Flush())
}

func (c *customColumns) printRow(object runtime.Object) error {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return err
	}
	var cells []string
	for _, find := range c.lookups {
		values, err := find(content)
		if err != nil {
			return err
		}
		texts := make([]string, len(values))
		for i, value := range values {
			texts[i] = fmt.Sprint(value)
		}
		cells = append(cells, report.Printable(cmp.Or(strings.Join(texts, ","), "<none>")))
	}
	_, err = fmt.Fprintln(c.out, strings.Join(cells, "\t"))
	return err
}
