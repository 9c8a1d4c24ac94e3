// Package draw lays out styled text, for the terminal UI and the command line. Its colours are the terminal's own,
// so they suit a light or a dark background without asking which it is.
// It stands in for Lip Gloss, whose init runs tmux on behalf of every command.
package draw

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Style holds the parameters of an SGR sequence.
type Style string

// The styles.
const (
	Plain Style = ""
	Bold  Style = "1"
	// Faint is the grey with a contrast of 4.5 to both white and black. A terminal's own faint is washed out on white.
	Faint   Style = "38;5;243"
	Reverse Style = "7"
	Chosen  Style = "1;7"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Magenta Style = "35"
	Cyan    Style = "36"
	Accent  Style = "1;36"
)

// Span is text in one style. Only Of makes one, so that nobody's text reaches the terminal unchecked.
type Span struct {
	style Style
	text  string
}

// Of returns text in a style, with its control characters spelt out.
func (s Style) Of(text string) Span {
	return Span{s, report.Printable(strings.ToValidUTF8(text, "\uFFFD"))}
}

// Fmt is Of with a format.
func (s Style) Fmt(format string, args ...any) Span {
	return s.Of(fmt.Sprintf(format, args...))
}

// Space returns some blank cells.
func Space(cells int) Span {
	return Span{text: strings.Repeat(" ", max(cells, 0))}
}

// Width counts cells.
func (s Span) Width() int { return ansi.StringWidth(s.text) }

// Line is one row of the screen.
type Line []Span

// Width counts cells.
func (l Line) Width() (cells int) {
	for _, span := range l {
		cells += span.Width()
	}
	return cells
}

// Text returns the line without its styles.
func (l Line) Text() string {
	var text strings.Builder
	for _, span := range l {
		text.WriteString(span.text)
	}
	return text.String()
}

// String returns what to send to the terminal.
func (l Line) String() string {
	var text strings.Builder
	for _, span := range l {
		if span.style == Plain || span.text == "" {
			text.WriteString(span.text)
		} else {
			text.WriteString("\x1b[" + string(span.style) + "m" + span.text + "\x1b[0m")
		}
	}
	return text.String()
}

// Split returns as much as fits in some cells, and the rest.
func (l Line) Split(cells int) (head, rest Line) {
	for i, span := range l {
		width := span.Width()
		if width > cells {
			fits := ansi.Truncate(span.text, max(cells, 0), "")
			return append(slices.Clone(l[:i]), Span{span.style, fits}), append(Line{{span.style, span.text[len(fits):]}}, l[i+1:]...)
		}
		cells -= width
	}
	return slices.Clip(l), nil
}

// Fit cuts or pads the line to a width.
func (l Line) Fit(width int) Line {
	if width <= 0 {
		return nil
	} else if l.Width() > width {
		l, _ = l.Split(width - 1)
		l = append(l, Span{l[len(l)-1].style, "…"})
	}
	return append(slices.Clip(l), Space(width-l.Width()))
}

// In returns the whole line in one style.
func (l Line) In(style Style) Line {
	return Line{{style, l.Text()}}
}

// Mark restyles some bytes of the line's Text.
func (l Line) Mark(from, to int, style Style) (marked Line) {
	for _, span := range l {
		size := len(span.text)
		start, end := min(max(from, 0), size), min(max(to, 0), size)
		marked = append(marked, Span{span.style, span.text[:start]}, Span{style, span.text[start:end]}, Span{span.style, span.text[end:]})
		from, to = from-size, to-size
	}
	return slices.DeleteFunc(marked, func(span Span) bool { return span.text == "" })
}
