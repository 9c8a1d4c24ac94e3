package screen

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/detail"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/world"
)

// rollouts follows every pool and MachineDeployment whose nodes go.
type rollouts struct {
	outside
	world *world.World
	pane  pane
}

func openRollouts(out outside) step {
	out.source.WantPods()
	return step{open: &rollouts{outside: out}}
}

func (r *rollouts) update(msg tea.Msg) step {
	if news, ok := msg.(changed); ok {
		r.world, r.pane.fresh = news.world, false
	}
	press, _ := msg.(tea.KeyPressMsg)
	switch ref, isLink := r.pane.page.Links[r.pane.cursor]; {
	case key.Matches(press, keyLeave):
		return step{close: true}
	case key.Matches(press, keyHelp):
		return step{open: &help{}}
	case key.Matches(press, keyCommand):
		return openCommandLine(r.outside, r)
	case key.Matches(press, keyOpen, keyDescribe) && isLink:
		return step{open: newInspector(r.outside, ref, overviewPage)}
	}
	r.pane.move(distance(msg, r.pane.height, len(r.pane.page.Lines)))
	return step{}
}

func (r *rollouts) view(width, height int) []draw.Line {
	if r.world == nil {
		return explanation(width, draw.Bold.Of("Loading…"))
	}
	lines := r.pane.view(width, height-1, func(page *detail.Page) { page.Rollouts(r.world) })
	return append([]draw.Line{draw.Rule(draw.Line{draw.Bold.Of("Rollouts")}, r.pane.position(), width)}, lines...)
}

func (*rollouts) footer(width int) draw.Line {
	return hints(width, keyLeave, keyMove, keyOpen, keyCommand, keyHelp)
}
