package printer

import (
	"fmt"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

func (p *page) verification(rep *report.Report) {
	for _, differences := range differencesByObject(rep) {
		p.Blank()
		p.line(0, draw.Red.Of("≠ "), draw.Bold.Of(differences[0].Ref()), draw.Faint.Of("  - stored, + predicted"))
		for _, line := range differenceLines(differences) {
			p.line(4, diffStyles[line.mark].Fmt("%s %s", line.mark, line.text))
		}
		p.paragraph(2, draw.Faint.Of("likely cause: "), draw.Plain.Of(differences[0].Cause))
	}
	p.Blank()
	p.undecided(0, "not verified: ", rep.Verification.Unverified)
	p.Blank()
	var rows [][]draw.Span
	for _, result := range rep.Results {
		if look := draw.LookOfResult(result); result.Fails() {
			rows = append(rows, []draw.Span{look.Style.Fmt("%s %s", look.Mark, result.Ref()), draw.Plain.Of(look.Words), draw.Faint.Of("(the command why gives the cause)")})
		}
	}
	p.table(0, rows)
	p.Blank()
	p.caveats(rep)
	p.line(0, draw.Bold.Of(verifySummary(rep)))
}

func differencesByObject(rep *report.Report) [][]report.Difference {
	return lo.PartitionBy(rep.Differences, report.Difference.Ref)
}

func differenceLines(differences []report.Difference) []diffLine {
	var lines []diffLine
	for _, d := range differences {
		lines = append(lines, fieldLines(report.Field{Path: d.Path, Before: d.Stored, After: d.Predicted})...)
	}
	return lines
}

func verifySummary(rep *report.Report) string {
	counts := rep.Verification
	sentence := fmt.Sprintf("%d of %d %s", counts.Matching, counts.Compared, report.Agree(counts.Matching, "matches", "match"))
	if counts.Compared == 0 {
		sentence = "Nothing could be compared"
	}
	if n := len(counts.Unverified); n > 0 {
		sentence += fmt.Sprintf("; %d could not be verified", n)
	}
	return sentence + "."
}
