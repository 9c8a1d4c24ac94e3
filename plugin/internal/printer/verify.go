package printer

import (
	"fmt"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

func (p *page) verification(rep *report.Report) {
	for _, differences := range differencesByObject(rep) {
		p.blank()
		p.line(0, red.of("≠ "), bold.of("%s", differences[0].Ref()), faint.of("  - stored, + predicted"))
		for _, line := range differenceLines(differences) {
			p.line(4, diffStyles[line.mark].of("%s %s", line.mark, line.text))
		}
		p.paragraph(2, faint.of("likely cause: "), text("%s", differences[0].Cause))
	}
	p.blank()
	p.undecided(0, "not verified: ", rep.Verification.Unverified)
	p.blank()
	var rows [][]span
	for _, result := range rep.Results {
		if look := lookOf(result); result.Verdict == report.NotReady || hasError(result) {
			rows = append(rows, []span{look.style.of("%s %s", look.mark, result.Ref()), text("%s", look.words), faint.of("(the command why gives the cause)")})
		}
	}
	p.table(0, rows)
	p.blank()
	p.caveats(rep)
	p.line(0, bold.of("%s", verifySummary(rep)))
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
	sentence := fmt.Sprintf("%d of %d %s", counts.Matching, counts.Compared, agree(counts.Matching, "matches", "match"))
	if counts.Compared == 0 {
		sentence = "Nothing could be compared"
	}
	if n := len(counts.Unverified); n > 0 {
		sentence += fmt.Sprintf("; %d could not be verified", n)
	}
	return sentence + "."
}
