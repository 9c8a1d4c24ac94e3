// Package status is what a command says on standard error while it works: warnings, and one line of progress.
package status

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	// maxDots keeps the line from wrapping, since only one line can be erased.
	maxDots = 40
	// callsInLine is how often a log, which keeps every line, hears of a capture's progress.
	callsInLine = 50
)

// Line keeps warnings and progress from running into each other. It is safe for use side by side.
type Line struct {
	mu     sync.Mutex
	out    io.Writer
	warned map[string]bool
	// drawn means that a line of progress is on the terminal, and dots counts those at its end.
	drawn bool
	dots  int
	// working counts the calls of Working that have not been stopped.
	working int
}

// New returns one that has said nothing.
func New(out io.Writer) *Line {
	return &Line{out: out, warned: map[string]bool{}}
}

// Redirect sends all that follows elsewhere, for a command that draws the whole screen.
func (l *Line) Redirect(out io.Writer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.out = out
}

// Warn says each message once.
func (l *Line) Warn(messages ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, message := range messages {
		if !l.warned[message] {
			l.warned[message] = true
			l.erase()
			fmt.Fprintln(l.out, "Warning:", report.Printable(message))
		}
	}
}

// Ask puts a question, and holds the progress back until its line is answered.
func (l *Line) Ask(ctx context.Context, in io.Reader, question string) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.erase()
	fmt.Fprint(l.out, report.Printable(question), ": ")
	answer, err := ReadLine(ctx, in)
	return strings.TrimSpace(answer), err
}

// Working says on a terminal what is being done, once that has taken a second, until stop is called.
// It adds a dot each second and redraws nothing, so a credential plugin's prompt stays readable.
func (l *Line) Working(doing string) (stop func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.working++
	stopped, ticker := make(chan struct{}), time.NewTicker(time.Second)
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				l.addDot(doing)
			}
		}
	})
	return sync.OnceFunc(func() {
		ticker.Stop()
		close(stopped)
		drawing.Wait()
		l.mu.Lock()
		defer l.mu.Unlock()
		l.working--
		l.erase()
	})
}

// Called hears, while Working, of a call to AWS that has ended. A capture can take minutes, so a log hears of it too.
func (l *Line) Called(done, started int, action string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case printers.IsTerminal(l.out):
		l.erase()
		l.draw(fmt.Sprintf("Reading AWS: %d of %d calls, %s", done, started, action))
	case done == 1:
		fmt.Fprintln(l.out, "Reading AWS…")
	case done%callsInLine == 0:
		fmt.Fprintf(l.out, "Reading AWS: %d calls\n", done)
	}
}

// Listed hears how much of a long list of the cluster has been read. It draws only while Working, which erases it afterwards.
func (l *Line) Listed(count int, plural string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.working > 0 && printers.IsTerminal(l.out) {
		l.erase()
		l.draw(fmt.Sprintf("Reading the cluster: %d %s", count, report.Printable(plural)))
	}
}

func (l *Line) addDot(doing string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !printers.IsTerminal(l.out) {
		return
	}
	if l.dots == 0 || l.dots == maxDots {
		l.erase()
		l.draw(doing)
	}
	l.dots++
	l.draw(".")
}

func (l *Line) draw(text string) {
	l.drawn = true
	fmt.Fprint(l.out, text)
}

func (l *Line) erase() {
	if l.drawn {
		fmt.Fprint(l.out, "\r\x1b[K")
	}
	l.drawn, l.dots = false, 0
}

// ReadLine takes no byte past the line, which may be meant for an editor, and gives up when the context ends.
func ReadLine(ctx context.Context, in io.Reader) (string, error) {
	var line []byte
	done := make(chan error, 1)
	go func() {
		for next := make([]byte, 1); ; line = append(line, next[0]) {
			if _, err := io.ReadFull(in, next); err != nil || next[0] == '\n' {
				done <- err
				return
			}
		}
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		return string(line), err
	}
}
