// Package splice changes an object in a YAML or JSON text, and leaves every byte as it is that the change does not concern.
package splice

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
	"go.yaml.in/yaml/v3"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

// Text is a text of manifests, with \n for each line end.
type Text struct {
	Objects    []*manifest.Object
	name, text string
}

// Parse reads a text. name stands for it in sources and errors.
func Parse(ctx context.Context, name string, text []byte) (*Text, error) {
	objects, err := manifest.Parse(ctx, name, []byte(readable(string(text))))
	return &Text{Objects: objects, name: name, text: string(text)}, err
}

// With returns the text in which one of its objects has other fields.
func (t *Text) With(ctx context.Context, object *manifest.Object, fields map[string]any) ([]byte, error) {
	index := slices.Index(t.Objects, object)
	nodes, err := objectsIn(t.text)
	if err == nil && len(nodes) == len(t.Objects) {
		for _, quoteLines := range []bool{false, true} {
			s := &splicer{text: t.text, manner: mannerOf(t.text, nodes[index])}
			s.quoteLines = quoteLines
			s.update(nil, entry{value: nodes[index]}, object.Object, fields)
			// A value that an anchor shares changes elsewhere too, and only reading it back shows that.
			if t.differsOnlyBy(ctx, s.text, index, fields) {
				return []byte(s.text), nil
			}
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, fmt.Errorf("%s: an anchor or a rare layout is in the way of changing just this; use the editor", object.Source())
}

func (t *Text) differsOnlyBy(ctx context.Context, text string, index int, fields map[string]any) bool {
	changed, err := Parse(ctx, t.name, []byte(text))
	if err != nil || len(changed.Objects) != len(t.Objects) {
		return false
	}
	for i, object := range changed.Objects {
		want := t.Objects[i].Object
		if i == index {
			want = fields
		}
		if canonical(object.Object) != canonical(want) {
			return false
		}
	}
	return true
}

// canonical spells equal values alike, 1 and 1.0 among them.
func canonical(value any) string {
	text, _ := json.Marshal(value) // it came from JSON or YAML
	return string(text)
}

// splicer works from the end of a text to its start, so that the offsets of what is yet to be changed still hold.
type splicer struct {
	manner
	text string
}

func (s *splicer) put(start, end int, text string) {
	s.text = s.text[:start] + text + s.text[end:]
}

// update makes an entry of parent that holds before hold after.
func (s *splicer) update(parent *node, e entry, before, after any) {
	oldFields, _ := before.(map[string]any)
	fields, isMap := after.(map[string]any)
	oldItems, _ := before.([]any)
	items, isList := after.([]any)
	n := e.value
	// Between brackets, there is nothing to keep if there are no entries before or after.
	byEntry := len(n.entries) > 0 && (len(fields)+len(items) > 0 || !n.isFlow() && beginsLine(s.text, n.start))
	switch {
	case canonical(before) == canonical(after):
		return
	case byEntry && isMap && n.kind == yaml.MappingNode:
		s.updateFields(n, oldFields, fields)
	case byEntry && isList && n.kind == yaml.SequenceNode:
		s.updateItems(n, oldItems, items)
	default:
		s.replace(parent, e, after)
		return
	}
	if len(fields)+len(items) == 0 {
		s.put(e.afterMark, e.afterMark, " "+canonical(after))
	}
}

func (s *splicer) updateFields(n *node, before, after map[string]any) {
	written := map[string]bool{}
	for _, e := range n.entries {
		written[e.key] = true
	}
	var added []any
	for _, key := range slices.Sorted(maps.Keys(after)) {
		// A field that is there but not written comes from a merge key.
		if old, had := before[key]; !written[key] && (!had || canonical(old) != canonical(after[key])) {
			added = append(added, map[string]any{key: after[key]})
		}
	}
	at := len(n.entries)
	// A line after a block of text that ends the file would add a line end to that text.
	if _, stays := after[n.entries[at-1].key]; stays && n.end == len(s.text) && n.lastLeaf().isBlockScalar() {
		at--
	}
	for i, e := range slices.Backward(n.entries) {
		if i+1 == at {
			s.insert(n, at, added)
		}
		old, had := before[e.key]
		if value, has := after[e.key]; has {
			s.update(n, e, old, value)
		} else if had {
			s.remove(n, i)
		}
	}
	if at == 0 {
		s.insert(n, at, added)
	}
}

func (s *splicer) updateItems(n *node, before, after []any) {
	for _, change := range slices.Backward(lcs.DiffLines(canonicals(before), canonicals(after))) {
		paired := min(change.End-change.Start, change.ReplEnd-change.ReplStart)
		var added []any
		for _, item := range after[change.ReplStart+paired : change.ReplEnd] {
			added = append(added, []any{item})
		}
		s.insert(n, change.End, added)
		for i := change.End - 1; i >= change.Start+paired; i-- {
			s.remove(n, i)
		}
		for i := paired - 1; i >= 0; i-- {
			s.update(n, n.entries[change.Start+i], before[change.Start+i], after[change.ReplStart+i])
		}
	}
}

func canonicals(items []any) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = canonical(item)
	}
	return texts
}
