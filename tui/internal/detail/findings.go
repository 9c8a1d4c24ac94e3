package detail

import (
	"slices"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

// Findings lists findings, each with its place and its fix.
func (p *Page) Findings(findings []report.Finding) {
	for _, finding := range findings {
		p.finding(draw.Line{draw.Space(2)}, draw.SeverityLooks[finding.Severity].Label(), finding)
	}
}

func (p *Page) finding(margin draw.Line, label draw.Span, finding report.Finding) {
	margin = slices.Clip(margin)
	place := draw.Faint.Of(strings.TrimSpace(finding.Field + " [" + finding.Rule + "]"))
	inner := slices.Clip(append(margin, draw.Space(2)))
	p.Append(draw.Wrap(append(margin, label, draw.Space(1)), inner, place, p.Width))
	p.Append(draw.Wrap(inner, inner, draw.Plain.Of(finding.Message), p.Width))
	fix := finding.Fix
	if edit := finding.Edit; edit.Field != "" {
		fix = "set " + edit.Field + " to " + edit.Value
	}
	if fix != "" {
		p.Append(draw.Wrap(append(inner, draw.Green.Of("fix ")), append(inner, draw.Space(4)), draw.Plain.Of(fix), p.Width))
	}
}

// Rejections lists what the API server or a webhook would refuse.
func (p *Page) Rejections(rejections []report.Rejection) {
	for _, rejection := range rejections {
		p.Say(draw.Faint.Of(rejection.Field), draw.Red.Of("  ✗ refused "))
		p.Say(draw.Plain.Of(rejection.Message), draw.Space(4))
	}
}

// Unchecked lists what more facts could settle.
func (p *Page) Unchecked(entries []report.Unchecked) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry report.Unchecked) bool { return entry.Always })
	if len(entries) > 0 {
		p.Section("Not checked")
	}
	for _, entry := range entries {
		p.Say(draw.Plain.Of(entry.What+": "+entry.Why), draw.Yellow.Of("  ? "))
	}
}
