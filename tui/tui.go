// Package tui is the terminal UI of kubectl nodeclass. It shows what a source.Source gives it, and opens no connection itself.
package tui

import (
	"context"
	"errors"
	"io"
	"os"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/screen"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

// Run shows the UI on a terminal until the user quits or the context ends, and restores the terminal.
// Keys come from standard input or, if that is no terminal, from the controlling one.
// However it ends, unsaved is the text of an edit that was still open, or nil.
func Run(ctx context.Context, terminal io.Writer, from source.Source, options source.Options) (unsaved []byte, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	colours := max(colorprofile.Env(os.Environ()), colorprofile.ANSI)
	if options.Plain {
		colours = colorprofile.ASCII
	}
	app := screen.New(ctx, from, options)
	_, err = tea.NewProgram(app, tea.WithContext(ctx), tea.WithOutput(terminal), tea.WithColorProfile(colours), tea.WithoutSignalHandler()).Run()
	if errors.Is(err, context.Canceled) {
		err = ctx.Err()
	}
	return app.Unsaved(), err
}
