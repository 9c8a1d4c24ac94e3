package printer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// fewItems is how many of a status list's items are worth naming.
const fewItems = 3

// planAnswer is what a reviewer has to know: what happens to the nodes, and what fails. The worse comes first.
func planAnswer(rep *report.Report, maxReplaced *int) string {
	nodes := nodeSummary(*rep.Summary, maxReplaced)
	failing := countFailing(rep)
	failures := report.Count(failing, "object") + " will not work."
	switch {
	case failing == 0:
		return nodes
	case rep.Summary.Replaced > 0 || rep.Summary.Uncounted:
		return nodes + " " + failures
	default:
		return failures + " " + nodes
	}
}

func (c *comment) changes(changes []report.Change) {
	changes = slices.DeleteFunc(slices.Clone(changes), quiet)
	slices.SortStableFunc(changes, func(a, b report.Change) int { return len(b.Replaced) - len(a.Replaced) })
	var bare []string
	for _, change := range changes {
		change = publishedChange(change)
		heading := strings.TrimSpace(fmt.Sprintf("**%s** %s", escape(change.Ref()), changeRemark(change)))
		if isBare(change) {
			bare = append(bare, heading)
			continue
		}
		block := heading + "\n" + diffBlock(change.Fields)
		if sentences := consequences(change); len(sentences) > 0 {
			block += "\n" + strings.Join(lo.Map(sentences, func(sentence string, _ int) string { return escape(sentence) }), " ") + "\n"
		}
		c.add(block + nodeLists(change))
	}
	c.add(bullets(bare))
}

// diffBlock shows what was edited. The status follows from that, so it gets a sentence, unless it is all that changes.
func diffBlock(fields []report.Field) string {
	status, edits := lo.FilterReject(fields, func(field report.Field, _ int) bool { return strings.HasPrefix(field.Path, "status") })
	lists := lo.PartitionBy(status, statusKey)
	if len(edits) > 0 {
		return "\n" + fenced(diffLines(report.Change{Fields: edits})) + statusSentence(lists)
	}
	var lines []diffLine
	for _, list := range lists {
		if len(list) <= 2*fewItems {
			lines = append(lines, diffLines(report.Change{Fields: list})...)
		} else {
			lines = append(lines, diffLine{mark: "~", text: "status." + statusGist(list)})
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "\n" + fenced(lines)
}

// statusKey is the key below status in a field's path.
func statusKey(field report.Field) string {
	key := strings.TrimPrefix(field.Path, "status.")
	if end := strings.IndexAny(key, ".["); end >= 0 {
		return key[:end]
	}
	return key
}

func statusSentence(lists [][]report.Field) string {
	if len(lists) == 0 {
		return ""
	}
	return "\n" + escape("Its status follows: "+strings.Join(lo.Map(lists, func(list []report.Field, _ int) string { return statusGist(list) }), "; ")+".") + "\n"
}

// statusGist sums up the changes below one key of a status.
func statusGist(fields []report.Field) string {
	var lost, gained []string
	for _, field := range fields {
		if field.After == nil {
			lost = append(lost, spell(field.Before, true))
		} else {
			gained = append(gained, spell(field.After, true))
		}
	}
	var parts []string
	for _, side := range []lo.Entry[string, []string]{{Key: "out", Value: lost}, {Key: "in", Value: gained}} {
		switch {
		case len(side.Value) == 0:
		case len(fields) <= fewItems:
			parts = append(parts, strings.Join(side.Value, ", ")+" "+side.Key)
		default:
			parts = append(parts, fmt.Sprintf("%d %s", len(side.Value), side.Key))
		}
	}
	return statusKey(fields[0]) + " (" + strings.Join(parts, ", ") + ")"
}

func nodeLists(change report.Change) string {
	lists := ""
	for _, group := range groupByReason(change.Undecided) {
		lead := "Undecided"
		if !group[0].Uncounted {
			lead = report.Count(len(group), "node") + " undecided"
		}
		lists += fmt.Sprintf("\n**%s:** %s.\n", lead, escape(strings.TrimSuffix(group[0].Why, ".")))
	}
	var nodes []string
	for _, node := range change.Replaced {
		nodes = append(nodes, escape(strings.TrimSuffix(fmt.Sprintf("%s: %s; %s", node.Name, node.Reason, replacementRemark(node)), "; ")))
	}
	for _, node := range change.Undecided {
		if !node.Uncounted {
			nodes = append(nodes, escape(node.Name+": undecided"))
		}
	}
	if len(nodes) > 0 {
		lists += "\n" + folded(report.Agree(len(nodes), "The node", fmt.Sprintf("The %d nodes", len(nodes))), bullets(nodes))
	}
	return lists
}
