package plugin

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"time"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/printer"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/sources"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

// uiSource gives the UI whatever the flags name.
type uiSource struct {
	from     *sources.Loader
	warnings warningLog
	// first is what was read before the UI started.
	first sim.Input
	// watched means that first has been used, so that a watch has to read again.
	watched atomic.Bool
	// podsWanted is closed by wantPods.
	podsWanted chan struct{}
	wantPods   func()
}

// openUISource fills in the options that follow from the source.
func openUISource(ctx context.Context, from *sources.Loader, options source.Options) (*uiSource, source.Options, error) {
	s := &uiSource{from: from, podsWanted: make(chan struct{})}
	s.wantPods = sync.OnceFunc(func() { close(s.podsWanted) })
	from.Redirect(&s.warnings)
	input, err := s.start(ctx)
	if err != nil {
		return nil, options, err
	}
	options.Origin, options.Preview = from.Origin(input), from.GivesManifests()
	if from.Watchable() {
		options.Namespace, err = from.Namespace()
	} else if !options.Preview {
		options.Namespace = input.Namespace
	}
	return s, options, err
}

// WantPods implements source.Source.
func (s *uiSource) WantPods() { s.wantPods() }

// Contexts implements source.Source.
func (s *uiSource) Contexts() []string {
	if !s.from.Watchable() || s.from.UsesSandbox() {
		return nil
	}
	return s.from.Contexts()
}

// InContext implements source.Source.
func (s *uiSource) InContext(ctx context.Context, name string) (source.Source, source.Options, error) {
	if !slices.Contains(s.Contexts(), name) {
		return nil, source.Options{}, fmt.Errorf("there is no context %s to switch to", name)
	}
	return openUISource(ctx, s.from.InContext(name), source.Options{})
}

// start reads what is wrong to find out only behind the UI, such as a path or a context that does not exist.
// Of a cluster it reads nothing.
func (s *uiSource) start(ctx context.Context) (_ sim.Input, err error) {
	if !s.from.Watchable() {
		s.first, err = s.load(ctx)
	} else if _, err = s.from.Cluster(); err == nil {
		s.first, err = s.from.Files(ctx)
	}
	return s.first, err
}

func (s *uiSource) load(ctx context.Context) (sim.Input, error) {
	return s.from.Load(ctx, sources.Objects, lookup.Scope{Plan: true})
}

// reload keeps the last input if it cannot read a new one.
func (s *uiSource) reload(ctx context.Context, last sim.Input) source.Facts {
	input, err := s.load(ctx)
	if err != nil {
		return source.Facts{Input: last, Trouble: "Showing earlier results: " + strings.ReplaceAll(err.Error(), "\n", "; ")}
	}
	return source.Facts{Input: input}
}

// Watch implements source.Source.
func (s *uiSource) Watch(ctx context.Context, namespace string, send func(source.Facts)) {
	switch again := s.watched.Swap(true); {
	case !s.from.Watchable():
		s.watchFiles(ctx, again, send)
	case s.from.UsesSandbox():
		s.watchSandbox(ctx, namespace, send)
	default:
		s.watchCluster(ctx, namespace, again, send)
	}
}

// Namespaces implements source.Source. One who may not list them can still type one.
func (s *uiSource) Namespaces(ctx context.Context) []string {
	if !s.from.Watchable() {
		return nil
	}
	client, err := s.from.Cluster()
	if err != nil {
		return nil
	}
	return client.Namespaces(ctx)
}

// Changes implements source.Source.
func (*uiSource) Changes(plan *report.Report, width int) []draw.Line {
	return printer.Changes(plan, width)
}

// warningLog collects what other commands say on standard error.
type warningLog struct {
	mu    sync.Mutex
	lines []string
}

func (l *warningLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, strings.TrimSpace(strings.TrimPrefix(string(line), "Warning:")))
	return len(line), nil
}

func (l *warningLog) all() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.lines)
}

// watchSandbox reads the whole sandbox again whenever an object changes. The watched objects alone would not do:
// they lack the overlay, and name resources by the emulator's ids.
func (s *uiSource) watchSandbox(ctx context.Context, namespace string, send func(source.Facts)) {
	client, err := s.from.Cluster()
	if err != nil {
		send(source.Facts{Trouble: err.Error()})
		return
	}
	// Nothing is sent before the first read: facts with no objects would say that there are none.
	facts := source.Facts{Input: s.first}
	for mirror := client.Watch(ctx, lookup.Scope{Namespace: namespace}.Queries()); ; {
		state, _, err := mirror.Next(ctx)
		if err != nil {
			return
		} else if state.Pending() {
			continue
		}
		if facts = s.reload(ctx, facts.Input); ctx.Err() != nil {
			return
		}
		facts.Warnings = s.warnings.all()
		send(facts)
		time.Sleep(uiPace)
	}
}
