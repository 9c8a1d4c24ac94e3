// Package screen holds the screens of the UI, and the root model that stacks them.
package screen

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"time"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/world"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

// screen fills the space between the header and the footer. Keys and the mouse reach only the top one; all get the rest.
type screen interface {
	update(msg tea.Msg) step
	view(width, height int) []draw.Line
	// footer has the key hints, or a prompt.
	footer(width int) draw.Line
}

// step is what follows from a message.
type step struct {
	command tea.Cmd
	// open goes on top, and close takes away the screen that got the message.
	open  screen
	close bool
	// then is what the root is asked for. It obeys at once, so that keys typed ahead find it done.
	then tea.Msg
}

func do(commands ...tea.Cmd) step { return step{command: tea.Batch(commands...)} }

// outside is what screens reach beyond the UI.
type outside struct {
	ctx    context.Context
	source source.Source
	source.Options
}

// What screens ask of the root.
type (
	notice   draw.Span
	rescoped struct{ namespace string }
	flipped  struct{}
	reloaded struct{}
	switched struct{ context string }
	// went returns to the browser, at the table of a kind.
	went struct{ kind string }
)

// changed brings a new world, and the namespace that is looked at.
type changed struct {
	world     *world.World
	namespace string
}

func send(msg tea.Msg) tea.Cmd {
	return func() tea.Msg { return msg }
}

func say(style draw.Style, text string) tea.Cmd {
	return send(notice(style.Of(text)))
}

// job is work off the UI's goroutine, of which only the latest counts.
type job struct {
	cancel context.CancelFunc
	// ticket is nil when nothing runs.
	ticket *context.Context
}

// finished is the answer of a job.
type finished[T any] struct {
	ticket *context.Context
	answer T
}

// start overtakes the job's earlier work. The pause lets a run of keys pass without starting anything.
func start[T any](ctx context.Context, j *job, pause time.Duration, work func(context.Context) T) tea.Cmd {
	j.stop()
	ctx, j.cancel = context.WithCancel(ctx)
	j.ticket = &ctx
	return func() tea.Msg {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
			return finished[T]{&ctx, work(ctx)}
		}
	}
}

// take returns a message's answer, if that is the one which the job waits for.
func take[T any](j *job, msg tea.Msg) (answer T, ok bool) {
	done, ok := msg.(finished[T])
	if !ok || done.ticket != j.ticket {
		return answer, false
	}
	j.stop()
	return done.answer, true
}

func (j *job) running() bool { return j.ticket != nil }

func (j *job) stop() {
	if j.running() {
		j.cancel()
		j.ticket = nil
	}
}
