// Package detail writes the pages about one object. It keeps no state and runs no engine.
package detail

import (
	"fmt"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/world"
)

// Subject is all that is known of one object.
type Subject struct {
	report.Description
	world.Explanation
	World  *world.World
	Object *manifest.Object
	// Change is what the manifests do to it, in a preview.
	Change *report.Change
	// Pending means that the Explanation is yet to come.
	Pending bool
}

// Page is lines of one width, of which some lead to other objects.
type Page struct {
	Width int
	Lines []draw.Line
	Links map[int]world.Ref
}

// Add appends a line, which is cut if it is too long.
func (p *Page) Add(spans ...draw.Span) {
	p.Lines = append(p.Lines, spans)
}

// Say appends a wrapped text, after a label.
func (p *Page) Say(text draw.Span, label ...draw.Span) {
	p.Lines = append(p.Lines, draw.Paragraph(label, text, p.Width)...)
}

// Blank leaves one empty line, but none at the top.
func (p *Page) Blank() {
	if last := len(p.Lines) - 1; last >= 0 && len(p.Lines[last]) > 0 {
		p.Add()
	}
}

func (p *Page) section(title string, remark ...draw.Span) {
	p.Blank()
	p.Add(append(draw.Line{draw.Bold.Of(title), draw.Space(2)}, remark...)...)
}

// columns puts a row's last cell on a line of its own, if that keeps the row from being folded.
func (p *Page) columns(indent int, rows [][]draw.Span) {
	for _, line := range draw.Columns(indent, rows) {
		// Each cell follows its gap.
		if head := line[:max(len(line)-2, 0)]; line.Width() > p.Width && len(head) > 0 && head.Width() <= p.Width {
			p.Add(head...)
			p.Say(line[len(line)-1], draw.Space(indent+2))
		} else {
			p.Lines = append(p.Lines, draw.Fold(line, p.Width)...)
		}
	}
}

// link makes the last line lead to an object.
func (p *Page) link(ref world.Ref) {
	if p.Links == nil {
		p.Links = map[int]world.Ref{}
	}
	p.Links[len(p.Lines)-1] = ref
}

// Count puts a number before a noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func capital(text string) string {
	first := min(len(text), 1)
	return strings.ToUpper(text[:first]) + text[first:]
}
