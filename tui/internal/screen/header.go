package screen

import (
	"cmp"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

// header always names the source. Below it comes whatever makes the screen out of date.
func (a *App) header() []draw.Line {
	left := draw.Line{draw.Accent.Of(" nodeclass "), draw.Bold.Of(" " + a.Origin)}
	right := draw.Line{draw.Faint.Of("  ns "), draw.Plain.Of(cmp.Or(a.Namespace, "all"))}
	if a.ReadOnly {
		right = append(right, draw.Plain.Of("  read-only"))
	}
	trouble := ""
	if w := a.world; w != nil {
		if trouble = w.Trouble; len(w.Warnings) > 0 {
			right = append(right, draw.Yellow.Of("  ! "+report.Count(len(w.Warnings), "warning")))
		}
		if w.Awaited == "" && w.LacksAWS() {
			right = append(right, draw.Faint.Of("  no AWS facts"))
		}
		switch {
		case w.Preview != a.Preview || w.Awaited != "" && trouble == "":
			right = append(right, draw.Faint.Of("  loading…"))
		case w.Preview:
			right = append(right, draw.Magenta.Of("  simulated"))
		case w.Survey == nil && a.survey.err == nil && trouble == "":
			right = append(right, draw.Faint.Of("  checking…"))
		case len(w.Input.Manifests) > 0:
			right = append(right, draw.Plain.Of("  stored"))
		}
	}
	if a.survey.err != nil && !a.Preview {
		trouble = cmp.Or(trouble, "The marks are only the stored statuses: "+a.survey.err.Error())
	}
	if a.failure != nil {
		trouble = "The manifests could not be simulated: " + a.failure.Error()
	}
	lines := []draw.Line{draw.Spread(left, append(right, draw.Space(1)), a.width)}
	if trouble != "" {
		banner := draw.Paragraph(draw.Line{draw.Red.Of(" ✗ ")}, draw.Red.Of(trouble), a.width)
		lines = append(lines, banner[:min(len(banner), 3)]...)
	}
	return lines
}
