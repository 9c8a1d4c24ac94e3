// Package detail writes the pages about one object. It keeps no state and runs no engine.
package detail

import (
	"fmt"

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

func (p *Page) columns(indent int, rows [][]draw.Span) {
	for _, line := range draw.Columns(indent, rows) {
		p.Lines = append(p.Lines, draw.Fold(line, p.Width)...)
	}
}

// link makes the last line lead to an object.
func (p *Page) link(ref world.Ref) {
	if p.Links == nil {
		p.Links = map[int]world.Ref{}
	}
	p.Links[len(p.Lines)-1] = ref
}

// Look is how a state is shown. The mark and the words carry the meaning, and the colour only repeats it.
type Look struct {
	Style       draw.Style
	Mark, Words string
}

// LookOf returns the look of a verdict, given the worst finding beside it.
func LookOf(verdict report.Verdict, worst report.Severity) Look {
	switch {
	case verdict == report.NotReady:
		return Look{draw.Red, "✗", "not ready"}
	case verdict == report.Rejected:
		return Look{draw.Red, "✗", "rejected"}
	case verdict == report.Ready && worst == report.Error:
		return Look{draw.Red, "✗", "ready, but will not work"}
	case verdict == report.Unknown:
		return Look{draw.Yellow, "?", "unknown"}
	case verdict == report.Ready && worst == report.Warning:
		return Look{draw.Yellow, "!", "ready, with warnings"}
	case verdict == report.Ready:
		return Look{draw.Green, "✓", "ready"}
	default:
		return Look{draw.Faint, "·", ""}
	}
}

// LookOfResult returns the look of a simulated object.
func LookOfResult(result *report.Result) Look {
	return LookOf(result.Verdict, worstOf(result))
}

func worstOf(result *report.Result) report.Severity {
	if result == nil || len(result.Findings) == 0 {
		return ""
	}
	return result.Findings[0].Severity
}

// Title names the object, and says how it is: by its stored status or, in a preview, by its verdict.
func (s Subject) Title() draw.Line {
	look := LookOf(s.Health, worstOf(s.Result))
	if s.Result != nil && (s.World.Preview || s.Health == "") {
		look = LookOfResult(s.Result)
	}
	return draw.Line{look.Style.Of(look.Mark + " "), draw.Bold.Of(s.Kind + "/" + s.Name), look.Style.Of(" " + look.Words)}
}

// Count puts a number before a noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
