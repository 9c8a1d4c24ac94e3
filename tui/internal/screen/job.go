package screen

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"
)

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
