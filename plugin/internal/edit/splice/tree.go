package splice

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// node is a value, and the bytes that it takes in the text. They leave out its anchor and tag.
type node struct {
	kind       yaml.Kind
	style      yaml.Style
	start, end int
	// scalar is the text of a scalar.
	scalar  string
	entries []entry
}

// entry is a field of a map, or an item of a list.
type entry struct {
	key string
	// start is that of the key or dash, and afterMark lies just past the colon or dash.
	start, afterMark int
	value            *node
}

func (n *node) isFlow() bool { return n.style&yaml.FlowStyle != 0 }

func (n *node) isBlockScalar() bool { return n.style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

func (n *node) isBlockCollection() bool { return len(n.entries) > 0 && !n.isFlow() }

// lastLeaf returns the value with which a node's text ends.
func (n *node) lastLeaf() *node {
	if !n.isBlockCollection() {
		return n
	}
	return n.entries[len(n.entries)-1].value.lastLeaf()
}

func (n *node) field(key string) *node {
	for _, e := range n.entries {
		if e.key == key {
			return e.value
		}
	}
	return nil
}

// objectsIn returns a node for each object that manifest.Parse finds in a text.
func objectsIn(text string) ([]*node, error) {
	documents, err := readJSON(text)
	if err != nil {
		documents, err = readYAML(text)
	}
	return withoutLists(documents), err
}

func withoutLists(nodes []*node) (objects []*node) {
	for _, n := range nodes {
		kind, items := n.field("kind"), n.field("items")
		if kind != nil && items != nil && strings.HasSuffix(kind.scalar, "List") {
			for _, item := range items.entries {
				objects = append(objects, withoutLists([]*node{item.value})...)
			}
		} else if n.kind != yaml.ScalarNode {
			objects = append(objects, n)
		}
	}
	return objects
}

// readJSON exists because YAML takes neither all of JSON's escapes nor one value after another.
func readJSON(text string) (documents []*node, err error) {
	decoder := jsontext.NewDecoder(bytes.NewBufferString(text), jsontext.AllowInvalidUTF8(true))
	for {
		document, err := readJSONValue(text, decoder)
		if errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

func readJSONValue(text string, decoder *jsontext.Decoder) (*node, error) {
	n := &node{kind: yaml.ScalarNode, start: skip(text, int(decoder.InputOffset()), blanks+",:")}
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		n.kind, n.style = yaml.MappingNode, yaml.FlowStyle
	case '[':
		n.kind, n.style = yaml.SequenceNode, yaml.FlowStyle
	default:
		n.scalar, n.end = token.String(), int(decoder.InputOffset())
		return n, nil
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		first, err := readJSONValue(text, decoder)
		if err != nil {
			return nil, err
		}
		e := entry{start: first.start, value: first}
		if n.kind == yaml.MappingNode {
			e.key = first.scalar
			if e.value, err = readJSONValue(text, decoder); err != nil {
				return nil, err
			}
		}
		n.entries = append(n.entries, e)
	}
	_, err = decoder.ReadToken()
	n.end = int(decoder.InputOffset())
	return n, err
}
