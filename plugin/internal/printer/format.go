package printer

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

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
