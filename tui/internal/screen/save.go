package screen

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/natefinch/atomic"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

// save leads to the confirmation. A what-if can only go to a file.
func (e *editor) save() step {
	switch {
	case e.ReadOnly:
		return do(say(draw.Yellow, "Saving is off: this is --read-only."))
	case e.session.Destination() == "":
		e.askForPath()
		return step{}
	}
	c := &confirmation{outside: e.outside, name: e.ref.Name, session: e.session, input: e.world.Input, text: []byte(e.buffer.Text())}
	return step{open: c, command: c.makePlan()}
}

func (e *editor) askForPath() {
	name := strings.TrimSuffix(filepath.Base(e.session.Name()), ".yaml")
	e.path.open(name + "-edited.yaml")
}

// writeCopy writes the text once the prompt has a path. It replaces no file.
func (e *editor) writeCopy() tea.Cmd {
	path, text := strings.TrimSpace(e.path.text), e.buffer.Text()
	if e.path.active() || path == "" {
		return nil
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		path = filepath.Join(home, path[1:])
	}
	if err := writeNew(path, text); errors.Is(err, fs.ErrExist) {
		e.path.open(e.path.text)
		return say(draw.Red, "✗ "+path+" exists, and was left as it is. Give another name.")
	} else if err != nil {
		return say(draw.Red, "✗ "+err.Error())
	}
	e.written = text
	return say(draw.Green, "✓ Wrote "+path+".")
}

// writeNew claims the name first, so that a file which appears meanwhile is not replaced.
func writeNew(path, text string) error {
	claimed, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(claimed.Close(), atomic.WriteFile(path, strings.NewReader(text))); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
