// Package printer writes reports, documents and rules in each output format.
package printer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"sigs.k8s.io/yaml"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/outcome"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// View is the question that a report answers, which decides how people are shown it.
type View int

// The views.
const (
	Results View = iota
	Plan
	Why
	Verify
)

// Options say how to print a report.
type Options struct {
	View   View
	Format Format
	// Verbose shows in full what the text would shorten.
	Verbose bool
	// MaxReplaced is the plan's limit on replaced nodes, or nil.
	MaxReplaced *int
	// FailOn says which results are failures, for the formats that tell.
	FailOn outcome.FailOn
}

// Format is the value of -o for a report.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	YAML     Format = "yaml"
	Markdown Format = "markdown"
	SARIF    Format = "sarif"
	JUnit    Format = "junit"
)

var reportWriters = map[Format]func(io.Writer, *report.Report, Options) error{
	Text:     writeText,
	Markdown: writeMarkdown,
	SARIF:    writeSARIF,
	JUnit:    writeJUnit,
	JSON:     func(w io.Writer, rep *report.Report, _ Options) error { return Data(w, rep, JSON) },
	YAML:     func(w io.Writer, rep *report.Report, _ Options) error { return Data(w, rep, YAML) },
}

// Formats lists the formats of a report.
func Formats() []string {
	var names []string
	for _, format := range slices.Sorted(maps.Keys(reportWriters)) {
		names = append(names, string(format))
	}
	return names
}

// FormatNames spells Formats for help.
func FormatNames() string { return strings.Join(Formats(), ", ") }

func (f *Format) String() string { return string(*f) }

// Type names the value in help.
func (*Format) Type() string { return "format" }

// Set takes the name of a format.
func (f *Format) Set(name string) error {
	if reportWriters[Format(name)] == nil {
		return fmt.Errorf("the formats are %s", FormatNames())
	}
	*f = Format(name)
	return nil
}

// DataFormat is the value of -o for output that is no report.
type DataFormat struct{ Format }

// Set takes the name of a format.
func (f *DataFormat) Set(name string) error {
	if f.Format = Format(name); f.Format != Text && f.Format != JSON && f.Format != YAML {
		return fmt.Errorf("the formats are %s, %s and %s", Text, JSON, YAML)
	}
	return nil
}

// Report writes a report.
func Report(w io.Writer, rep *report.Report, options Options) error {
	return reportWriters[options.Format](w, rep, options)
}

// Data writes a value as JSON or YAML.
func Data(w io.Writer, value any, format Format) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	text := escapeControls(buffer.Bytes())
	// The YAML emitter would write a character that reverses text as it is. JSON can escape it, and is YAML too.
	if format == YAML && !bytes.ContainsFunc(buffer.Bytes(), isBidiControl) {
		var err error
		if text, err = yaml.JSONToYAML(text); err != nil {
			return err
		}
	}
	_, err := w.Write(text)
	return err
}

func isBidiControl(r rune) bool {
	return r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r)
}

// escapeControls escapes the control characters that JSON allows in a string, but a terminal obeys.
func escapeControls(text []byte) []byte {
	obeyed := func(r rune) bool { return r >= 0x7f && (unicode.IsControl(r) || isBidiControl(r)) }
	if !bytes.ContainsFunc(text, obeyed) {
		return text
	}
	var escaped bytes.Buffer
	for _, r := range string(text) {
		if obeyed(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.Bytes()
}
