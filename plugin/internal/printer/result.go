package printer

import (
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	mostChoices = 6
	mostRows    = 30
)

func (p *page) result(result report.Result) {
	p.heading(result)
	p.conditions(conditionsOf(result))
	p.selections(result.Selections)
	p.tables(result.Tables)
	p.actions(result.Actions)
	p.blank()
	p.problems(result)
}

func (p *page) heading(result report.Result) {
	look := lookOf(result)
	p.line(0, look.style.of("%s ", look.mark), bold.of("%s", result.Ref()), look.style.of(" is %s", look.words), faint.of("  %s", result.Source))
}

func (p *page) selections(selections []report.Selection) {
	var rows [][]span
	for _, selection := range selections {
		what := faint.of("%s", selection.What)
		shown, more := shorten(p, selection.Chosen, mostChoices)
		for _, choice := range shown {
			rows = append(rows, []span{what, text("%s", choice.ID), text("%s", choice.Name), faint.of("%s", choice.Detail)})
			what = span{}
		}
		if more > 0 {
			rows = append(rows, []span{{}, andMore(more)})
		} else if len(shown) == 0 {
			rows = append(rows, []span{what, text("none")})
		}
	}
	p.blank()
	p.table(2, rows)
}

func (p *page) tables(tables []report.Table) {
	for _, table := range tables {
		p.blank()
		p.line(2, faint.of("%s", table.Title))
		var rows [][]span
		if len(table.Header) > 0 {
			rows = append(rows, cells(bold, table.Header))
		}
		shown, more := shorten(p, table.Rows, mostRows)
		for _, row := range shown {
			rows = append(rows, cells(plain, row))
		}
		if more > 0 {
			rows = append(rows, []span{andMore(more)})
		}
		p.table(4, rows)
	}
}

func cells(s style, texts []string) []span {
	row := make([]span, len(texts))
	for i, cell := range texts {
		row[i] = span{s, cell}
	}
	return row
}

func (p *page) actions(actions []report.Action) {
	if len(actions) == 0 {
		return
	}
	p.blank()
	p.line(2, faint.of("the controller would"))
	shown, more := shorten(p, actions, mostRows)
	var rows [][]span
	for _, action := range shown {
		look := verbLooks[action.Verb]
		rows = append(rows, []span{look.style.of("%s %s", look.mark, look.words), text("%s", action.Type), text("%s", action.Name), faint.of("%s", action.Reason)})
	}
	if more > 0 {
		rows = append(rows, []span{andMore(more)})
	}
	p.table(4, rows)
}

func withoutSkips(actions []report.Action) []report.Action {
	return slices.DeleteFunc(slices.Clone(actions), func(a report.Action) bool { return a.Verb == report.Skip })
}

// problems writes what is wrong, then what was not checked.
func (p *page) problems(result report.Result) {
	for _, rejection := range result.Rejections {
		p.line(2, red.of("refused "), place(rejection.Source, rejection.Field))
		p.paragraph(4, span{}, text("%s", rejection.Message))
	}
	for _, finding := range result.Findings {
		p.finding(2, finding)
	}
	p.unchecked(2, particular(result.Unchecked))
}

func (p *page) finding(indent int, finding report.Finding) {
	p.line(indent, severityStyles[finding.Severity].of("%s ", finding.Severity), place(finding.Source, finding.Field), faint.of("  [%s]", finding.Rule))
	p.paragraph(indent+2, span{}, text("%s", finding.Message))
	if finding.Fix != "" {
		p.paragraph(indent+2, faint.of("fix: "), text("%s", finding.Fix))
	}
}

func place(source, field string) span {
	if source == "" || field == "" {
		return text("%s", source+field)
	}
	return text("%s  %s", source, field)
}
