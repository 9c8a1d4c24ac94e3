package detail

import (
	"slices"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/world"
)

// Overview says how an object is and why, with what is wrong first.
func (p *Page) Overview(s Subject) {
	p.standing(s)
	result := report.Result{}
	if s.Result != nil {
		result = *s.Result
	}
	p.Rejections(result.Rejections)
	unplaced := result.Findings
	if result.Verdict != report.Rejected {
		unplaced = p.conditions(s.Conditions, result.Findings)
	}
	if len(unplaced) > 0 {
		p.Section("Findings")
		p.Findings(unplaced)
	}
	if result.Verdict != report.Rejected {
		p.progress(s, nodesOf(s))
		p.network(s)
		p.grid(s)
		p.selectors(s, result)
		p.tables(s, result.Tables)
		p.actions(result.Actions)
	}
	p.Unchecked(slices.Concat(result.Unchecked, s.Caveats))
	if result.Verdict == report.Rejected {
		s.About = nil // it would be read from a status that is never written
	}
	if s.Namespace != "" {
		s.About = append([]report.Fact{{Name: "namespace", Value: s.Namespace}}, s.About...)
	}
	p.facts("About", s.About)
	p.facts("Spec", s.Spec)
}

// standing keeps what the cluster says apart from what the simulation says.
func (p *Page) standing(s Subject) {
	switch {
	case s.Err != nil:
		p.Say(draw.Plain.Of("It could not be simulated: "+s.Err.Error()), draw.Red.Of("✗ "))
	case s.Result == nil && s.World.Awaited != "":
		p.Say(draw.Faint.Of("Findings wait for " + s.World.Awaited + "…"))
	case s.Result == nil && s.Pending:
		p.Say(draw.Faint.Of("Simulating…"))
	case s.Result == nil:
	case s.World.Preview:
		p.Say(draw.Faint.Of(strings.TrimSpace("Simulated, not applied. " + s.Result.Source.String())))
	case s.Health != "" && s.Result.Verdict != s.Health && s.Result.Verdict != report.Unknown:
		p.Say(draw.Plain.Fmt("With today's facts the controller would find it %s.", draw.LookOf(s.Result.Verdict, "").Words), draw.Yellow.Of("! "))
	}
}

func (p *Page) facts(title string, facts []report.Fact) {
	if len(facts) == 0 {
		return
	}
	p.Section(title)
	width := 0
	for _, fact := range facts {
		width = min(max(width, len(fact.Name)), p.Width/3)
	}
	for _, fact := range facts {
		name := draw.Faint.Of("  " + fact.Name)
		if len(fact.Name) > width {
			p.Add(name)
			name = draw.Space(0)
		}
		p.Say(draw.Plain.Of(fact.Value), draw.Line{name}.Fit(width+4)...)
	}
}

func (p *Page) tables(s Subject, tables []report.Table) {
	if s.Kind == bindingKind {
		return // the grid has the same
	}
	for _, table := range tables {
		p.Section(capital(table.Title))
		rows := table.Rows
		if len(table.Header) > 0 {
			rows = append([][]string{table.Header}, rows...)
		}
		var cells [][]draw.Span
		for i, row := range rows {
			cells = append(cells, nil)
			for _, text := range row {
				style := styleOfMark(text)
				if i == 0 && len(table.Header) > 0 {
					style = draw.Faint
				}
				cells[i] = append(cells[i], style.Of(text))
			}
		}
		p.columns(2, cells)
	}
}

func (p *Page) actions(actions []report.Action) {
	actions = slices.DeleteFunc(slices.Clone(actions), func(action report.Action) bool { return action.Verb == report.Skip })
	if len(actions) > 0 {
		p.Section("The controller would")
	}
	for _, action := range actions {
		p.Say(draw.Plain.Of(action.Type+" "+action.Name), draw.Space(2), draw.VerbLooks[action.Verb].Label(), draw.Space(1))
	}
}

// Title names the object, and says how it is: by its stored status or, in a preview, by its verdict.
func (s Subject) Title() draw.Line {
	worst := world.Worst(s.Result)
	look := draw.LookOf(s.Health, worst)
	if s.Result != nil && (s.World.Preview || s.Health == "") {
		look = draw.LookOfResult(*s.Result)
	}
	if s.World.Fate(s.Object.Ref()) != "" && look.Style == draw.Green {
		look = draw.Look{Style: draw.Yellow, Mark: "!", Words: look.Words + ", and nodes go"}
	}
	return draw.Line{look.Marked(), draw.Bold.Of(s.Kind + "/" + s.Name), look.Style.Of(" " + look.Words)}
}

func styleOfMark(text string) draw.Style {
	mark, _, _ := strings.Cut(text, " ")
	return map[string]draw.Style{"✓": draw.Green, "+": draw.Green, "✗": draw.Red, "!": draw.Yellow, "~": draw.Yellow, "?": draw.Yellow, "·": draw.Faint}[mark]
}

// Verdict says in a line what the controller would make of an object.
func (p *Page) Verdict(result *report.Result) {
	look := draw.LookOfResult(*result)
	p.Lines = append(p.Lines, draw.Flow([]draw.Line{{look.Marked(), draw.Bold.Of(result.Ref() + " ")}, {look.Style.Of(look.Words)}}, p.Width)...)
}
