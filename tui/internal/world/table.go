package world

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

// Table holds the objects of one kind.
type Table struct {
	Kind inventory.Kind
	Gap  source.Gap
	// Columns start with the name and the namespace, and end in the problem.
	Columns []report.Column
	// Widths are those of the columns' widest cells.
	Widths []int
	Rows   []Row
}

// The columns that every table has.
const (
	NameColumn = iota
	NamespaceColumn
)

// Row is one object.
type Row struct {
	Ref    manifest.Ref
	Health report.Verdict
	// Worst is the severity of the worst finding. Drift counts as a warning.
	Worst report.Severity
	Cells []string

	created    time.Time
	searchable string
	object     *manifest.Object
}

// Failing reports whether the object certainly does not work.
func (r *Row) Failing() bool {
	return r.Health == report.NotReady || r.Health == report.Rejected || r.Worst == report.Error
}

// Problem reports whether the object needs a look.
func (r *Row) Problem() bool {
	return r.Failing() || r.Health == report.Unknown || r.Worst == report.Warning
}

// repeated are the columns whose word the mark and the problem have already.
var repeated = []string{"READY", "REASON", "DRIFT"}

func (w *World) table(kind inventory.Kind, objects []*manifest.Object) Table {
	table := newTable(kind, kind.Columns())
	table.Gap = w.Gaps[kind.GroupKind]
	isNode := kind.IsNode()
	for _, object := range objects {
		shown := w.Inventory.Row(object)
		if result := w.results[object.Ref()]; result != nil && result.Verdict == report.Rejected {
			clear(shown.Cells) // nothing would be stored, so there is no status to read them from
		}
		table.add(w.row(object, shown, isNode))
	}
	return table
}

// otherTable holds the objects that have a result and no table.
func (w *World) otherTable(objects []*manifest.Object) Table {
	var kind inventory.Kind
	kind.Kind, kind.Namespaced = "Other", true
	table := newTable(kind, []report.Column{{Name: "KIND", Key: true}})
	for _, object := range objects {
		table.add(w.row(object, report.Row{Cells: []string{object.GetKind()}}, false))
	}
	return table
}

func newTable(kind inventory.Kind, columns []report.Column) Table {
	for i, column := range columns {
		columns[i].Wide = column.Wide || slices.Contains(repeated, column.Name)
	}
	columns = slices.Concat([]report.Column{{Name: "NAME", Key: true}, {Name: "NAMESPACE", Key: true}}, columns, []report.Column{{Name: "PROBLEM", Key: true}})
	return Table{Kind: kind, Columns: columns, Widths: make([]int, len(columns))}
}

// ProblemColumn is the last.
func (t *Table) ProblemColumn() int {
	return len(t.Columns) - 1
}

var shortCells = map[string]string{"<none>": "-", "<unknown>": "?"}

func (w *World) row(object *manifest.Object, shown report.Row, isNode bool) Row {
	row := Row{Ref: object.Ref(), Health: shown.Health, created: object.GetCreationTimestamp().Time, object: object}
	problem := w.judge(&row, shown, isNode)
	row.Cells = slices.Concat([]string{row.Ref.Name, row.Ref.Namespace}, shown.Cells, []string{problem})
	row.searchable = strings.Join(row.Cells, " ")
	for i, cell := range row.Cells {
		row.Cells[i] = cmp.Or(shortCells[cell], cell)
	}
	return row
}

func (t *Table) add(row Row) {
	for i, cell := range row.Cells {
		t.Widths[i] = max(t.Widths[i], draw.Plain.Of(cell).Width())
	}
	t.Rows = append(t.Rows, row)
}

// Worst returns the severity of the worst finding, or "" if there is none or no result.
func Worst(result *report.Result) report.Severity {
	if result == nil {
		return ""
	}
	return result.Worst()
}

// Sort orders rows by a column: ages and counts by their value, and ties by name.
func (t *Table) Sort(rows []*Row, column int, descending bool) {
	byAge := t.Columns[column].Name == "AGE"
	slices.SortFunc(rows, func(a, b *Row) int {
		order := b.created.Compare(a.created)
		if !byAge {
			order = cmp.Or(cmp.Compare(leadingNumber(a.Cells[column]), leadingNumber(b.Cells[column])), cmp.Compare(a.Cells[column], b.Cells[column]))
		}
		if descending {
			order = -order
		}
		return cmp.Or(order, cmp.Compare(a.Ref.Name, b.Ref.Name), cmp.Compare(a.Ref.Namespace, b.Ref.Namespace))
	})
}

func leadingNumber(cell string) (number int) {
	if digits := len(cell) - len(strings.TrimLeft(cell, "0123456789")); digits > 0 {
		number, _ = strconv.Atoi(cell[:digits]) // too many digits give the largest int
	}
	return number
}

// Pending reports whether the first rows are yet to come.
func (t *Table) Pending() bool {
	return t.Gap.Cause == source.Loading || t.Gap.Cause == source.Unreachable && len(t.Rows) == 0
}
