package screen

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/detail"
)

const (
	overviewPage = iota
	relatedPage
	nodesPage
	eventsPage
	yamlPage
	renderedPage
	planPage
	subnetsPage
)

var pageNames = [...]string{"Overview", "Related", "Nodes", "Events", "YAML", "User data", "Plan", "Subnets"}

// inspector gives one object the whole screen.
type inspector struct {
	outside
	subject subject
	page    int
	panes   [len(pageNames)]pane
	search  prompt
}

func newInspector(out outside, ref manifest.Ref, page int) *inspector {
	return &inspector{outside: out, subject: subject{ref: ref, render: true}, page: page, search: prompt{label: "search: "}}
}

// pages returns those that show: only a preview has a plan.
func (i *inspector) pages() []int {
	pages := lo.Range(planPage)
	if i.subject.World.Preview {
		pages = append(pages, planPage)
	}
	if len(i.subject.Subnets()) > 0 || i.page == subnetsPage {
		pages = append(pages, subnetsPage)
	}
	return pages
}

// follow goes down a link or, from the overview, one step along the chain from a pod to a subnet.
func (i *inspector) follow(pane *pane) step {
	ref, isLink := pane.page.Links[pane.cursor]
	switch {
	case isLink:
		return step{open: newInspector(i.outside, ref, overviewPage)}
	case i.page != overviewPage:
	case i.subject.Onward().Name != "":
		return step{open: newInspector(i.outside, i.subject.Onward(), overviewPage)}
	case len(i.subject.Subnets()) > 0:
		i.page = subnetsPage
	default:
		i.page = relatedPage
	}
	return step{}
}

// onward says where Enter leads from the overview.
func (i *inspector) onward() string {
	switch next := i.subject.Onward(); {
	case next.Name != "":
		return next.Kind + "/" + next.Name
	case len(i.subject.Subnets()) > 0:
		return "subnets"
	default:
		return "related"
	}
}

func (i *inspector) clip() step {
	if i.page == yamlPage {
		return clip("the YAML", i.subject.YAML())
	}
	return clip(i.subject.Name, i.subject.Name)
}

func (i *inspector) update(msg tea.Msg) step {
	pane := &i.panes[i.page]
	if next, ok := i.subject.takes(i.ctx, msg); ok {
		return i.rewrite(next)
	} else if i.search.takes(msg) {
		pane.lookFor(i.search.text)
		return step{}
	}
	switch msg := msg.(type) {
	case changed:
		return i.rewrite(i.subject.show(i.ctx, msg.world, i.subject.ref))
	case tea.MouseWheelMsg:
		pane.move(distance(msg, 0, 0))
	case tea.KeyPressMsg:
		return i.press(msg, pane)
	}
	return step{}
}

func (i *inspector) rewrite(next tea.Cmd) step {
	for page := range i.panes {
		i.panes[page].fresh = false
	}
	return do(next)
}

func (i *inspector) press(press tea.KeyPressMsg, pane *pane) step {
	switch {
	case key.Matches(press, keyBack) && pane.search != nil:
		pane.lookFor("")
	case key.Matches(press, keyLeave):
		i.subject.explaining.stop()
		return step{close: true}
	case key.Matches(press, keyCommand):
		return openCommandLine(i.outside, i)
	case key.Matches(press, keyDescribe):
		i.page = overviewPage
	case key.Matches(press, keyHelp):
		return step{open: &help{}}
	case key.Matches(press, keyTabs):
		pages := i.pages()
		i.page = pages[tabAfter(press, slices.Index(pages, i.page), len(pages))]
	case key.Matches(press, keyYAML):
		i.page = yamlPage
	case key.Matches(press, keySearch):
		i.search.open("")
	case key.Matches(press, keyMatch):
		pane.nextMatch(press.String() == "N")
	case i.subject.Object == nil:
	case key.Matches(press, keyEdit, keyEditor):
		return openEditor(i.outside, &i.subject, key.Matches(press, keyEditor))
	case key.Matches(press, keyOpen):
		return i.follow(pane)
	case key.Matches(press, keyClip):
		return i.clip()
	default:
		pane.move(distance(press, pane.height, len(pane.page.Lines)))
	}
	return step{}
}

func (i *inspector) view(width, height int) []draw.Line {
	if ref := i.subject.ref; i.subject.Object == nil {
		return explanation(width, draw.Bold.Fmt("%s/%s is no longer there.", ref.Kind, ref.Name), "Esc goes back.")
	}
	var tabs []draw.Line
	for _, page := range i.pages() {
		name := pageNames[page]
		if page == renderedPage {
			name = i.subject.StoredKind().Rendered()
		}
		tabs = append(tabs, tabOf(draw.Line{draw.Plain.Of(name)}, page == i.page))
	}
	lines, pane := draw.Flow(tabs, width), &i.panes[i.page]
	body := pane.view(width, height-len(lines)-1, i.write)
	return append(append(lines, draw.Rule(i.subject.Title(), pane.position(), width)), body...)
}

func (i *inspector) write(page *detail.Page) {
	switch s := i.subject.Subject; i.page {
	case overviewPage:
		page.Overview(s)
	case relatedPage:
		page.Related(s)
	case nodesPage:
		page.Nodes(s)
	case eventsPage:
		page.Events(s)
	case yamlPage:
		page.YAML(s)
	case renderedPage:
		page.Rendered(s)
	case subnetsPage:
		page.Subnets(s)
	case planPage:
		if s.Change == nil {
			page.Say(draw.Faint.Of("The manifests do not change this object."))
		} else {
			page.Append(i.source.Changes(&report.Report{Changes: []report.Change{*s.Change}, Results: s.World.Plan.Results}, page.Width))
		}
	}
}

func (i *inspector) footer(width int) draw.Line {
	if i.search.active() {
		return i.search.view(width)
	}
	bindings, pane := []key.Binding{keyLeave, worded(keyTabs, "page")}, &i.panes[i.page]
	if len(pane.page.Links) > 0 {
		bindings = append(bindings, worded(keyOpen, "follow"))
	} else if i.page == overviewPage && i.subject.Object != nil {
		bindings = append(bindings, worded(keyOpen, i.onward()))
	}
	if pane.search != nil {
		bindings = append(bindings, keyMatch)
	}
	return hints(width, append(bindings, keySearch, keyEdit, worded(keyClip, "copy"), keyCommand, keyEditor, keyHelp)...)
}
