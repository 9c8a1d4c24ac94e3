package splice

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"
)

// manner is how an object is written, which new values follow.
type manner struct {
	isJSON bool
	// step is one level of indentation, or empty for JSON on one line.
	step string
	// space follows a comma or a colon.
	space string
	// flushLists means that a list's dashes stand right below its key.
	flushLists bool
	// quoteLines puts text of several lines in quotes, which can hold any text anywhere.
	quoteLines bool
}

func mannerOf(text string, object *node) manner {
	m := manner{isJSON: json.Valid([]byte(text[object.start:object.end])), step: "  ", space: " "}
	if m.isJSON {
		first := object.entries[0]
		m.step = strings.TrimPrefix(margin(text, first.start), margin(text, object.start))
		if m.step == "" && text[first.value.start-1] == ':' {
			m.space = ""
		}
		return m
	}
	if depth, found := depthOfFirst(text, object, yaml.MappingNode); found {
		m.step = strings.Repeat(" ", depth)
	}
	depth, found := depthOfFirst(text, object, yaml.SequenceNode)
	m.flushLists = found && depth == 0
	return m
}

// depthOfFirst returns how far the first map or list below a node is indented from its key.
func depthOfFirst(text string, n *node, kind yaml.Kind) (depth int, found bool) {
	for _, e := range n.entries {
		if n.kind == yaml.MappingNode && e.value.kind == kind && e.value.isBlockCollection() {
			return max(column(text, e.value.start)-column(text, e.start), 0), true
		}
		if depth, found = depthOfFirst(text, e.value, kind); found {
			return depth, true
		}
	}
	return 0, false
}

// block writes a value as YAML, without the last line end.
func (m manner) block(value any) string {
	return m.encode(m.nodeOf(value, 0))
}

// afterMark writes what follows the colon or dash of an entry that is not between brackets.
func (s *splicer) afterMark(parent *node, e entry, value any) string {
	old, indent := e.value, column(s.text, e.start)
	text, isText := value.(string)
	switch {
	case isText && old.isBlockScalar() && strings.Contains(text, "\n") && !s.quoteLines:
		// The lines that stay keep their place.
		if content := skip(s.text, lineEnd(s.text, old.start), blanks); content < old.end {
			return indented(" "+literalHeader(text)+"\n"+strings.TrimSuffix(text, "\n"), margin(s.text, content))
		}
	case isText && (old.style == yaml.SingleQuotedStyle || old.style == yaml.DoubleQuotedStyle):
		return " " + s.flow(value, old, "")
	}
	if parent.kind == yaml.SequenceNode {
		return indented(strings.TrimPrefix(s.block([]any{value}), "-"), strings.Repeat(" ", indent))
	}
	return indented(strings.TrimPrefix(s.block(map[string]any{"key": value}), "key:"), strings.Repeat(" ", indent))
}

func literalHeader(text string) string {
	switch {
	case strings.HasSuffix(text, "\n\n"):
		return "|+"
	case strings.HasSuffix(text, "\n"):
		return "|"
	}
	return "|-"
}

// flow writes a value that stands between brackets, in the quotes of the old one.
func (m manner) flow(value any, old *node, margin string) string {
	if m.isJSON {
		return m.json(value, margin)
	}
	list := m.nodeOf([]any{value}, yaml.FlowStyle)
	quotes := old.style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
	if text, isText := value.(string); isText && quotes != 0 && !strings.Contains(text, "\n") {
		list.Content[0].Style = quotes
	}
	return withoutBrackets(m.encode(list))
}

// flowEntry writes the one entry of a map or list. gap is what comes before it.
func (m manner) flowEntry(alone any, gap string) string {
	if !m.isJSON {
		return withoutBrackets(m.encode(m.nodeOf(alone, yaml.FlowStyle)))
	}
	margin, ownLine := strings.CutPrefix(gap, "\n")
	if !ownLine {
		m.step = ""
	}
	fields, _ := alone.(map[string]any)
	for key, value := range fields {
		return m.json(key, "") + ":" + m.space + m.json(value, margin)
	}
	items, _ := alone.([]any)
	return m.json(items[0], margin)
}

func withoutBrackets(text string) string {
	return text[min(1, len(text)):max(len(text)-1, 0)]
}

func (m manner) json(value any, margin string) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", m.step)
	_ = encoder.Encode(value) // it came from JSON or YAML
	return indented(strings.TrimSuffix(text.String(), "\n"), margin)
}

// nodeOf stands in for Node.Encode, which fails on some text of several lines.
func (m manner) nodeOf(value any, style yaml.Style) *yaml.Node {
	n := &yaml.Node{Style: style}
	switch value := value.(type) {
	case map[string]any:
		n.Kind = yaml.MappingNode
		for _, key := range slices.Sorted(maps.Keys(value)) {
			n.Content = append(n.Content, m.nodeOf(key, style), m.nodeOf(value[key], style))
		}
	case []any:
		n.Kind = yaml.SequenceNode
		for _, item := range value {
			n.Content = append(n.Content, m.nodeOf(item, style))
		}
	case string:
		hasLines := strings.Contains(value, "\n")
		n = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
		if hasLines && (m.quoteLines || style == yaml.FlowStyle) || !hasLines && needsQuotes(value) {
			n.Style = yaml.DoubleQuotedStyle
		}
	default:
		n = &yaml.Node{Kind: yaml.ScalarNode, Value: canonical(value)}
	}
	return n
}

// needsQuotes goes by kubectl's YAML 1.1, in which no is not text.
func needsQuotes(text string) bool {
	read, err := kubeyaml.YAMLToJSON([]byte("- " + text))
	return err != nil || string(read) != canonical([]string{text}) || text == "<<"
}

func (m manner) encode(n *yaml.Node) string {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(len(m.step))
	if m.flushLists {
		encoder.CompactSeqIndent()
	}
	_ = encoder.Encode(n) // a text that is cut short fails when it is read back
	return strings.TrimSuffix(text.String(), "\n")
}
