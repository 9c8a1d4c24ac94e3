package printer

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/term"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

const (
	maxWidth      = 120
	minWrapWidth  = 30
	hangingIndent = 2
)

// page is text for people. Only for a terminal does it colour and wrap, so that a pipe gets whole lines to grep.
type page struct {
	draw.Page
	out io.Writer
	Options
}

func newPage(w io.Writer, options Options) *page {
	p := &page{out: w, Options: options}
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			p.Width = min(width, maxWidth)
		}
	}
	return p
}

func (p *page) flush() error {
	spell := draw.Line.Text
	if p.Color.On(p.out) {
		spell = draw.Line.String
	}
	out := bufio.NewWriter(p.out)
	for _, line := range lo.DropRightWhile(p.Lines, func(line draw.Line) bool { return len(line) == 0 }) {
		_, _ = out.WriteString(strings.TrimRight(spell(line), " ") + "\n") // Flush reports the error
	}
	return out.Flush()
}

func (p *page) line(indent int, spans ...draw.Span) {
	p.Lines = append(p.Lines, draw.Reflow(append(draw.Line{draw.Space(indent)}, spans...), indent+hangingIndent, p.Width)...)
}

// paragraph writes a label and its text, wrapped under the text's start.
func (p *page) paragraph(indent int, label, body draw.Span) {
	start := draw.Line{draw.Space(indent), label}
	if p.Width-start.Width() < minWrapWidth {
		p.line(indent, label, body)
	} else {
		p.Lines = append(p.Lines, draw.Paragraph(start, body, p.Width)...)
	}
}

func (p *page) table(indent int, rows [][]draw.Span) {
	for i, line := range draw.Columns(indent, rows) {
		hang := line.Width() - lo.LastOrEmpty(rows[i]).Width() // under the last cell, if that leaves room
		if hang > p.Width/2 || hang <= indent {
			hang = indent + 2*hangingIndent
		}
		p.Lines = append(p.Lines, draw.Reflow(line, hang, p.Width)...)
	}
}

// shorten cuts a long list unless the page is verbose, and says how many it left out.
func shorten[T any](p *page, items []T, most int) (shown []T, more int) {
	if p.Verbose || len(items) <= most+1 {
		return items, 0
	}
	return items[:most], len(items) - most
}

func andMore(more int) draw.Span {
	return draw.Faint.Fmt("… and %d more (-v shows all)", more)
}

// listed joins some names, and counts those that it leaves out.
func (p *page) listed(names []string, most int) string {
	shown, more := shorten(p, names, most)
	if more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), more)
	}
	return strings.Join(shown, ", ")
}
