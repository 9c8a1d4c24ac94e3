package printer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

const (
	// Up to this many failing objects, a plan gives the fixes too.
	mostWithFixes = 3
	mostBare      = 6
)

// section takes the objects that no earlier one has.
type section struct {
	title string
	takes func(entry) bool
}

var sections = []section{
	{"Replaces nodes", func(e entry) bool { return e.change.Summary().Replaced > 0 || e.change.Uncounted }},
	{"May replace nodes", func(e entry) bool { return len(e.change.Undecided) > 0 }},
	{"Deletes", func(e entry) bool {
		return e.change.Action == report.Delete || slices.ContainsFunc(e.result.Actions, func(a report.Action) bool { return a.Verb == report.Delete })
	}},
	{"Will not work", func(e entry) bool { return e.result.Fails() }},
	{"Not known to work", func(e entry) bool { return e.result.Verdict == report.Unknown }},
	{"Warnings", entry.troubled},
	{"Other changes", func(e entry) bool {
		return e.change.Kind != "" && e.change.Action != report.None || len(e.change.Notes) > 0
	}},
}

func (p *page) sections(rep *report.Report) {
	rest := entriesOf(rep)
	withFixes := countFailing(rep) <= mostWithFixes
	for _, s := range sections {
		var taken []entry
		taken, rest = lo.FilterReject(rest, func(e entry, _ int) bool { return s.takes(e) })
		if len(taken) == 0 {
			continue
		}
		p.Section(s.title)
		bare, told := lo.FilterReject(taken, func(e entry, _ int) bool { return e.bare() })
		for _, b := range blocksOf(told) {
			p.changeHeading(2, b)
			p.story(4, b)
			p.causes(4, b, withFixes)
			p.whyUnknown(4, b)
		}
		for _, group := range lo.PartitionBy(bare, func(e entry) report.Verb { return e.change.Action }) {
			refs := lo.Map(group, func(e entry, _ int) string { return e.ref() })
			p.line(2, draw.VerbLooks[group[0].change.Action].Marked(), draw.Plain.Of(p.listed(refs, mostBare)))
		}
	}
}

// bare reports whether its mark says all that is worth saying of an object. What a controller writes for itself is not.
func (e entry) bare() bool {
	change := e.change
	if change.Generated && change.Action != report.Delete {
		change.Fields = nil
		e.result.Actions = nil
	}
	return !e.troubled() && isBare(change) && !change.Uncompared && change.ScaledDown == 0 && len(withoutSkips(e.result.Actions)) == 0
}

func (p *page) changeHeading(indent int, b block) {
	first := b[0]
	mark := draw.VerbLooks[report.None]
	if first.change.Kind != "" {
		mark = draw.VerbLooks[first.change.Action]
	}
	var remark draw.Span
	switch look := draw.LookOfResult(first.result); {
	case first.change.Rejected || first.change.Uncompared:
		remark = draw.Red.Of("  " + changeRemark(first.change))
	case first.troubled():
		remark = look.Style.Fmt("  %s %s%s", look.Mark, look.Words, reasonOf(first.result))
	}
	p.line(indent, mark.Marked(), p.title(b), remark)
}

// story says what is edited, and what follows for nodes and in AWS.
func (p *page) story(indent int, b block) {
	changes := lo.Map(b, func(e entry, _ int) report.Change { return e.change })
	p.edits(indent, changes)
	p.fates(indent, changes)
	var notes []string
	var actions []report.Action
	for _, e := range b {
		notes = slices.Concat(notes, e.change.Notes, sequenceSentences(e.change.Sequence))
		if len(e.change.Notes) == 0 && !e.change.Generated { // else the notes tell of them
			actions = append(actions, withoutSkips(e.result.Actions)...)
		}
	}
	for _, note := range fewOf(p, b, indent, lo.Uniq(notes)) {
		p.line(indent, draw.Plain.Of(note))
	}
	if len(actions) > 0 {
		p.line(indent, draw.Plain.Fmt("The controller would %s.", p.actionGist(actions)))
	}
}

// edits are the fields but for those of the status, which follows from them.
func edits(change report.Change) []report.Field {
	return slices.DeleteFunc(slices.Clone(change.Fields), func(field report.Field) bool { return strings.HasPrefix(field.Path, "status") })
}

func (p *page) edits(indent int, changes []report.Change) {
	first := edits(changes[0])
	if len(first) == 0 && len(changes[0].Fields) > 0 {
		gists := lo.Map(lo.PartitionBy(changes[0].Fields, statusKey), func(list []report.Field, _ int) string { return statusGist(list) })
		p.line(indent, draw.Yellow.Fmt("~ status: %s", strings.Join(gists, "; ")))
	} else {
		p.diff(indent, diffLines(report.Change{Fields: first}))
	}
	values := func(change report.Change) string {
		return fmt.Sprint(lo.Map(edits(change), func(field report.Field, _ int) []any { return []any{field.Before, field.After} }))
	}
	if len(lo.UniqBy(changes, values)) > 1 {
		p.line(indent, draw.Faint.Fmt("Those are the values of %s. The others have their own.", changes[0].Name))
	}
}

// actionGist names a few actions, and counts many.
func (p *page) actionGist(actions []report.Action) string {
	var clauses []string
	for _, ofVerb := range lo.PartitionBy(actions, func(a report.Action) report.Verb { return a.Verb }) {
		things := lo.Map(ofVerb, func(a report.Action, _ int) string { return a.Type + " " + a.Name })
		if len(ofVerb) > mostNames && ofVerb[0].Verb != report.Delete {
			byType := lo.PartitionBy(ofVerb, func(a report.Action) string { return a.Type })
			things = lo.Map(byType, func(some []report.Action, _ int) string { return report.Count(len(some), some[0].Type) })
		}
		clauses = append(clauses, fmt.Sprintf("%s %s", ofVerb[0].Verb, p.listed(things, mostBare)))
	}
	return strings.Join(clauses, "; and ")
}

// Changes returns just the changes of a plan, wrapped for a pane of the terminal UI.
func Changes(rep *report.Report, width int) []draw.Line {
	p := &page{Page: draw.Page{Width: width}}
	changed := slices.DeleteFunc(entriesOf(rep), func(e entry) bool { return e.change.Kind == "" || quiet(e.change) })
	for _, b := range blocksOf(changed) {
		if len(changed) > 1 || isBare(b[0].change) {
			p.line(0, draw.VerbLooks[b[0].change.Action].Marked(), p.title(b), draw.Faint.Of("  "+changeRemark(b[0].change)))
		}
		p.story(2, b)
	}
	return p.Lines
}
