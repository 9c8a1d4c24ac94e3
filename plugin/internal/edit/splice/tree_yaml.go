package splice

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

var (
	quotedScalar = regexp.MustCompile(`\A(?s:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`)
	property     = regexp.MustCompile(`\A[&!][^\s,\[\]{}]*`)
)

// yamlReader adds to the parser's nodes where they end. Its cursor only moves forward.
type yamlReader struct {
	text                 string
	offset, line, column int
}

func readYAML(text string) (documents []*node, err error) {
	r := &yamlReader{text: text, line: 1, column: 1}
	decoder := yaml.NewDecoder(strings.NewReader(readable(text)))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, r.read(document.Content[0]))
	}
}

// seek returns the offset at which the parser saw a node begin.
func (r *yamlReader) seek(parsed *yaml.Node) int {
	for r.offset < len(r.text) && (r.line < parsed.Line || r.line == parsed.Line && r.column < parsed.Column) {
		character, size := utf8.DecodeRuneInString(r.text[r.offset:])
		r.offset += size
		r.column++
		if strings.ContainsRune("\n\u0085\u2028\u2029", character) {
			r.line, r.column = r.line+1, 1
		}
	}
	return r.offset
}

func (r *yamlReader) read(parsed *yaml.Node) *node {
	n := &node{kind: parsed.Kind, style: parsed.Style &^ yaml.TaggedStyle, scalar: parsed.Value, start: r.seek(parsed)}
	isEmpty := n.kind == yaml.ScalarNode && n.style == 0 && n.scalar == ""
	for _, has := range []bool{parsed.Anchor != "", parsed.Style&yaml.TaggedStyle != 0} {
		if has {
			n.start = skipFiller(r.text, n.start)
			n.start += len(property.FindString(r.text[n.start:]))
		}
	}
	if !isEmpty {
		n.start = skipFiller(r.text, n.start)
	}
	switch {
	case n.kind == yaml.MappingNode, n.kind == yaml.SequenceNode:
		r.readEntries(n, parsed.Content)
	case n.kind == yaml.AliasNode:
		n.end = n.start + len("*"+n.scalar)
	case n.isBlockScalar():
		n.end = r.endOfBlockScalar(n)
	case n.style == 0:
		n.end = r.past(n.start, n.scalar)
	default:
		n.end = n.start + len(quotedScalar.FindString(r.text[n.start:]))
	}
	return n
}

func (r *yamlReader) readEntries(n *node, content []*yaml.Node) {
	n.end = n.start
	size := 1
	if n.kind == yaml.MappingNode {
		size = 2
	}
	for parts := range slices.Chunk(content, size) {
		e := entry{start: r.seek(parts[0])}
		if n.kind == yaml.MappingNode {
			key := r.read(parts[0])
			e.key, e.afterMark = key.scalar, skipFiller(r.text, key.end)+1
		} else if !n.isFlow() {
			e.start = skipFiller(r.text, n.end)
			e.afterMark = e.start + 1
		}
		e.value = r.read(parts[size-1])
		n.entries, n.end = append(n.entries, e), e.value.end
	}
	// The one pair of [a: b] has no brackets of its own.
	if !n.isFlow() || len(n.entries) > 0 && n.entries[0].start == n.start {
		return
	}
	n.end = skipFiller(r.text, max(n.end, n.start+1))
	if strings.HasPrefix(r.text[n.end:], ",") {
		n.end = skipFiller(r.text, n.end+1)
	}
	n.end = min(n.end+1, len(r.text))
}

// endOfBlockScalar counts in the blank lines at its end only where they are part of the value.
func (r *yamlReader) endOfBlockScalar(n *node) int {
	end := lineEnd(r.text, r.past(lineEnd(r.text, n.start), n.scalar))
	trailing := n.scalar[len(strings.TrimRightFunc(n.scalar, unicode.IsSpace)):]
	lines := strings.Count(strings.TrimSuffix(trailing, "\n"), "\n")
	if trailing == n.scalar && n.scalar != "" {
		lines++
	}
	for range lines {
		end = lineEnd(r.text, min(end+1, len(r.text)))
	}
	return end
}

// past returns where a scalar without escapes ends. Its text and its value differ only in their spaces.
func (r *yamlReader) past(offset int, value string) int {
	for _, character := range value {
		if !unicode.IsSpace(character) {
			rest := strings.TrimLeftFunc(r.text[offset:], unicode.IsSpace)
			_, size := utf8.DecodeRuneInString(rest)
			offset = len(r.text) - len(rest) + size
		}
	}
	return offset
}
