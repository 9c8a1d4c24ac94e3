package printer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// From this many missing exports on, they share one paragraph.
const manyExports = 3

var (
	missingExport = regexp.MustCompile("was not captured: add the output of `([^`]+)` with --account")
	storedStandIn = "the stored status stands in"
)

func (p *page) unchecked(indent int, entries []report.Unchecked) {
	var missing, stoodIn, commands []string
	others := slices.DeleteFunc(slices.Clone(entries), func(entry report.Unchecked) bool {
		parts := missingExport.FindStringSubmatch(entry.Why)
		switch {
		case parts == nil:
			return false
		case strings.HasPrefix(entry.Why, storedStandIn):
			stoodIn = append(stoodIn, entry.What)
		default:
			missing = append(missing, entry.What)
		}
		if !slices.Contains(commands, parts[1]) {
			commands = append(commands, parts[1])
		}
		return true
	})
	if len(commands) < manyExports || p.verbose {
		others, commands = entries, nil
	}
	label := faint.of("not checked: ")
	for _, entry := range others {
		p.paragraph(indent, label, faint.of("%s: %s", entry.What, entry.Why))
	}
	if len(commands) == 0 {
		return
	}
	if len(missing) > 0 {
		p.paragraph(indent, label, faint.of("%s", strings.Join(missing, "; ")))
	}
	if len(stoodIn) > 0 {
		p.paragraph(indent, label, faint.of("%s for %s", storedStandIn, strings.Join(stoodIn, "; ")))
	}
	p.paragraph(indent+2, span{}, faint.of("AWS facts are missing. Use --live or --snapshot, or give --account the output of:"))
	for _, command := range commands {
		p.line(indent+4, faint.of("%s", command))
	}
}

// particular leaves out what no input could settle, which the footer says once.
func particular(entries []report.Unchecked) []report.Unchecked {
	return slices.DeleteFunc(slices.Clone(entries), func(entry report.Unchecked) bool { return entry.Always })
}
