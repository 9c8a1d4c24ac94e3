package splice

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// insert adds entries before the one at an index, or after the last. Each comes as a map or list of that entry alone.
func (s *splicer) insert(n *node, index int, added []any) {
	for _, alone := range slices.Backward(added) {
		if n.isFlow() {
			s.insertInFlow(n, index, alone)
		} else {
			s.insertInBlock(n, index, alone)
		}
	}
}

func (s *splicer) insertInBlock(n *node, index int, alone any) {
	indent := strings.Repeat(" ", column(s.text, n.start))
	text := indented(s.block(alone), indent)
	switch {
	case index > 0:
		end := s.pastDeeperComments(n.entries[index-1].value.end, len(indent))
		s.put(end, end, "\n"+indent+text)
	case beginsLine(s.text, n.start):
		start := s.withCommentsAbove(n, n.start)
		s.put(start, start, indent+text+"\n")
	default:
		s.put(n.start, n.start, text+"\n"+indent)
	}
}

// pastDeeperComments returns the end of an entry's last line, with the comments below it that are indented as its content is.
func (s *splicer) pastDeeperComments(offset, indent int) int {
	end := lineEnd(s.text, offset)
	for end < len(s.text) && isComment(s.text, end+1) && len(margin(s.text, end+1)) > indent {
		end = lineEnd(s.text, end+1)
	}
	return end
}

// withCommentsAbove returns the start of an entry's line. An item has no name, so its comments would pass for another's: they count in.
func (s *splicer) withCommentsAbove(n *node, offset int) int {
	start, indent := lineStart(s.text, offset), margin(s.text, offset)
	for n.kind == yaml.SequenceNode && start > 0 && isComment(s.text, start-1) && margin(s.text, start-1) == indent {
		start = lineStart(s.text, start-1)
	}
	return start
}

func (s *splicer) insertInFlow(n *node, index int, alone any) {
	beside := n.entries[max(index-1, 0)]
	gap := s.space
	if beginsLine(s.text, beside.start) {
		gap = "\n" + margin(s.text, beside.start)
	}
	text := s.flowEntry(alone, gap)
	end, hasComma := s.pastComma(beside.value.end)
	switch {
	case index == 0:
		s.put(beside.start, beside.start, text+","+gap)
	case gap == s.space || !endsLine(s.text, end):
		s.put(beside.value.end, beside.value.end, ","+gap+text)
	case hasComma:
		s.put(lineEnd(s.text, end), lineEnd(s.text, end), gap+text+",")
	default:
		s.put(lineEnd(s.text, end), lineEnd(s.text, end), gap+text)
		s.put(end, end, ",")
	}
}

func (s *splicer) pastComma(offset int) (end int, hasComma bool) {
	if next := skipFiller(s.text, offset); strings.HasPrefix(s.text[next:], ",") {
		return next + 1, true
	}
	return offset, false
}

func (s *splicer) remove(n *node, index int) {
	e := n.entries[index]
	end, hasComma := s.pastComma(e.value.end)
	// The last entry between brackets takes the comma before it along, since JSON allows none at the end.
	takesComma := index > 0 && n.isFlow() && !hasComma
	start := len(strings.TrimRight(s.text[:e.start], spaces))
	afterComma := start
	if takesComma {
		afterComma, _ = s.pastComma(n.entries[index-1].value.end)
	}
	if skip(s.text, afterComma, blanks) == e.start {
		start = afterComma
	}
	switch {
	case beginsLine(s.text, e.start) && endsLine(s.text, end):
		s.put(s.withCommentsAbove(n, e.start), min(lineEnd(s.text, end)+1, len(s.text)), "")
	case !n.isFlow(): // it follows a dash, so the next entry moves up
		s.put(e.start, skip(s.text, lineEnd(s.text, end), blanks), "")
	case hasComma && !endsLine(s.text, end):
		s.put(e.start, skip(s.text, end, spaces), "")
	default:
		s.put(start, end, "")
	}
	if takesComma {
		s.put(afterComma-1, afterComma, "")
	}
}

// replace writes an entry's whole value anew.
func (s *splicer) replace(parent *node, e entry, value any) {
	old := e.value
	if parent == nil {
		return // an object is a map before and after, unless it is an alias
	}
	if parent.isFlow() || old.isFlow() {
		s.putValue(old, s.flow(value, old, margin(s.text, e.start)))
		return
	}
	first, rest, _ := strings.Cut(s.afterMark(parent, e, value), "\n")
	if rest != "" {
		rest = "\n" + rest
	}
	switch {
	case old.isBlockScalar():
		header := old.start + len(strings.Fields(s.text[old.start:lineEnd(s.text, old.start)])[0])
		s.put(lineEnd(s.text, old.start), old.end, rest)
		old = &node{start: old.start, end: header}
	case old.isBlockCollection() && beginsLine(s.text, old.start):
		s.put(lineStart(s.text, old.start)-1, lineEnd(s.text, old.end), rest)
		old = &node{start: e.afterMark, end: e.afterMark}
	default: // a comment stays on the first line
		s.put(lineEnd(s.text, old.end), lineEnd(s.text, old.end), rest)
	}
	// A map or list that begins at a dash must line up with its other lines.
	mustLineUp := rest != "" && parent.kind == yaml.SequenceNode
	if first == "" || mustLineUp || old.isBlockCollection() || strings.Contains(s.text[e.afterMark:old.start], "\n") {
		s.put(e.afterMark, old.end, first)
	} else {
		s.putValue(old, strings.TrimPrefix(first, " "))
	}
}

func (s *splicer) putValue(old *node, text string) {
	if old.start == old.end {
		text = " " + text
	}
	s.put(old.start, old.end, text)
}
