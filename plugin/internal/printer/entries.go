package printer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

const (
	// mostApart is how many objects with the same sort of story each get a block of their own.
	mostApart = 8
	mostNames = 3
	// mostCauses is how many findings of one rule a block of several objects shows.
	mostCauses = 3
)

// entry is all that a report says of one object. Its change or its result may be zero.
type entry struct {
	change report.Change
	result report.Result
}

// entriesOf keeps the order of the changes, and then that of the other results.
func entriesOf(rep *report.Report) []entry {
	var entries []entry
	at := map[string]int{}
	for _, change := range rep.Changes {
		at[change.Ref()] = len(entries)
		entries = append(entries, entry{change: change})
	}
	for _, result := range rep.Results {
		if i, changes := at[result.Ref()]; changes && entries[i].result.Kind == "" {
			entries[i].result = result
		} else {
			entries = append(entries, entry{result: result})
		}
	}
	return entries
}

func (e entry) kind() string { return cmp.Or(e.result.Kind, e.change.Kind) }

func (e entry) ref() string {
	if e.result.Kind != "" {
		return e.result.Ref()
	}
	return e.change.Ref()
}

// name is the ref without the kind.
func (e entry) name() string {
	return strings.TrimPrefix(e.ref(), e.kind()+"/")
}

func (e entry) troubled() bool {
	return e.result.Kind != "" && !e.result.Fine()
}

// seriousness is that of the worst finding, but for a note.
func (e entry) seriousness() report.Severity {
	if worst := e.result.Worst(); worst != report.Note {
		return worst
	}
	return ""
}

// problem is for a survey, in which a drifted node is one.
func (e entry) problem() string {
	drift := e.change.Drift()
	if blocked := lo.CountBy(e.change.Replaced, isBlocked); blocked > 0 {
		drift += fmt.Sprintf("; %d blocked", blocked)
	}
	return strings.Join(lo.Compact([]string{e.result.Problem(), drift}), ". Besides, ")
}

func isBlocked(node report.Replacement) bool { return node.BlockedBy != "" }

func (e entry) urgency() int {
	switch {
	case e.result.Fails():
		return 0
	case e.result.Verdict == report.Unknown:
		return 2
	default:
		return 1
	}
}

// outline is equal for objects to which the same sort of thing happens.
func (e entry) outline() string {
	parts := []string{e.kind(), string(e.change.Action), changeRemark(e.change), string(e.result.Verdict)}
	for _, field := range edits(e.change) {
		parts = append(parts, field.Path)
	}
	for _, rejection := range e.result.Rejections {
		parts = append(parts, rejection.Field)
	}
	for _, finding := range serious(e.result.Findings) {
		parts = append(parts, finding.Rule+string(finding.Severity))
	}
	return strings.Join(lo.Uniq(parts), "\n")
}

// story is equal for objects of one outline of which the same words are said.
func (e entry) story() string {
	messages := lo.Map(e.result.Findings, func(f report.Finding, _ int) string { return f.Message })
	refusals := lo.Map(e.result.Rejections, func(r report.Rejection, _ int) string { return r.Message })
	values := lo.Map(edits(e.change), func(f report.Field, _ int) string { return fmt.Sprint(f.Before, f.After) })
	owners := lo.Map(e.change.Rollouts, func(r report.Rollout, _ int) string { return r.Owner })
	return fmt.Sprint(messages, refusals, values, owners, e.change.Notes, e.change.Sequence, e.result.Actions, reasonOf(e.result))
}

// block is some objects that are told of together.
type block []entry

func blocksOf(entries []entry) []block {
	var blocks []block
	for _, alike := range lo.PartitionBy(entries, entry.outline) {
		groups := [][]entry{alike}
		if len(alike) <= mostApart {
			groups = lo.PartitionBy(alike, entry.story)
		}
		for _, group := range groups {
			blocks = append(blocks, group)
		}
	}
	return blocks
}

func (p *page) title(b block) draw.Span {
	if len(b) == 1 {
		return draw.Bold.Of(b[0].ref())
	}
	return draw.Bold.Fmt("%d × %s (%s)", len(b), b[0].kind(), p.listed(lo.Map(b, func(e entry, _ int) string { return e.name() }), mostNames))
}

func serious(findings []report.Finding) []report.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool { return f.Severity == report.Note })
}

// causes writes what is wrong with the objects of a block, each thing once.
func (p *page) causes(indent int, b block, withFixes bool) {
	var rejections []report.Rejection
	var findings []report.Finding
	for _, e := range b {
		rejections = append(rejections, e.result.Rejections...)
		findings = append(findings, serious(e.result.Findings)...)
	}
	p.unexplained(b[0].result)
	refusals := lo.UniqBy(rejections, func(r report.Rejection) string { return r.Field + r.Message })
	for _, rejection := range fewOf(p, b, indent, refusals) {
		p.rejection(indent, rejection)
	}
	findings = lo.UniqBy(findings, func(f report.Finding) string { return f.Field + f.Message })
	for _, ofRule := range lo.PartitionBy(findings, func(f report.Finding) string { return f.Rule }) {
		shown := fewOf(p, b, indent, ofRule)
		for i, finding := range shown {
			p.cause(indent, finding)
			sharesFix := i+1 < len(shown) && shown[i+1].Fix == finding.Fix && shown[i+1].Edit == finding.Edit
			if (withFixes || finding.Edit.Field != "") && !sharesFix {
				p.fix(indent+2, b[0].result, finding)
			}
		}
	}
}

// fewOf shortens a list for a block of several objects, and says so.
func fewOf[T any](p *page, b block, indent int, items []T) []T {
	shown, more := shorten(p, items, mostCauses)
	if len(b) == 1 || more == 0 {
		return items
	}
	p.line(indent, draw.Faint.Fmt("%d of %d like causes (-v shows all):", len(shown), len(items)))
	return shown
}
