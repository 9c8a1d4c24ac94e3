package printer

import (
	"io"
	"strings"

	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

// Documents writes the first document to out, byte for byte unless that is a terminal, and all else to notes.
func Documents(out, notes io.Writer, documents []report.Document) error {
	first := documents[0]
	content := first.Content
	if printers.IsTerminal(out) {
		content = forTerminal(content)
	}
	if _, err := io.WriteString(out, content); err != nil {
		return err
	}
	p := newPage(notes, Options{})
	for _, note := range append([]string{first.Title}, first.Notes...) {
		if note != "" {
			p.paragraph(0, draw.Faint.Of("# "), draw.Faint.Of(note))
		}
	}
	others, more := shorten(p, documents[1:], mostChoices)
	if len(others) > 0 {
		p.line(0, draw.Faint.Of("# Not shown (a flag picks one, and -o json gives all):"))
	}
	for _, other := range others {
		p.paragraph(0, draw.Faint.Of("#   "), draw.Faint.Of(other.Title))
	}
	if more > 0 {
		p.line(0, draw.Faint.Fmt("#   … and %d more", more))
	}
	return p.flush()
}

// forTerminal keeps a document's lines and tabs, and spells out every other control character.
func forTerminal(content string) string {
	var safe strings.Builder
	for line := range strings.Lines(content) {
		parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), "\t")
		for i, part := range parts {
			parts[i] = report.Printable(part)
		}
		safe.WriteString(strings.Join(parts, "\t") + "\n")
	}
	return safe.String()
}
