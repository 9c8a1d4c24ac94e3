package screen

import (
	"slices"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/world"
)

const (
	// markWidth holds the cursor and the mark of health.
	markWidth = 4
	// A column is squeezed to these before any is left out.
	leastName, leastCell, leastProblem = 24, 16, 44
)

// list is a table with a cursor. It draws only the rows in view.
type list struct {
	table *world.Table
	rows  []*world.Row
	// columns are the table's columns that may show.
	columns    []int
	sortBy     int
	descending bool
	// selected keeps the cursor on its object while rows come, go and move.
	selected            manifest.Ref
	cursor, top, height int
}

func (l *list) fill(table *world.Table, rows []*world.Row, allNamespaces, wide bool) {
	l.table, l.rows, l.columns = table, rows, nil
	several := slices.ContainsFunc(rows, func(row *world.Row) bool { return row.Ref.Namespace != rows[0].Ref.Namespace })
	for i, column := range table.Columns {
		if i == world.NamespaceColumn && allNamespaces && (several || wide && table.Kind.Namespaced) || i != world.NamespaceColumn && (wide || !column.Wide) {
			l.columns = append(l.columns, i)
		}
	}
	table.Sort(rows, l.sortBy, l.descending)
	if at := slices.IndexFunc(rows, func(row *world.Row) bool { return row.Ref == l.selected }); at >= 0 {
		l.cursor = at
	}
}

func (l *list) sortByNext() {
	l.sortBy, l.descending = l.columns[(slices.Index(l.columns, l.sortBy)+1)%len(l.columns)], false
}

// move returns the object under the cursor, or the zero Ref.
func (l *list) move(rows int) manifest.Ref {
	if len(l.rows) == 0 {
		return manifest.Ref{}
	}
	l.cursor = clamp(l.cursor+rows, 0, len(l.rows)-1)
	l.selected = l.rows[l.cursor].Ref
	return l.selected
}

func (l *list) heading(column int) string {
	name := l.table.Columns[column].Name
	switch {
	case column != l.sortBy:
		return name
	case l.descending:
		return name + "↓"
	default:
		return name + "↑"
	}
}

func (l *list) columnWidth(column int) int {
	return max(l.table.Widths[column], draw.Plain.Of(l.heading(column)).Width())
}

func (l *list) naturalWidth() int {
	width := markWidth
	for _, column := range l.columns {
		width += l.columnWidth(column) + 2
	}
	return width
}

// fit returns the columns that a width has room for. It narrows the gaps, then the long columns,
// and then leaves out the last ones that are not key columns.
func (l *list) fit(width int) (columns []int, widths map[int]int, gap int) {
	columns, widths, gap = slices.Clone(l.columns), map[int]int{}, 2
	if l.naturalWidth()-gap-max(l.columnWidth(l.table.ProblemColumn())-leastProblem, 0) > width {
		gap = 1
	}
	spare := width - markWidth + gap
	for _, column := range columns {
		widths[column] = min(l.columnWidth(column), leastCell)
		if column == world.NameColumn {
			widths[column] = min(l.columnWidth(column), leastName)
		} else if column == l.table.ProblemColumn() {
			widths[column] = min(l.columnWidth(column), leastProblem)
		}
		spare -= widths[column] + gap
	}
	backwards := slices.Clone(columns[1:])
	slices.Reverse(backwards)
	key, others := lo.FilterReject(backwards, func(column, _ int) bool { return l.table.Columns[column].Key })
	for _, column := range slices.Concat(others, key) {
		if short := min(-spare, widths[column]-leastCell); column == l.table.ProblemColumn() && short > 0 {
			widths[column], spare = widths[column]-short, spare+short
		}
		if spare < 0 && column != l.sortBy {
			columns, spare = slices.DeleteFunc(columns, func(other int) bool { return other == column }), spare+widths[column]+gap
		}
	}
	for _, column := range columns {
		more := clamp(l.columnWidth(column)-widths[column], 0, spare)
		widths[column], spare = widths[column]+more, spare-more
	}
	return columns, widths, gap
}

func (l *list) view(width, height int) []draw.Line {
	l.height = max(height-1, 1)
	l.top = clamp(clamp(l.top, l.cursor-l.height+1, l.cursor), 0, len(l.rows)-l.height)
	columns, widths, gap := l.fit(width)
	cells := func(line draw.Line, cell func(column int) draw.Span) draw.Line {
		for i, column := range columns {
			line = append(append(line, draw.Space(min(i, 1)*gap)), draw.Line{cell(column)}.Fit(widths[column])...)
		}
		return line
	}
	lines := []draw.Line{cells(draw.Line{draw.Space(markWidth)}, func(column int) draw.Span { return draw.Faint.Of(l.heading(column)) })}
	for i := l.top; i < min(l.top+l.height, len(l.rows)); i++ {
		row := l.rows[i]
		look := draw.LookOf(row.Health, row.Worst)
		line := cells(draw.Line{draw.Space(2), look.Marked()}, func(column int) draw.Span { return draw.Plain.Of(row.Cells[column]) })
		if i == l.cursor {
			line[0] = draw.Plain.Of("› ")
			line = line.Fit(width).In(draw.Reverse)
		}
		lines = append(lines, line)
	}
	return lines
}
