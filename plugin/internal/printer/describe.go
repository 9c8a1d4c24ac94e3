package printer

import (
	"fmt"
	"io"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

const (
	mostRelations = 8
	mostEvents    = 10
)

// Described is a stored object, with what a simulation of it found. Result is nil if none could be run.
type Described struct {
	report.Description
	Result *report.Result
}

// Descriptions writes what describe shows.
func Descriptions(w io.Writer, objects []Described, options Options) error {
	p := newPage(w, options)
	for _, object := range objects {
		p.Blank()
		p.describe(object)
	}
	return p.flush()
}

func (p *page) describe(d Described) {
	if d.Health != "" {
		var worst report.Severity
		if d.Result != nil {
			worst = d.Result.Worst()
		}
		look := draw.LookOf(d.Health, worst)
		p.line(0, look.Marked(), draw.Bold.Of(d.Ref()), look.Style.Fmt(" is %s", look.Words))
	} else {
		p.line(0, draw.Bold.Of(d.Ref()))
	}
	if d.Result != nil {
		p.simulated(d)
	}
	p.Section("About")
	p.facts(d.About)
	if p.section("Spec", len(d.Spec)) {
		p.facts(d.Spec)
	}
	if p.section("Conditions", len(d.Conditions)) {
		p.storedConditions(d.Conditions)
	}
	if p.section("Selectors", len(d.Selectors)) {
		p.selectors(d.Selectors)
	}
	if p.section("Related", len(d.Related)) {
		p.relations("", d.Related, true)
	}
	p.events(d.Description)
}

// section starts one unless it would be empty, and reports whether it did.
func (p *page) section(title string, entries int) bool {
	if entries > 0 {
		p.Section(title)
	}
	return entries > 0
}

func (p *page) facts(facts []report.Fact) {
	var rows [][]draw.Span
	for _, fact := range facts {
		rows = append(rows, []draw.Span{draw.Faint.Of(fact.Name), draw.Plain.Of(fact.Value)})
	}
	p.table(2, rows)
}

func (p *page) selectors(selectors []report.Selector) {
	for _, s := range selectors {
		p.line(2, draw.Plain.Of(s.What), draw.Faint.Fmt("  %s", s.Field))
		for _, term := range s.Terms {
			p.line(4, draw.Cyan.Of(term))
		}
		var rows [][]draw.Span
		shown, more := shorten(p, s.Resolved, mostRelations)
		for _, choice := range shown {
			rows = append(rows, []draw.Span{draw.Plain.Fmt("→ %s", choice.ID), draw.Plain.Of(choice.Name), draw.Faint.Of(choice.Detail)})
		}
		switch {
		case more > 0:
			rows = append(rows, []draw.Span{andMore(more)})
		case len(shown) > 0:
		case s.Known:
			rows = append(rows, []draw.Span{draw.Red.Of("→ nothing")})
		default:
			rows = append(rows, []draw.Span{draw.Faint.Of("→ not recorded")})
		}
		p.table(4, rows)
	}
}

func (p *page) relations(prefix string, relations []report.Relation, roots bool) {
	shown, more := shorten(p, relations, mostRelations)
	for i, relation := range shown {
		own, below := draw.Branches(i == len(shown)-1 && more == 0)
		if roots {
			own, below = "", ""
		}
		var mark draw.Span
		if relation.Health != "" {
			mark = draw.LookOf(relation.Health, "").Marked()
		}
		name := draw.Plain.Fmt("%s/%s", relation.Kind, relation.Name)
		if relation.Self {
			name = draw.Bold.Fmt("%s/%s (this)", relation.Kind, relation.Name)
		}
		p.line(2, draw.Faint.Of(prefix+own), mark, name, draw.Faint.Fmt("  %s", relation.Remark()))
		p.relations(prefix+below, relation.Children, false)
	}
	if more > 0 {
		p.line(2, draw.Faint.Fmt("%s└─ ", prefix), andMore(more))
	}
}

func (p *page) events(d report.Description) {
	p.Section("Events")
	if len(d.Events) == 0 {
		if d.EventsKnown {
			p.line(2, draw.Faint.Of("none"))
		} else {
			p.line(2, draw.Faint.Of("not read"))
		}
		return
	}
	recent := d.Events
	if _, earlier := shorten(p, d.Events, mostEvents); earlier > 0 {
		p.line(2, draw.Faint.Fmt("… %d earlier ones (-v shows all)", earlier))
		recent = recent[earlier:]
	}
	var rows [][]draw.Span
	for _, event := range recent {
		kind, when := draw.Faint.Of(event.Type), event.Age
		if event.Type == "Warning" {
			kind = draw.Yellow.Of(event.Type)
		}
		if event.Count > 1 {
			when += fmt.Sprintf(" (x%d)", event.Count)
		}
		rows = append(rows, []draw.Span{draw.Faint.Of(when), kind, draw.Plain.Of(event.Reason), draw.Faint.Of(event.From), draw.Plain.Of(event.Message)})
	}
	p.table(2, rows)
}

// simulated stands apart, since it is our word and not the cluster's.
func (p *page) simulated(d Described) {
	result := *d.Result
	p.Section("Findings")
	if len(d.Conditions) > 0 && d.Health != "" && result.Verdict != d.Health && result.Verdict != report.Unknown {
		p.paragraph(2, draw.Span{}, draw.Yellow.Fmt("With today's facts the controller would find it %s.", draw.LookOf(result.Verdict, "").Words))
	} else if len(result.Findings) == 0 {
		p.line(2, draw.Faint.Of("none"))
	}
	for _, finding := range result.Findings {
		p.finding(2, result, finding)
	}
	if unchecked := particular(result.Unchecked); p.Verbose || len(unchecked) <= 1 {
		p.unchecked(2, unchecked)
	} else {
		p.paragraph(2, draw.Span{}, draw.Faint.Fmt("%s not checked (-v lists them, and what would settle each)", report.Count(len(unchecked), "thing")))
	}
}
