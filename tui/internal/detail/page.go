// Package detail writes the pages about one object. It keeps no state and runs no engine.
package detail

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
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

// StoredKind returns the object's kind, or the zero one if no engine knows it.
func (s Subject) StoredKind() inventory.Kind {
	kind, _ := inventory.KindOf(s.Object.Ref().GroupKind)
	return kind
}

// Onward returns the next link of the chain from a pod to its class, or the zero Ref.
func (s Subject) Onward() manifest.Ref {
	if s.Next.Found {
		return refOf(s.Next)
	}
	if s.World.Get(s.Cause) != nil {
		return s.Cause
	}
	return manifest.Ref{}
}

// Page is lines of one width, of which some lead to other objects.
type Page struct {
	draw.Page
	Links map[int]manifest.Ref
}

// Append adds lines. It breaks a long one between words, and folds only a word that is wider than the page.
func (p *Page) Append(lines []draw.Line) {
	for _, line := range lines {
		for _, part := range draw.Reflow(line, line.Indent()+2, p.Width) {
			p.Lines = append(p.Lines, draw.Fold(part, p.Width)...)
		}
	}
}

// Say appends a wrapped text, after a label.
func (p *Page) Say(text draw.Span, label ...draw.Span) {
	p.Append(draw.Paragraph(label, text, p.Width))
}

// columns puts a row's last cell on a line of its own, if that keeps the row from being folded.
func (p *Page) columns(indent int, rows [][]draw.Span) {
	for _, line := range draw.Columns(indent, rows) {
		// Each cell follows its gap.
		if head := line[:max(len(line)-2, 0)]; line.Width() > p.Width && len(head) > 0 && head.Width() <= p.Width {
			p.Add(head...)
			p.Say(line[len(line)-1], draw.Space(indent+2))
		} else {
			p.Append([]draw.Line{line})
		}
	}
}

// link makes the last line lead to an object.
func (p *Page) link(ref manifest.Ref) {
	if p.Links == nil {
		p.Links = map[int]manifest.Ref{}
	}
	p.Links[len(p.Lines)-1] = ref
}

func capital(text string) string {
	first := min(len(text), 1)
	return strings.ToUpper(text[:first]) + text[first:]
}

func text(content map[string]any, path ...string) string {
	value, _, _ := unstructured.NestedString(content, path...) // any other type reads as no text
	return value
}

func items(content map[string]any, path ...string) (found []map[string]any) {
	value, _, _ := unstructured.NestedFieldNoCopy(content, path...)
	list, _ := value.([]any)
	for _, item := range list {
		if fields, ok := item.(map[string]any); ok {
			found = append(found, fields)
		}
	}
	return found
}
