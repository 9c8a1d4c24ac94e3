// Package printer writes reports, documents, rules and stored objects in each output format.
package printer

import (
	"io"

	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// View is the question that a report answers, which decides how people are shown it.
type View int

// The views.
const (
	Results View = iota
	Plan
	Why
	Survey
	Verify
)

// Options say how to print a report.
type Options struct {
	View   View
	Format Format
	// Verbose shows what the text would shorten or leave out.
	Verbose bool
	// Stored means that the objects are a cluster's, so that a known fix is given as the command that edits one.
	Stored bool
	// ClusterFlags lead that command to the same cluster.
	ClusterFlags []string
	// Color is that of the text.
	Color Color
	// MaxReplaced is the plan's limit on replaced nodes, or nil.
	MaxReplaced *int
	// FailOn says which results are failures, for the formats that tell.
	FailOn report.FailOn
}

// Report writes a report.
func Report(w io.Writer, rep *report.Report, options Options) error {
	return reportWriters[options.Format](w, rep, options)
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
