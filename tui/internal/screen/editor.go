package screen

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/textbox"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/world"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

// betweenKeys is how long typing must pause before the text is simulated.
const betweenKeys = 80 * time.Millisecond

// editor has the text on one side, and on the other what saving it would do.
type editor struct {
	outside
	ref     manifest.Ref
	session source.Session
	// newer is a session on the file as it is now, if that has changed on disk.
	newer  source.Session
	buffer *textbox.Buffer
	world  *world.World
	// before is the object's result when the edit began. It may be nil.
	before *report.Result

	previewing job
	latest     preview
	// lastGood is the latest plan of a text that could be read.
	lastGood source.Plan
	pane     pane
	// paneLeft and paneTop are where the preview was drawn, for the mouse.
	paneLeft, paneTop int

	leaving bool
	path    prompt
	// written is the text as it was last saved, or written to a file.
	written string
}

// preview is the plan of one text in one world.
type preview struct {
	source.Plan
	err   error
	text  string
	world *world.World
}

// handedBack is the text from the user's own editor.
type handedBack struct {
	text []byte
	err  error
}

func openEditor(out outside, s *subject, external bool) step {
	object := s.World.Editable(s.ref)
	if object == nil {
		return do(say(draw.Yellow, "No manifest has this object, so there is no text to edit."))
	}
	session, err := out.source.Edit(out.ctx, s.World.Input, object)
	if err != nil {
		return do(say(draw.Red, "✗ "+err.Error()))
	}
	text := string(session.Text())
	e := &editor{outside: out, ref: s.ref, session: session, buffer: textbox.New(text), before: s.Result, written: text, path: prompt{label: "write to: "}}
	e.buffer.GoTo(e.firstLine())
	if external {
		return step{open: e, command: e.handOver()}
	}
	return step{open: e}
}

// firstLine is that of the field which fails, or else of the spec.
func (e *editor) firstLine() int {
	field := "spec"
	switch result := e.before; {
	case result == nil:
	case len(result.Rejections) > 0:
		field = cmp.Or(result.Rejections[0].Field, field)
	case !result.Fine() && len(result.Findings) > 0:
		field = cmp.Or(result.Findings[0].Edit.Field, result.Findings[0].Field, field)
	}
	objects, _ := manifest.Parse(e.ctx, e.session.Name(), e.session.Text()) // a text that does not parse opens at its top
	for _, object := range objects {
		if len(objects) == 1 || object.GetKind() == e.ref.Kind && object.GetName() == e.ref.Name {
			return object.SourceOf(field).Line
		}
	}
	return 1
}

// noticeNewerFile looks whether the text that the edit began with is still the file's.
func (e *editor) noticeNewerFile() {
	object := e.world.Editable(e.ref)
	if !e.world.Preview || object == nil || e.session.Destination() == "" {
		return
	}
	e.newer = nil
	if session, err := e.source.Edit(e.ctx, e.world.Input, object); err == nil && !bytes.Equal(session.Text(), e.session.Text()) {
		e.newer = session
	}
}

// reopen takes the file as it is now. The text that was typed is one undo away.
func (e *editor) reopen() step {
	e.session, e.newer = e.newer, nil
	e.written = string(e.session.Text())
	e.buffer.Replace(e.written)
	e.latest = preview{}
	e.previewing.stop()
	return do(e.simulate(0), say(draw.Plain, "Reloaded. Ctrl-Z brings your text back."))
}

func (e *editor) modified() bool { return e.buffer.Text() != e.written }

func (e *editor) update(msg tea.Msg) step {
	if answer, ok := take[preview](&e.previewing, msg); ok {
		e.latest, e.pane.fresh = answer, false
		if answer.Report != nil && len(answer.Problems) == 0 || answer.Unchanged {
			e.lastGood = answer.Plan
		}
		return do(e.simulate(breather))
	} else if e.path.takes(msg) {
		return do(e.writeCopy())
	}
	switch msg := msg.(type) {
	case changed:
		e.world = msg.world
		e.noticeNewerFile()
		if e.previewing.running() {
			return step{}
		}
		return do(e.simulate(betweenKeys))
	case saved:
		e.written = e.buffer.Text()
		e.previewing.stop()
		return step{close: true}
	case planRefused:
		e.latest, e.pane = preview{Plan: source.Plan(msg), text: e.buffer.Text(), world: e.world}, pane{}
		e.previewing.stop()
	case handedBack:
		return e.takeBack(msg)
	case tea.MouseWheelMsg:
		if msg.X >= e.paneLeft && msg.Y > e.paneTop {
			e.pane.move(distance(msg, 0, 0))
		} else {
			e.buffer.Move(distance(msg, 0, 0))
		}
	case tea.PasteMsg:
		e.leaving = false
		return e.typeWith(func() { e.buffer.Insert(msg.Content) })
	case tea.KeyPressMsg:
		return e.press(msg)
	}
	return step{}
}

func (e *editor) press(press tea.KeyPressMsg) step {
	leaving := e.leaving
	switch e.leaving = false; {
	case leaving && press.String() == "D", key.Matches(press, keyBack) && !e.modified():
		e.previewing.stop()
		return step{close: true}
	case key.Matches(press, keySave):
		return e.save()
	case key.Matches(press, keyCopy):
		e.askForPath()
	case leaving:
	case key.Matches(press, keyReopen) && e.newer != nil:
		return e.reopen()
	case key.Matches(press, keyBack):
		e.leaving = true
	case key.Matches(press, keyEditHelp):
		return step{open: &help{}}
	case key.Matches(press, keyExternal):
		return do(e.handOver())
	case key.Matches(press, keyPreview):
		e.pane.move(map[string]int{"ctrl+n": 1, "ctrl+p": -1}[press.String()] * max(e.pane.height/2, 1))
	default:
		return e.typeWith(func() { e.buffer.Press(press) })
	}
	return step{}
}

func (e *editor) typeWith(change func()) step {
	before := e.buffer.Text()
	if change(); e.buffer.Text() == before {
		return step{}
	}
	e.previewing.stop()
	return do(e.simulate(betweenKeys))
}

// simulate starts a preview, unless the latest is of this text and this world.
func (e *editor) simulate(pause time.Duration) tea.Cmd {
	session, text, w := e.session, e.buffer.Text(), e.world
	if e.latest.text == text && e.latest.world == w {
		return nil
	}
	return start(e.ctx, &e.previewing, pause, func(ctx context.Context) preview {
		plan, err := session.Preview(ctx, w.Input, []byte(text))
		return preview{plan, err, text, w}
	})
}

func (e *editor) handOver() tea.Cmd {
	command, fetch, err := e.session.Editor(e.ctx, []byte(e.buffer.Text()))
	if err != nil {
		return say(draw.Red, "✗ "+err.Error())
	}
	return tea.ExecProcess(command, func(failure error) tea.Msg {
		text, err := fetch()
		return handedBack{text, errors.Join(failure, err)}
	})
}

// takeBack keeps what was typed even if the editor failed. An emptied file cancels, as it does for kubectl.
func (e *editor) takeBack(back handedBack) (next step) {
	if text := string(back.text); strings.TrimSpace(text) != "" && text != e.buffer.Text() {
		next = e.typeWith(func() { e.buffer.Replace(text) })
	}
	if back.err != nil {
		return do(next.command, say(draw.Red, "✗ The editor that KUBE_EDITOR or EDITOR names failed: "+back.err.Error()))
	}
	return next
}
