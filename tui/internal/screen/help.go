package screen

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/detail"
)

const helpColumn = 39

// help lists the keys and the marks, after any warnings that the header counts.
type help struct {
	warnings []string
	pane     pane
}

func (h *help) update(msg tea.Msg) step {
	switch msg := msg.(type) {
	case changed:
		h.warnings, h.pane.fresh = msg.world.Warnings, false
	case tea.KeyPressMsg:
		if key.Matches(msg, keyBack, keyHelp, keyQuit, keyOpen) {
			return step{close: true}
		}
	}
	h.pane.move(distance(msg, h.pane.height, len(h.pane.page.Lines)))
	return step{}
}

func (h *help) view(width, height int) []draw.Line {
	lines := h.pane.view(width, height-1, h.write)
	return append([]draw.Line{draw.Rule(draw.Line{draw.Bold.Of("Help")}, h.pane.position(), width)}, lines...)
}

func (h *help) write(page *detail.Page) {
	for _, warning := range h.warnings {
		page.Say(draw.Plain.Of(warning), draw.Yellow.Of(" ! "))
	}
	groups := [][]draw.Line{
		group("Everywhere", keyMove, keyPage, keyEnds, keyTabs, worded(keyCommand, "go to a kind; ns, ctx, q"), keyDescribe, keyYAML, keyClip, keyEdit, keyEditor,
			bind("esc q", "back; q in a table quits", "")),
		group("The table", keyOpen, worded(keyFilter, "filter: regexp !not -l a=b"), worded(keyProblems, "only problems"), keyRollouts, bind("s S", "sort, reverse", ""),
			keyNamespace, keyEverywhere, keyFlip, keyWide, keyScroll, keyReload),
		group("Editing", worded(keySave, "plan, then save"), keyCopy, keyExternal, keyPreview, keyUndo, worded(keyReopen, "reload a changed file"), bind("^k ^u ^w", "cut to end, start, a word", ""),
			bind("^c", "quit, keeping the text", "")),
		append(group("One object", worded(keyOpen, "follow a link, or go on"), keySearch, keyMatch),
			group("Marks", bind("✓ ✗", "works, does not work", ""), bind("? !", "unknown; warnings or drift", ""), bind("⊘ -", "forbidden, no CRD", ""))...),
	}
	across := max(page.Width/helpColumn, 1)
	for ; len(groups) > 0; groups = groups[min(across, len(groups)):] {
		page.Blank()
		var rows []draw.Line
		for column, lines := range groups[:min(across, len(groups))] {
			rows = draw.Block(rows, max(len(rows), len(lines)))
			for row, line := range lines {
				rows[row] = append(rows[row].Fit(column*helpColumn), line...)
			}
		}
		page.Lines = append(page.Lines, rows...)
	}
}

func group(title string, bindings ...key.Binding) []draw.Line {
	lines := []draw.Line{{draw.Bold.Of(" " + title)}}
	for _, binding := range bindings {
		lines = append(lines, draw.Line{draw.Accent.Fmt("  %-10s", binding.Help().Key), draw.Plain.Of(" " + binding.Help().Desc)})
	}
	return lines
}

func (*help) footer(width int) draw.Line { return hints(width, keyMove, keyBack) }
