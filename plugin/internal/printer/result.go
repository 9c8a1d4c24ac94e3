package printer

import (
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

const (
	mostChoices = 6
	mostRows    = 30
)

// result writes all that is known of an object. Unless the page is verbose, it leaves out what passes or stays.
func (p *page) result(result report.Result) {
	p.heading(result, reasonOf(result))
	if p.Verbose {
		p.conditions(conditionsOf(result))
		p.Blank()
	} else {
		p.unexplained(result)
		result.Actions = withoutSkips(result.Actions)
	}
	p.problems(result)
	p.selections(result.Selections)
	p.tables(result.Tables)
	p.actions(result.Actions)
	p.Blank()
	p.unchecked(2, particular(result.Unchecked))
}

func (p *page) heading(result report.Result, reason string) {
	look := draw.LookOfResult(result)
	p.line(0, look.Marked(), draw.Bold.Of(result.Ref()), look.Style.Fmt(" is %s%s", look.Words, reason), draw.Faint.Fmt("  %s", result.Source))
}

func (p *page) selections(selections []report.Selection) {
	var rows [][]draw.Span
	for _, selection := range selections {
		what := draw.Faint.Of(selection.What)
		shown, more := shorten(p, selection.Chosen, mostChoices)
		for _, choice := range shown {
			rows = append(rows, []draw.Span{what, draw.Plain.Of(choice.ID), draw.Plain.Of(choice.Name), draw.Faint.Of(choice.Detail)})
			what = draw.Span{}
		}
		if more > 0 {
			rows = append(rows, []draw.Span{{}, andMore(more)})
		} else if len(shown) == 0 {
			rows = append(rows, []draw.Span{what, draw.Plain.Of("none")})
		}
	}
	p.Blank()
	p.table(2, rows)
}

func (p *page) tables(tables []report.Table) {
	for _, table := range tables {
		p.Blank()
		p.line(2, draw.Faint.Of(table.Title))
		var rows [][]draw.Span
		if len(table.Header) > 0 {
			rows = append(rows, cells(draw.Bold, table.Header))
		}
		shown, more := shorten(p, table.Rows, mostRows)
		for _, row := range shown {
			rows = append(rows, cells(draw.Plain, row))
		}
		if more > 0 {
			rows = append(rows, []draw.Span{andMore(more)})
		}
		p.table(4, rows)
	}
}

func cells(s draw.Style, texts []string) []draw.Span {
	row := make([]draw.Span, len(texts))
	for i, cell := range texts {
		row[i] = s.Of(cell)
	}
	return row
}

func (p *page) actions(actions []report.Action) {
	if len(actions) == 0 {
		return
	}
	p.Blank()
	p.line(2, draw.Faint.Of("the controller would"))
	shown, more := shorten(p, actions, mostRows)
	var rows [][]draw.Span
	for _, action := range shown {
		look := draw.VerbLooks[action.Verb]
		rows = append(rows, []draw.Span{look.Label(), draw.Plain.Of(action.Type), draw.Plain.Of(action.Name), draw.Faint.Of(action.Reason)})
	}
	if more > 0 {
		rows = append(rows, []draw.Span{andMore(more)})
	}
	p.table(4, rows)
}

func withoutSkips(actions []report.Action) []report.Action {
	return slices.DeleteFunc(slices.Clone(actions), func(a report.Action) bool { return a.Verb == report.Skip })
}
