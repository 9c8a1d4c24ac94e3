package screen

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/world"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

const leastWidth, leastHeight = 40, 10

// App is the root model. It handles the size, quitting, the watch and the stack of screens, and passes on the rest.
type App struct {
	outside
	stack         []screen
	width, height int
	notice        draw.Line

	feed      *world.Feed
	stopWatch context.CancelFunc
	building  job
	world     *world.World
	// failure is why the latest facts made no world.
	failure error

	// version is that of the world's facts, and surveyed that of the facts of the latest survey that was started.
	version, surveyed int
	surveying         job
	survey            survey
}

type survey struct {
	report *report.Report
	err    error
	took   time.Duration
}

// restPerSurvey keeps the surveys of a large, busy cluster to a quarter of the time.
const restPerSurvey = 3

type built struct {
	world   *world.World
	version int
	err     error
}

// New returns the UI, showing the browser.
func New(ctx context.Context, from source.Source, options source.Options) *App {
	a := &App{outside: outside{ctx, from, options}, stopWatch: func() {}}
	a.stack = []screen{newBrowser(a.outside)}
	return a
}

// Init implements tea.Model.
func (a *App) Init() tea.Cmd {
	a.stopWatch()
	a.surveying.stop()
	a.version, a.surveyed = 0, 0
	ctx, stop := context.WithCancel(a.ctx)
	a.feed, a.stopWatch = world.Follow(ctx, a.source, a.Namespace), stop
	return a.build(0)
}

func (a *App) build(seen int) tea.Cmd {
	feed, preview, surveyed := a.feed, a.Preview, a.survey.report
	return start(a.ctx, &a.building, 0, func(ctx context.Context) (b built) {
		var facts source.Facts
		if facts, b.version, b.err = feed.After(ctx, seen); b.err == nil && preview {
			b.world, b.err = world.Previewed(ctx, facts)
		} else if b.err == nil {
			b.world = world.Stored(facts, surveyed)
		}
		return b
	})
}

// startSurvey lets a running one finish, or a stream of changes would starve it.
func (a *App) startSurvey() tea.Cmd {
	w := a.world
	if w.Preview || w.Awaited != "" || a.surveying.running() || a.surveyed == a.version {
		return nil
	}
	a.surveyed = a.version
	return start(a.ctx, &a.surveying, restPerSurvey*a.survey.took, func(ctx context.Context) (done survey) {
		began := time.Now()
		done.report, done.err = w.NewSurvey(ctx)
		done.took = time.Since(began)
		return done
	})
}

// Update implements tea.Model.
func (a *App) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	return a, a.update(msg)
}

func (a *App) update(msg tea.Msg) tea.Cmd {
	if b, ok := take[built](&a.building, msg); ok {
		if a.failure = b.err; b.err != nil {
			return a.build(b.version)
		}
		a.world, a.version = b.world, b.version
		return tea.Batch(a.build(b.version), a.broadcast(changed{a.world, a.Namespace}), a.startSurvey())
	}
	if done, ok := take[survey](&a.surveying, msg); ok {
		a.survey = done
		return a.build(0)
	}
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.width, a.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		if a.notice = nil; msg.String() == "ctrl+c" {
			return tea.Quit
		}
		return a.tell(a.top(), msg)
	case tea.PasteMsg, tea.MouseWheelMsg:
		return a.tell(a.top(), msg)
	default:
		return a.obey(msg)
	}
	return nil
}

func (a *App) obey(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case notice:
		a.notice = draw.Line{draw.Space(1), draw.Span(msg)}
	case rescoped:
		a.Namespace = msg.namespace
		return a.Init()
	case reloaded:
		return a.Init()
	case flipped:
		a.Preview = !a.Preview
		return a.build(0)
	case switched:
		return a.switchTo(msg.context)
	case went:
		a.stack = a.stack[:1]
		return a.tell(a.top(), msg)
	default:
		return a.broadcast(msg)
	}
	return nil
}

// switchTo starts afresh, so that nothing of one cluster shows under the name of another.
func (a *App) switchTo(name string) tea.Cmd {
	from, options, err := a.source.InContext(a.ctx, name)
	if err != nil {
		return say(draw.Red, "✗ "+err.Error())
	}
	a.source = from
	a.Origin, a.Namespace, a.Target = options.Origin, options.Namespace, options.Target
	a.world, a.failure, a.survey = nil, nil, survey{}
	a.stack = []screen{newBrowser(a.outside)}
	return a.Init()
}

func (a *App) top() screen { return a.stack[len(a.stack)-1] }

func (a *App) broadcast(msg tea.Msg) tea.Cmd {
	var commands []tea.Cmd
	for _, s := range slices.Clone(a.stack) {
		commands = append(commands, a.tell(s, msg))
	}
	return tea.Batch(commands...)
}

// tell moves between screens at once, so that keys typed ahead reach the screen that they were meant for.
func (a *App) tell(s screen, msg tea.Msg) tea.Cmd {
	next := s.update(msg)
	if next.close {
		a.stack = slices.DeleteFunc(a.stack, func(other screen) bool { return other == s })
	}
	if next.then != nil {
		return tea.Batch(next.command, a.obey(next.then))
	}
	if next.open == nil {
		return next.command
	}
	if a.stack = append(a.stack, next.open); a.world == nil {
		return next.command
	}
	return tea.Batch(next.command, a.tell(next.open, changed{a.world, a.Namespace}))
}

// Unsaved returns the text of an edit that is still open and has changes, or nil.
func (a *App) Unsaved() []byte {
	for _, s := range a.stack {
		if e, ok := s.(*editor); ok && e.modified() {
			return []byte(e.buffer.Text())
		}
	}
	return nil
}

// View implements tea.Model.
func (a *App) View() tea.View {
	lines := draw.Paragraph(nil, draw.Plain.Fmt("The window is too small: it needs %d×%d.", leastWidth, leastHeight), a.width)
	if a.width >= leastWidth && a.height >= leastHeight {
		lines = a.header()
		height := a.height - len(lines) - 1
		lines = append(append(lines, draw.Block(a.top().view(a.width, height), height)...), a.top().footer(a.width))
		if a.notice != nil {
			said := draw.Paragraph(a.notice[:1], a.notice[1], a.width)
			copy(lines[max(len(lines)-len(said), 1):], said)
		}
	}
	rows := make([]string, len(lines))
	for i, line := range lines {
		rows[i] = line.Fit(a.width).String()
	}
	view := tea.NewView(strings.Join(rows, "\n"))
	view.AltScreen, view.MouseMode = true, tea.MouseModeCellMotion
	return view
}
