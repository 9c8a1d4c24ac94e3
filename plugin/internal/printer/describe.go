package printer

import (
	"fmt"
	"io"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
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
func Descriptions(w io.Writer, objects []Described, verbose bool) error {
	p := newPage(w, verbose)
	for _, object := range objects {
		p.blank()
		p.describe(object)
	}
	return p.flush()
}

func (p *page) describe(d Described) {
	if look, ok := verdictLooks[d.Health]; ok {
		p.line(0, look.style.of("%s ", look.mark), bold.of("%s", d.Ref()), look.style.of(" is %s", look.words))
	} else {
		p.line(0, bold.of("%s", d.Ref()))
	}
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
	if d.Result != nil {
		p.simulated(d)
	}
}

// section starts one unless it would be empty, and reports whether it did.
func (p *page) section(title string, entries int) bool {
	if entries > 0 {
		p.title(title)
	}
	return entries > 0
}

func (p *page) title(title string) {
	p.blank()
	p.line(0, bold.of("%s", title))
}

func (p *page) facts(facts []report.Fact) {
	var rows [][]span
	for _, fact := range facts {
		rows = append(rows, []span{faint.of("%s", fact.Name), text("%s", fact.Value)})
	}
	p.table(2, rows)
}

func (p *page) selectors(selectors []report.Selector) {
	for _, s := range selectors {
		p.line(2, text("%s", s.What), faint.of("  %s", s.Field))
		for _, term := range s.Terms {
			p.line(4, cyan.of("%s", term))
		}
		var rows [][]span
		shown, more := shorten(p, s.Resolved, mostRelations)
		for _, choice := range shown {
			rows = append(rows, []span{text("→ %s", choice.ID), text("%s", choice.Name), faint.of("%s", choice.Detail)})
		}
		switch {
		case more > 0:
			rows = append(rows, []span{andMore(more)})
		case len(shown) > 0:
		case s.Known:
			rows = append(rows, []span{red.of("→ nothing")})
		default:
			rows = append(rows, []span{faint.of("→ not recorded")})
		}
		p.table(4, rows)
	}
}

func (p *page) relations(prefix string, relations []report.Relation, roots bool) {
	shown, more := shorten(p, relations, mostRelations)
	for i, relation := range shown {
		own, below := branches(i == len(shown)-1 && more == 0)
		if roots {
			own, below = "", ""
		}
		mark, name := span{}, text("%s/%s", relation.Kind, relation.Name)
		if look, ok := verdictLooks[relation.Health]; ok {
			mark = look.style.of("%s ", look.mark)
		}
		if relation.Self {
			name = bold.of("%s (this)", name.text)
		}
		p.line(2, faint.of("%s", prefix+own), mark, name, faint.of("  %s", relation.Summary))
		p.relations(prefix+below, relation.Children, false)
	}
	if more > 0 {
		p.line(2, faint.of("%s└─ ", prefix), andMore(more))
	}
}

func (p *page) events(d report.Description) {
	p.title("Events")
	if len(d.Events) == 0 {
		if d.EventsKnown {
			p.line(2, faint.of("none"))
		} else {
			p.line(2, faint.of("not read"))
		}
		return
	}
	recent := d.Events
	if _, earlier := shorten(p, d.Events, mostEvents); earlier > 0 {
		p.line(2, faint.of("… %d earlier ones (-v shows all)", earlier))
		recent = recent[earlier:]
	}
	var rows [][]span
	for _, event := range recent {
		kind, when := faint.of("%s", event.Type), event.Age
		if event.Type == "Warning" {
			kind.style = yellow
		}
		if event.Count > 1 {
			when += fmt.Sprintf(" (x%d)", event.Count)
		}
		rows = append(rows, []span{faint.of("%s", when), kind, text("%s", event.Reason), faint.of("%s", event.From), text("%s", event.Message)})
	}
	p.table(2, rows)
}

// simulated comes last and apart, since it is our word and not the cluster's.
func (p *page) simulated(d Described) {
	result := *d.Result
	p.title("Findings")
	if len(d.Conditions) > 0 && d.Health != "" && result.Verdict != d.Health && result.Verdict != report.Unknown {
		p.paragraph(2, span{}, yellow.of("With today's facts the controller would find it %s.", verdictLooks[result.Verdict].words))
	} else if len(result.Findings) == 0 {
		p.line(2, faint.of("none"))
	}
	for _, finding := range result.Findings {
		p.finding(2, finding)
	}
	if unchecked := particular(result.Unchecked); p.verbose || len(unchecked) <= 1 {
		p.unchecked(2, unchecked)
	} else {
		p.paragraph(2, span{}, faint.of("%s not checked (-v lists them, and what would settle each)", count(len(unchecked), "thing")))
	}
}
