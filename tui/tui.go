// Package tui is the terminal UI of kubectl nodeclass. It shows what a Source gives it, and opens no connection itself.
package tui

import (
	"context"
	"errors"
	"io"
	"os"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/screen"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/source"
)

type (
	// Source is a cluster, or files that stand in for one.
	Source = source.Source
	// Options say how the UI starts.
	Options = source.Options
	// Facts are all that a Source knows at one time.
	Facts = source.Facts
	// Gap is why a kind could not be read.
	Gap = source.Gap
	// Cause is the sort of a Gap.
	Cause = source.Cause
	// Session is one edit.
	Session = source.Session
	// Plan is what saving a Session's text would do.
	Plan = source.Plan
)

// The causes of a Gap.
const (
	// Loading means that the first list is yet to come.
	Loading = source.Loading
	// Forbidden means that the user may not list the kind.
	Forbidden = source.Forbidden
	// NotInstalled means that the cluster does not serve the kind.
	NotInstalled = source.NotInstalled
	// Unreachable is any other failure, which may pass.
	Unreachable = source.Unreachable
)

// ErrConflict is what a Plan's Save returns if somebody else has written since the plan was made.
var ErrConflict = source.ErrConflict

// Run shows the UI on a terminal until the user quits or the context ends, and restores the terminal.
// Keys come from standard input or, if that is no terminal, from the controlling one.
// However it ends, unsaved is the text of an edit that was still open, or nil.
func Run(ctx context.Context, terminal io.Writer, from Source, options Options) (unsaved []byte, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	colours := colorprofile.ANSI
	if os.Getenv("NO_COLOR") != "" {
		colours = colorprofile.ASCII
	}
	app := screen.New(ctx, from, options)
	_, err = tea.NewProgram(app, tea.WithContext(ctx), tea.WithOutput(terminal), tea.WithColorProfile(colours), tea.WithoutSignalHandler()).Run()
	if errors.Is(err, context.Canceled) {
		err = ctx.Err()
	}
	return app.Unsaved(), err
}
