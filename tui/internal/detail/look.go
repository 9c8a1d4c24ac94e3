package detail

import (
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/world"
)

// Look is how a state is shown. The mark and the words carry the meaning, and the colour only repeats it.
type Look struct {
	Style       draw.Style
	Mark, Words string
}

// LookOf returns the look of a verdict, given the worst finding beside it.
func LookOf(verdict report.Verdict, worst report.Severity) Look {
	switch {
	case verdict == report.NotReady:
		return Look{draw.Red, "✗", "not ready"}
	case verdict == report.Rejected:
		return Look{draw.Red, "✗", "rejected"}
	case verdict == report.Ready && worst == report.Error:
		return Look{draw.Red, "✗", "ready, but will not work"}
	case verdict == report.Unknown:
		return Look{draw.Yellow, "?", "unknown"}
	case verdict == report.Ready && worst == report.Warning:
		return Look{draw.Yellow, "!", "ready, with warnings"}
	case verdict == report.Ready:
		return Look{draw.Green, "✓", "ready"}
	default:
		return Look{draw.Faint, "·", ""}
	}
}

// Title names the object, and says how it is: by its stored status or, in a preview, by its verdict.
func (s Subject) Title() draw.Line {
	worst := world.Worst(s.Result)
	look := LookOf(s.Health, worst)
	if s.Result != nil && (s.World.Preview || s.Health == "") {
		look = LookOf(s.Result.Verdict, worst)
	}
	return draw.Line{look.Style.Of(look.Mark + " "), draw.Bold.Of(s.Kind + "/" + s.Name), look.Style.Of(" " + look.Words)}
}

func styleOfMark(text string) draw.Style {
	mark, _, _ := strings.Cut(text, " ")
	return map[string]draw.Style{"✓": draw.Green, "+": draw.Green, "✗": draw.Red, "!": draw.Yellow, "~": draw.Yellow, "?": draw.Yellow, "·": draw.Faint}[mark]
}

// Verdict says in a line what the controller would make of an object.
func (p *Page) Verdict(result *report.Result) {
	look := LookOf(result.Verdict, world.Worst(result))
	p.Lines = append(p.Lines, draw.Flow([]draw.Line{{look.Style.Of(look.Mark + " "), draw.Bold.Of(result.Ref() + " ")}, {look.Style.Of(look.Words)}}, p.Width)...)
}
