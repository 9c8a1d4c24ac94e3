package printer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

// From this many missing exports on, they share one paragraph.
const manyExports = 3

func (p *page) unchecked(indent int, entries []report.Unchecked) {
	var missing, stoodIn, commands []string
	var others []report.Unchecked
	for _, entry := range entries {
		switch {
		case entry.Export == "":
			others = append(others, entry)
		case entry.StoodIn:
			stoodIn = append(stoodIn, entry.What)
		default:
			missing = append(missing, entry.What)
		}
		commands = append(commands, entry.Export)
	}
	commands = lo.Uniq(lo.Compact(commands))
	if len(commands) < manyExports || p.Verbose {
		others, commands = entries, nil
	}
	label := draw.Faint.Of("not checked: ")
	for _, entry := range others {
		p.paragraph(indent, label, draw.Faint.Fmt("%s: %s", entry.What, entry.Why))
	}
	if len(commands) == 0 {
		return
	}
	if len(missing) > 0 {
		p.paragraph(indent, label, draw.Faint.Of(strings.Join(missing, "; ")))
	}
	if len(stoodIn) > 0 {
		p.paragraph(indent, label, draw.Faint.Fmt("the stored status stands in for %s", strings.Join(stoodIn, "; ")))
	}
	p.exports(indent+2, commands)
}

func (p *page) exports(indent int, commands []string) {
	p.line(indent, draw.Faint.Of("AWS facts are missing. Use --live or --snapshot, or give --account the output of:"))
	for _, command := range commands {
		p.Add(draw.Space(indent+2), draw.Faint.Of(command))
	}
}

// whyUnknown says what keeps the objects of a block from a verdict. The exports that they lack are left to leftOpen.
func (p *page) whyUnknown(indent int, b block) {
	var entries []report.Unchecked
	for _, e := range b {
		if e.result.Verdict == report.Unknown {
			entries = append(entries, particular(e.result.Unchecked)...)
		}
	}
	exportable, others := lo.FilterReject(lo.Uniq(entries), func(entry report.Unchecked, _ int) bool { return entry.Export != "" })
	p.unchecked(indent, fewOf(p, b, indent, others))
	if len(exportable) > 0 {
		p.paragraph(indent, draw.Faint.Of("not checked: "), draw.Faint.Of(p.listed(whats(exportable), mostFine)))
	}
}

// leftOpen says in short what the blocks leave out of all that was not checked.
func (p *page) leftOpen(rep *report.Report) {
	var lesser []report.Unchecked
	var commands []string
	for _, result := range rep.Results {
		entries := particular(result.Unchecked)
		if result.Verdict != report.Unknown {
			lesser = append(lesser, entries...)
			continue
		}
		for _, entry := range entries {
			commands = append(commands, entry.Export)
		}
	}
	if commands = lo.Uniq(lo.Compact(commands)); len(commands) > 0 {
		p.exports(0, commands)
	}
	if len(lesser) > 0 {
		shown, more := shorten(p, whats(lesser), mostNames)
		if more > 0 {
			shown = append(slices.Clip(shown), fmt.Sprintf("%d more", more))
		}
		p.paragraph(0, draw.Faint.Of("Not checked: "), draw.Faint.Fmt("%s (-v says why)", strings.Join(shown, "; ")))
	}
}

func whats(entries []report.Unchecked) []string {
	return lo.Uniq(lo.Map(entries, func(entry report.Unchecked, _ int) string { return entry.What }))
}

// particular leaves out what no input could settle, which the footer says once.
func particular(entries []report.Unchecked) []report.Unchecked {
	return slices.DeleteFunc(slices.Clone(entries), func(entry report.Unchecked) bool { return entry.Always })
}
