package screen

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/world"
)

// browser is the first screen: a tab for each kind, its table, and the overview of the selected object.
type browser struct {
	outside
	world *world.World
	tab   int
	// lists keep each tab's place and order.
	lists map[int]*list
	// tabs are those that show.
	tabs   []tab
	filter prompt
	// badFilter is what is wrong with the filter's selector.
	badFilter error
	problems  bool
	wide      bool
	// steered means that a tab was picked, so that none is picked for the user.
	steered bool

	subject subject
	detail  pane
	// detailLeft and detailTop are where the detail was drawn, for the mouse.
	detailLeft, detailTop int
}

func newBrowser(out outside) *browser {
	return &browser{outside: out, lists: map[int]*list{}, filter: prompt{label: "filter: "}}
}

func (b *browser) list() *list {
	if b.lists[b.tab] == nil {
		b.lists[b.tab] = &list{}
	}
	return b.lists[b.tab]
}

func (b *browser) update(msg tea.Msg) step {
	if next, ok := b.subject.takes(b.ctx, msg); ok {
		b.detail.fresh = false
		return do(next)
	} else if b.filter.takes(msg) {
		return b.refresh()
	}
	switch msg := msg.(type) {
	case changed:
		b.world, b.Namespace = msg.world, msg.namespace
		b.pickTab()
		return b.refresh()
	case went:
		b.Target, b.steered = sim.Target{Kind: msg.kind}, false
		b.filter.text = ""
		if b.world == nil {
			return step{}
		}
		b.pickTab()
		return b.refresh()
	case tea.MouseWheelMsg:
		if !b.wide && msg.X >= b.detailLeft && msg.Y > b.detailTop {
			b.detail.move(distance(msg, 0, 0))
			return step{}
		}
		return b.move(distance(msg, 0, 0))
	case tea.KeyPressMsg:
		return b.press(msg)
	}
	return step{}
}

func (b *browser) press(press tea.KeyPressMsg) step {
	switch list := b.list(); {
	case key.Matches(press, keyQuit):
		return do(tea.Quit)
	case key.Matches(press, keyHelp):
		return step{open: &help{}}
	case key.Matches(press, keyCommand):
		return openCommandLine(b.outside, b)
	case key.Matches(press, keyRollouts):
		return openRollouts(b.outside)
	case key.Matches(press, keyEverywhere):
		return step{then: rescoped{}}
	case key.Matches(press, keyReload):
		return do(send(reloaded{}), say(draw.Faint, "Reading everything again."))
	case key.Matches(press, keyFlip) && (b.world == nil || len(b.world.Input.Manifests) > 0):
		return do(send(flipped{}))
	case b.world == nil:
	case key.Matches(press, keyFlip):
		return do(say(draw.Plain, "There are no manifests to simulate. Give some with -f."))
	case key.Matches(press, keyMove, keyPage, keyEnds):
		return b.move(distance(press, list.height, len(list.rows)))
	case key.Matches(press, keyScroll):
		b.detail.move(map[string]int{"J": wheelLines, "K": -wheelLines}[press.String()])
	case key.Matches(press, keyNamespace):
		return pickNamespace(b.outside, b.world)
	case key.Matches(press, keyOpen, keyDescribe, keyClip, keyYAML, keyEdit, keyEditor):
		return b.act(press)
	default:
		return b.arrange(press)
	}
	return step{}
}

func (b *browser) act(press tea.KeyPressMsg) step {
	switch {
	case b.subject.Object == nil:
		return step{}
	case key.Matches(press, keyClip):
		return clip(b.subject.Name, b.subject.Name)
	case key.Matches(press, keyOpen, keyDescribe):
		return step{open: newInspector(b.outside, b.subject.ref, overviewPage)}
	case key.Matches(press, keyYAML):
		return step{open: newInspector(b.outside, b.subject.ref, yamlPage)}
	default:
		return openEditor(b.outside, &b.subject, key.Matches(press, keyEditor))
	}
}

// clip asks the terminal to put a text on the clipboard, which works over SSH too.
func clip(what, text string) step {
	return do(tea.SetClipboard(text), say(draw.Plain, "Sent "+what+" to the clipboard."))
}

// openTab is the place of the open table among the tabs.
func (b *browser) openTab() int {
	return slices.IndexFunc(b.tabs, func(t tab) bool { return t.table == b.tab })
}

// arrange takes the keys that change which rows show, and how.
func (b *browser) arrange(press tea.KeyPressMsg) step {
	switch {
	case key.Matches(press, keyTabs):
		b.tab, b.steered = b.tabs[tabAfter(press, b.openTab(), len(b.tabs))].table, true
	case key.Matches(press, keyFilter):
		b.filter.open(b.filter.text)
	case key.Matches(press, keyBack):
		b.filter.text, b.problems = "", false
	case key.Matches(press, keyProblems):
		b.problems = !b.problems
	case key.Matches(press, keyWide):
		b.wide = !b.wide
	case key.Matches(press, keySort):
		b.list().sortByNext()
	case key.Matches(press, keyReverse):
		b.list().descending = !b.list().descending
	default:
		return step{}
	}
	return b.refresh()
}

// pickTab opens the kind that was asked for, or else the first that has objects or may yet have some.
func (b *browser) pickTab() {
	if b.tab = min(b.tab, len(b.world.Tables)-1); b.steered {
		return
	}
	at := slices.IndexFunc(b.world.Tables, func(table world.Table) bool {
		if b.Target.Kind != "" {
			return table.Kind.Kind == b.Target.Kind
		}
		return len(table.Select(world.Filter{Namespace: b.Namespace})) > 0 || table.Pending() && slices.Contains(inventory.Kinds(), table.Kind)
	})
	b.tab = max(at, 0)
	table := &b.world.Tables[b.tab]
	b.steered = !table.Pending()
	for _, row := range table.Select(world.Filter{Namespace: b.Namespace}) {
		if row.Ref.Name == b.Target.Name {
			b.list().selected = row.Ref
		}
	}
}

func (b *browser) refresh() step {
	var filter world.Filter
	filter, b.badFilter = world.Filter{Namespace: b.Namespace, Problems: b.problems}.Typed(b.filter.text)
	b.tabs = nil
	for i := range b.world.Tables {
		table := &b.world.Tables[i]
		rows := table.Select(filter)
		if t, shows := tabOfTable(i, table, b.Namespace, rows); shows || i == b.tab {
			b.tabs = append(b.tabs, t)
		}
		if i == b.tab {
			b.list().fill(table, rows, b.Namespace == "", b.wide)
		}
	}
	if kind := b.world.Tables[b.tab].Kind; kind.IsNode() && !kind.Namespaced {
		b.source.WantPods() // they say what blocks a node
	}
	b.detail.fresh = false
	return b.move(0)
}

func (b *browser) move(rows int) step {
	if b.world == nil {
		return step{}
	}
	ref := b.list().move(rows)
	if ref == b.subject.ref && b.world == b.subject.World {
		return step{}
	} else if ref != b.subject.ref {
		b.detail = pane{}
	}
	return do(b.subject.show(b.ctx, b.world, ref))
}
