package edit

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

var documentStart = regexp.MustCompile(`(?m)^---[ \t]*(#.*)?\r?\n`)

// rewrite changes one object of a file, and leaves the other documents as they are, byte for byte.
func rewrite(ctx context.Context, name string, file []byte, changes Changes) ([]byte, error) {
	text := asUTF8(file)
	objects, err := manifest.Parse(ctx, name, text)
	if err != nil {
		return nil, err
	}
	before, err := changes.Target(objects)
	if err != nil {
		return nil, err
	}
	after := &manifest.Object{Unstructured: *before.DeepCopy()}
	if err := changes.applyTo(after); err != nil {
		return nil, err
	} else if reflect.DeepEqual(before.Object, after.Object) {
		return file, nil
	}
	holds := func(document string, object *manifest.Object) bool {
		parsed, err := manifest.Parse(ctx, name, []byte(document))
		return err == nil && len(parsed) == 1 && reflect.DeepEqual(parsed[0].Object, object.Object)
	}
	start := 0
	for _, marker := range append(documentStart.FindAllIndex(text, -1), []int{len(text), len(text)}) {
		if document := string(text[start:marker[0]]); holds(document, before) {
			// Anchors and odd layouts can mislead any way of writing, so each is read back.
			for _, candidate := range rewritings(document, before.Object, after.Object) {
				if holds(candidate, after) {
					return slices.Concat(text[:start], []byte(candidate), text[marker[0]:]), nil
				}
			}
		}
		start = marker[1]
	}
	return nil, fmt.Errorf("%s: a list or an anchor is in the way of changing this object alone; use the editor", before.Source())
}

// rewritings returns ways to write a changed document, the most faithful first.
func rewritings(document string, before, after map[string]any) []string {
	if json.Valid([]byte(document)) {
		text, _ := json.MarshalIndent(after, "", "  ") // it came from JSON
		return []string{string(text) + "\n"}
	}
	var faithful, reformatted []string
	unix := strings.ReplaceAll(document, "\r\n", "\n")
	for _, style := range []layout{{2, false}, {2, true}, {4, false}, {4, true}} {
		var root yaml.Node
		if yaml.Unmarshal([]byte(unix), &root) != nil {
			return nil
		}
		old := style.write(&root)
		if update(root.Content[0], before, after) != nil {
			return nil
		}
		changed := style.write(&root)
		if kept, ok := transplant(unix, old, changed); ok {
			faithful = append(faithful, kept)
		}
		reformatted = append(reformatted, changed)
	}
	candidates := append(faithful, reformatted...)
	if unix != document {
		for i := range candidates {
			candidates[i] = strings.ReplaceAll(candidates[i], "\n", "\r\n")
		}
	}
	return candidates
}

type layout struct {
	indent       int
	compactLists bool
}

func (l layout) write(root *yaml.Node) string {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	if encoder.SetIndent(l.indent); l.compactLists {
		encoder.CompactSeqIndent()
	}
	_ = encoder.Encode(root) // a text that is cut short fails when it is read back
	return text.String()
}

// transplant carries the change from old to changed over to the original, which is old with other spaces and blank lines.
func transplant(original, old, changed string) (string, bool) {
	lines, oldLines := slices.Collect(strings.Lines(strings.TrimSuffix(original, "\n")+"\n")), slices.Collect(strings.Lines(old))
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	// starts and ends give, for the offset at which a line of old starts or ends, that in the original.
	starts, ends := map[int]int{}, map[int]int{0: 0}
	offset, oldOffset := 0, 0
	for _, oldLine := range oldLines {
		isBlank := strings.TrimSpace(oldLine) == ""
		for !isBlank && len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
			offset, lines = offset+len(lines[0]), lines[1:]
		}
		starts[oldOffset] = offset
		if len(lines) > 0 && (!isBlank || strings.TrimSpace(lines[0]) == "") {
			if !isBlank && !strings.HasPrefix(strings.TrimSpace(oldLine), "#") && indent(oldLine) != indent(lines[0]) {
				return "", false
			}
			offset, lines = offset+len(lines[0]), lines[1:]
		}
		oldOffset += len(oldLine)
		ends[oldOffset] = offset
	}
	edits := udiff.Lines(old, changed)
	for i, e := range edits {
		if edits[i].Start, edits[i].End = starts[e.Start], ends[e.End]; e.Start == e.End {
			edits[i].Start = ends[e.End]
		}
	}
	text, err := udiff.Apply(strings.TrimSuffix(original, "\n")+"\n", edits)
	return text, err == nil && strings.TrimSpace(strings.Join(lines, "")) == ""
}
