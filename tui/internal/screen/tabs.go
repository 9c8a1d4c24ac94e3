package screen

import (
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/world"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

// tab is the label of one table.
type tab struct {
	// table is its place among the world's.
	table             int
	title             string
	rows              int
	failing, doubtful int
	gap               source.Cause
}

// tabOfTable reports whether the tab is worth its room: an empty kind is not, unless one of the main ones could not be read.
func tabOfTable(at int, table *world.Table, namespace string, rows []*world.Row) (t tab, shows bool) {
	t = tab{table: at, title: table.Kind.Tab(), rows: len(rows)}
	if len(table.Rows) == 0 {
		t.gap = table.Gap.Cause
	}
	for _, row := range rows {
		if row.Failing() {
			t.failing++
		} else if row.Problem() {
			t.doubtful++
		}
	}
	denied := t.gap == source.Forbidden && slices.Contains(inventory.Kinds(), table.Kind)
	return t, denied || len(rows) > 0 || len(table.Select(world.Filter{Namespace: namespace})) > 0
}

var gapMarks = map[source.Cause]string{source.Loading: "…", source.Forbidden: "⊘", source.NotInstalled: "-", source.Unreachable: "?"}

// label gives no count of what could not be read.
func (t tab) label() draw.Line {
	if t.gap != 0 {
		return draw.Line{draw.Faint.Of(t.title + " " + gapMarks[t.gap])}
	}
	return append(draw.Line{draw.Plain.Fmt("%s %d", t.title, t.rows)}, t.marks()...)
}

func (t tab) marks() (marks draw.Line) {
	if t.failing > 0 {
		marks = append(marks, draw.Red.Fmt(" ✗%d", t.failing))
	}
	if t.doubtful > 0 {
		marks = append(marks, draw.Yellow.Fmt(" !%d", t.doubtful))
	}
	return marks
}

// tabLine fits the tabs on one line, around the open one. What is left out at either end still shows its problems.
func tabLine(tabs []tab, open, width int) draw.Line {
	line := func(from, to int) draw.Line {
		line := hiddenTabs("‹", tabs[:from])
		for i, t := range tabs[from:to] {
			line = append(line, tabOf(t.label(), from+i == open)...)
		}
		return append(line, hiddenTabs("›", tabs[to:])...)
	}
	from, to := 0, open+1
	for from < open && line(from, to).Width() > width {
		from++
	}
	for to < len(tabs) && line(from, to+1).Width() <= width {
		to++
	}
	return line(from, to)
}

func hiddenTabs(arrow string, tabs []tab) draw.Line {
	if len(tabs) == 0 {
		return nil
	}
	var all tab
	for _, t := range tabs {
		all.failing += t.failing
		all.doubtful += t.doubtful
	}
	return slices.Concat(draw.Line{draw.Faint.Fmt(" %s%d more", arrow, len(tabs))}, all.marks(), draw.Line{draw.Space(1)})
}
