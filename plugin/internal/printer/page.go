package printer

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// style is the parameter of an ANSI colour sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

const (
	maxWidth     = 120
	minWrapWidth = 30
)

// span is a piece of a line. Its text may be anybody's: the page makes it harmless.
type span struct {
	style style
	text  string
}

func text(format string, args ...any) span { return span{plain, fmt.Sprintf(format, args...)} }

func (s style) of(format string, args ...any) span { return span{s, fmt.Sprintf(format, args...)} }

// page writes text for people. Only on a terminal does it colour and wrap, so that a pipe gets whole lines to grep.
type page struct {
	out     *bufio.Writer
	colour  bool
	width   int
	verbose bool
	// written and owesBlank let sections ask for a blank line without doubling one, or starting with one.
	written, owesBlank bool
}

func newPage(w io.Writer, verbose bool) *page {
	p := &page{out: bufio.NewWriter(w), colour: printers.AllowsColorOutput(w), verbose: verbose}
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			p.width = min(width, maxWidth)
		}
	}
	return p
}

func (p *page) flush() error { return p.out.Flush() }

func (p *page) blank() { p.owesBlank = p.written }

func (p *page) line(indent int, spans ...span) {
	var line strings.Builder
	if p.owesBlank {
		line.WriteString("\n")
	}
	line.WriteString(strings.Repeat(" ", indent))
	for _, s := range spans {
		if safe := report.Printable(s.text); p.colour && s.style != plain && safe != "" {
			fmt.Fprintf(&line, "\x1b[%sm%s\x1b[0m", s.style, safe)
		} else {
			line.WriteString(safe)
		}
	}
	_, _ = p.out.WriteString(strings.TrimRight(line.String(), " ") + "\n") // flush reports the error
	p.written, p.owesBlank = true, false
}

// paragraph writes a label and its text, wrapped under the text's start.
func (p *page) paragraph(indent int, label, body span) {
	hang := indent + width(label.text)
	room := p.width - hang
	if room < minWrapWidth {
		p.line(indent, label, body)
		return
	}
	current := ""
	for word := range strings.SplitSeq(body.text, " ") {
		if current != "" && width(current)+width(word) > room {
			p.line(indent, label, span{body.style, strings.TrimSuffix(current, " ")})
			indent, label, current = hang, span{}, ""
		}
		current += word + " "
	}
	p.line(indent, label, span{body.style, strings.TrimSuffix(current, " ")})
}

// table aligns rows, and drops columns that are empty throughout. A row's last cell does not widen its column.
func (p *page) table(indent int, rows [][]span) {
	widths := map[int]int{}
	for i, row := range rows {
		for len(row) > 0 && row[len(row)-1].text == "" {
			row = row[:len(row)-1]
		}
		rows[i] = row
		for column := range len(row) - 1 {
			widths[column] = max(widths[column], width(row[column].text))
		}
	}
	for _, row := range rows {
		var spans []span
		for column, cell := range row {
			if spans = append(spans, cell); column < len(row)-1 && widths[column] > 0 {
				spans = append(spans, span{plain, strings.Repeat(" ", widths[column]-width(cell.text)+2)})
			}
		}
		p.line(indent, spans...)
	}
}

func width(text string) int {
	return runewidth.StringWidth(report.Printable(text))
}

// shorten cuts a long list unless the page is verbose, and says how many it left out.
func shorten[T any](p *page, items []T, most int) (shown []T, more int) {
	if p.verbose || len(items) <= most+1 {
		return items, 0
	}
	return items[:most], len(items) - most
}

func andMore(more int) span {
	return faint.of("… and %d more (-v shows all)", more)
}

func branches(last bool) (own, below string) {
	if last {
		return "└─ ", "   "
	}
	return "├─ ", "│  "
}
