// Command picture turns the output of "tmux capture-pane -pe" into an SVG.
package main

import (
	"fmt"
	"html"
	"io"
	"log"
	"os"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

const (
	cellWidth, cellHeight, margin = 9, 18, 12
	paper, ink                    = "#14171c", "#d8dee6"
)

var (
	pieces  = regexp.MustCompile(`\x1b\[([\d;]*)m|[^\x1b]+`)
	phrases = regexp.MustCompile(`\S+( \S+)*`)
	palette = map[string]string{"31": "#ff7b72", "32": "#56d364", "33": "#e3b341", "35": "#d2a8ff", "36": "#56d4dd", "grey": "#858e9b"}
)

type pen struct {
	colour        string
	bold, reverse bool
}

func (p *pen) set(parameters string) {
	for code := range strings.SplitSeq(strings.ReplaceAll(parameters, string(draw.Faint), "grey"), ";") {
		switch code {
		case "", "0":
			*p = pen{}
		case "1":
			p.bold = true
		case "7":
			p.reverse = true
		case "49":
		default:
			p.colour = palette[code]
		}
	}
}

// write places each phrase by itself, so that the picture does not depend on the font's width.
func (p *pen) write(svg io.Writer, text string, column, row int) {
	x, y, style := margin+column*cellWidth, margin+row*cellHeight, ""
	switch {
	case p.reverse:
		fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d"/>`, x, y, ansi.StringWidth(text)*cellWidth, cellHeight)
		style = ` fill="` + paper + `"`
	case p.colour != "":
		style = ` fill="` + p.colour + `"`
	}
	if p.bold {
		style += ` font-weight="bold"`
	}
	for _, at := range phrases.FindAllStringIndex(text, -1) {
		phrase := text[at[0]:at[1]]
		fmt.Fprintf(svg, `<text x="%d" y="%d" textLength="%d"%s>%s</text>`,
			x+ansi.StringWidth(text[:at[0]])*cellWidth, y+cellHeight-4, ansi.StringWidth(phrase)*cellWidth, style, html.EscapeString(phrase))
	}
}

func main() {
	screen, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	var body strings.Builder
	var current pen
	columns, lines := 0, strings.Split(strings.TrimSuffix(string(screen), "\n"), "\n")
	for row, line := range lines {
		column := 0
		for _, piece := range pieces.FindAllStringSubmatch(line, -1) {
			if piece[0][0] == ansi.ESC {
				current.set(piece[1])
			} else {
				current.write(&body, piece[0], column, row)
				column += ansi.StringWidth(piece[0])
			}
		}
		columns = max(columns, column)
		body.WriteString("\n")
	}
	fmt.Printf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="15" fill="%s">`+
		`<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n%s</svg>\n", 2*margin+columns*cellWidth, 2*margin+len(lines)*cellHeight, ink, paper, body.String())
}
