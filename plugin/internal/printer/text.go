package printer

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

const (
	// Up to this many results, each is shown in full.
	fewResults  = 3
	mostFine    = 5
	oldSnapshot = 24 * time.Hour
)

func writeText(w io.Writer, rep *report.Report, options Options) error {
	p := newPage(w, options)
	switch options.View {
	case Why:
		for i, result := range rep.Results {
			if i > 0 {
				p.Blank()
			}
			p.why(result)
		}
		p.caveats(rep)
	case Survey:
		p.survey(rep)
	case Verify:
		p.verification(rep)
	case Plan:
		p.plan(rep)
	default:
		p.results(rep)
	}
	return p.flush()
}

func (p *page) results(rep *report.Report) {
	if len(rep.Results) <= fewResults || p.Verbose {
		for _, result := range rep.Results {
			p.Blank()
			p.result(result)
		}
		p.Blank()
	} else {
		troubled, fine := lo.FilterReject(entriesOf(rep), func(e entry, _ int) bool { return e.troubled() })
		p.fine(fine)
		p.troubles(troubled)
		p.Blank()
		p.leftOpen(rep)
	}
	p.footer(rep)
	p.line(0, draw.Bold.Of(summary(rep)))
}

// fine gives a line to the first few. Workloads come first, since their line is an answer.
func (p *page) fine(entries []entry) {
	var rows [][]draw.Span
	slices.SortStableFunc(entries, func(a, b entry) int { return min(len(b.result.Gist), 1) - min(len(a.result.Gist), 1) })
	shown, more := shorten(p, entries, mostFine)
	for _, e := range shown {
		rows = append(rows, []draw.Span{draw.Green.Of("✓ " + e.ref()), draw.Faint.Of(gist(e.result))})
	}
	if more > 0 {
		rows = append(rows, []draw.Span{draw.Green.Fmt("✓ %d more", more)})
	}
	p.table(0, rows)
}

// troubles puts the worst last, where the terminal stops.
func (p *page) troubles(entries []entry) {
	slices.SortStableFunc(entries, func(a, b entry) int { return b.urgency() - a.urgency() })
	for _, b := range blocksOf(entries) {
		p.Blank()
		look := draw.LookOfResult(b[0].result)
		p.line(0, look.Marked(), p.title(b), look.Style.Fmt(" %s %s%s", report.Agree(len(b), "is", "are"), look.Words, reasonOf(b[0].result)))
		p.causes(2, b, true)
		p.whyUnknown(2, b)
	}
}

// gist is a healthy result in a few words.
func gist(result report.Result) string {
	parts := []string{draw.LookOfResult(result).Words, result.Gist}
	for _, selection := range result.Selections {
		if n := len(selection.Chosen); n > 0 && selection.Noun != "" {
			parts = append(parts, report.Count(n, selection.Noun))
		}
	}
	if n := len(withoutSkips(result.Actions)); n > 0 {
		parts = append(parts, report.Count(n, "action"))
	}
	if n := len(result.Findings); n > 0 {
		parts = append(parts, report.Count(n, "note"))
	}
	if n := len(particular(result.Unchecked)); n > 0 {
		parts = append(parts, report.Count(n, "thing")+" not checked")
	}
	return strings.Join(lo.Compact(parts), ", ")
}

// footer says once what concerns every object.
func (p *page) footer(rep *report.Report) {
	if len(rep.Skipped) > 0 {
		expected, others := expectedPreviews(rep)
		var names []string
		for i, skipped := range slices.Concat(expected, others) {
			name := skipped.Ref()
			if p.Verbose || i < len(expected) {
				name += " (" + skipped.Why + ")"
			}
			names = append(names, name)
		}
		p.paragraph(0, draw.Faint.Of("Skipped: "), draw.Faint.Of(p.listed(names, mostFine)))
	}
	p.caveats(rep)
	var never []string
	for _, result := range rep.Results {
		for _, entry := range result.Unchecked {
			if entry.Always {
				never = append(never, entry.What)
			}
		}
	}
	if p.Verbose && len(never) > 0 {
		p.paragraph(0, draw.Faint.Of("No preview can check: "), draw.Faint.Fmt("%s.", strings.Join(lo.Uniq(never), "; ")))
	}
}

// caveats are what limits the whole report.
func (p *page) caveats(rep *report.Report) {
	if len(rep.Terraform) > 0 {
		p.paragraph(0, draw.Span{}, draw.Faint.Of(terraformSentence(rep.Terraform)))
	}
	for _, entry := range rep.Unchecked {
		p.paragraph(0, draw.Faint.Of("Not checked: "), draw.Faint.Fmt("%s: %s", entry.What, entry.Why))
	}
	if rep.CapturedAt == "" {
		return
	}
	look := draw.Faint
	if rep.Age > oldSnapshot {
		look = draw.Yellow
	}
	p.paragraph(0, draw.Span{}, look.Of(ageSentence(rep)))
}

func ageSentence(rep *report.Report) string {
	sentence := fmt.Sprintf("The snapshot was captured at %s, %s ago.", rep.CapturedAt, duration.HumanDuration(max(rep.Age, 0)))
	if rep.Age > oldSnapshot {
		sentence += " That is old: AWS and the cluster may have changed since."
	}
	return sentence
}

func summary(rep *report.Report) string {
	switch {
	case len(rep.Results) > 0:
		return report.Count(len(rep.Results), "object") + ": " + tally(rep.Results) + "."
	case rep.Admitted > 0:
		return fmt.Sprintf("%s would be admitted. Nothing more was simulated: no object has a controller that this plugin runs.", report.Count(rep.Admitted, "object"))
	default:
		return "Nothing was simulated: no object is of a kind that this plugin previews."
	}
}

// tally counts each object once, by its mark.
func tally(results []report.Result) string {
	var fine, warned, unknown, failing, refused int
	for _, result := range results {
		switch {
		case result.Verdict == report.Rejected:
			refused++
		case result.Fails():
			failing++
		case result.Verdict == report.Unknown:
			unknown++
		case result.Fine():
			fine++
		default:
			warned++
		}
	}
	var parts []string
	add := func(n int, words string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, words))
		}
	}
	add(fine, "fine")
	add(warned, "with warnings")
	add(unknown, "unknown")
	add(failing, "will not work")
	add(refused, "refused")
	return strings.Join(parts, ", ")
}
