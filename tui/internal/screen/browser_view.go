package screen

import (
	"slices"

	"charm.land/bubbles/v2/key"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/detail"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/world"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

const (
	// sideBySide is the width from which two panes go beside each other, instead of one above the other.
	sideBySide = 120
	// tableBeside is that width for a table, which needs room for its problems.
	tableBeside = 170
)

func (b *browser) view(width, height int) []draw.Line {
	if b.world == nil {
		return explanation(width, draw.Bold.Of("Loading…"))
	}
	lines := []draw.Line{tabLine(b.tabs, b.openTab(), width)}
	height -= len(lines) + 1
	switch list := b.list(); {
	case len(list.rows) == 0:
		return slices.Concat(lines, []draw.Line{b.rule(width)}, b.nothing(width))
	case b.wide || height < leastHeight-2:
		b.detailLeft = width
		return slices.Concat(lines, []draw.Line{b.rule(width)}, list.view(width, height))
	case width >= tableBeside:
		left := clamp(list.naturalWidth(), width*2/5, width*11/20)
		b.detailLeft, b.detailTop = left, 0
		right := b.overview(width-left-3, height)
		return append(lines, draw.Beside(append([]draw.Line{b.rule(left)}, list.view(left, height)...), left, right, height+1)...)
	default:
		rows := min(len(list.rows)+1, height*2/5)
		b.detailLeft, b.detailTop = 0, len(lines)+rows+1
		return slices.Concat(lines, []draw.Line{b.rule(width)}, draw.Block(list.view(width, rows), rows), b.overview(width, height-rows-1))
	}
}

// rule heads the table with its kind, and with whatever hides rows.
func (b *browser) rule(width int) draw.Line {
	list, title := b.list(), draw.Line{draw.Bold.Of(b.world.Tables[b.tab].Kind.Kind)}
	if b.problems {
		title = append(title, draw.Yellow.Of("  only problems"))
	}
	if b.filter.text != "" {
		title = append(title, draw.Yellow.Of("  /"+b.filter.text))
	}
	if b.badFilter != nil {
		title = append(title, draw.Red.Of("  that is no label selector"))
	}
	if len(list.rows) == 0 {
		return draw.Rule(title, nil, width)
	} else if list.table.Gap.Cause != 0 {
		title = append(title, draw.Red.Of("  out of date"))
	}
	return draw.Rule(title, draw.Line{draw.Faint.Fmt("%d of %d", list.cursor+1, len(list.rows))}, width)
}

func (b *browser) overview(width, height int) []draw.Line {
	lines := b.detail.view(width, height, func(page *detail.Page) { page.Overview(b.subject.Subject) })
	return append([]draw.Line{draw.Rule(b.subject.Title(), b.detail.position(), width)}, lines...)
}

// nothing says why a table has no rows. "None" is said only of what was read.
func (b *browser) nothing(width int) []draw.Line {
	table := &b.world.Tables[b.tab]
	kind, gap := table.Kind.Kind, table.Gap
	switch {
	case len(table.Select(world.Filter{Namespace: b.Namespace})) > 0:
		return explanation(width, draw.Bold.Fmt("No %s passes the filter.", kind), "Esc shows them all.")
	case gap.Cause == source.Loading:
		return explanation(width, draw.Bold.Fmt("Loading %s…", table.Kind.Resource()))
	case gap.Cause == source.Forbidden:
		return explanation(width, draw.Yellow.Fmt("⊘ You may not list %s.", table.Kind.Resource()), gap.Message,
			"Ask for the verbs list and watch or, if you have them in one namespace, pick it with n.")
	case gap.Cause == source.NotInstalled:
		return explanation(width, draw.Bold.Fmt("The CRD of %s is not installed.", kind), "The cluster does not serve "+table.Kind.Resource()+".",
			"If it should, check the context in the header. This tab fills once the CRD is there.")
	case gap.Cause == source.Unreachable:
		return explanation(width, draw.Red.Fmt("✗ The objects of the kind %s could not be read.", kind), gap.Message)
	case kind == "Pod":
		return explanation(width, draw.Bold.Of("No pod that was read is pending."))
	case b.Namespace != "" && table.Kind.Namespaced:
		return explanation(width, draw.Bold.Fmt("There is no %s in the namespace %s.", kind, b.Namespace), "n picks another namespace, and 0 all.")
	case b.world.Preview:
		return explanation(width, draw.Bold.Fmt("The manifests have no %s.", kind), "m shows the stored objects.")
	case len(b.world.Input.Manifests) > 0:
		return explanation(width, draw.Bold.Fmt("The state has no %s.", kind), "m shows what the manifests would become.")
	default:
		return explanation(width, draw.Bold.Fmt("The state has no %s.", kind))
	}
}

func explanation(width int, headline draw.Span, paragraphs ...string) []draw.Line {
	page := detail.Page{Page: draw.Page{Width: width - 2, Lines: []draw.Line{nil}}}
	page.Say(headline, draw.Space(2))
	for _, paragraph := range paragraphs {
		page.Blank()
		page.Say(draw.Plain.Of(paragraph), draw.Space(2))
	}
	return page.Lines
}

func (b *browser) footer(width int) draw.Line {
	if b.filter.active() {
		return b.filter.view(width)
	}
	bindings := []key.Binding{keyCommand, keyFilter, keyOpen, keyEdit, keyProblems, keyRollouts}
	if b.world != nil && b.world.Preview {
		bindings = append(bindings, worded(keyFlip, "stored"))
	} else if b.world != nil && len(b.world.Input.Manifests) > 0 {
		bindings = append(bindings, worded(keyFlip, "manifests"))
	}
	return hints(width, append(bindings, keyQuit, worded(keyTabs, "kind"), keyNamespace, worded(keyClip, "copy"), keySort, keyYAML, worded(keyWide, "wide"), keyScroll, keyHelp)...)
}
