package screen

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/natefinch/atomic"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/detail"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/source"
)

// What the confirmation tells the editor beneath it.
type (
	saved       struct{}
	planRefused source.Plan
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
	c := &confirmation{outside: e.outside, session: e.session, input: e.world.Input, text: []byte(e.buffer.Text())}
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
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		e.path.open(e.path.text)
		return say(draw.Red, "✗ "+path+" exists, and was left as it is. Give another name.")
	} else if err := atomic.WriteFile(path, strings.NewReader(text)); err != nil {
		return say(draw.Red, "✗ "+err.Error())
	}
	e.written = text
	return say(draw.Green, "✓ Wrote "+path+".")
}

// confirmation plans a text against what is stored now, shows that, and saves it on a yes.
type confirmation struct {
	outside
	session source.Session
	input   sim.Input
	text    []byte

	planning, saving job
	plan             source.Plan
	conflicted       bool
	pane             pane
}

func (c *confirmation) makePlan() tea.Cmd {
	c.pane = pane{}
	return start(c.ctx, &c.planning, 0, func(ctx context.Context) (answer preview) {
		answer.Plan, answer.err = c.session.Plan(ctx, c.input, c.text)
		return answer
	})
}

type outcome struct{ err error }

func (c *confirmation) update(msg tea.Msg) step {
	if answer, ok := take[preview](&c.planning, msg); ok {
		return c.planned(answer)
	} else if answer, ok := take[outcome](&c.saving, msg); ok {
		return c.finish(answer.err)
	}
	press, _ := msg.(tea.KeyPressMsg)
	switch name := press.String(); {
	case c.saving.running(): // the write may have happened, so its answer is waited for
	case name == "esc" || name == "n" || name == "e":
		c.planning.stop()
		return step{close: true}
	case name == "y" && !c.planning.running():
		save := c.plan.Save
		return do(start(c.ctx, &c.saving, 0, func(ctx context.Context) outcome { return outcome{save(ctx)} }))
	default:
		c.pane.move(distance(msg, c.pane.height, len(c.pane.page.Lines)))
	}
	return step{}
}

func (c *confirmation) planned(answer preview) step {
	switch c.plan, c.pane = answer.Plan, (pane{}); {
	case answer.err != nil:
		return c.finish(answer.err)
	case answer.Unchanged:
		return step{close: true, command: say(draw.Plain, "There is no change to save.")}
	case len(answer.Problems) > 0:
		return step{close: true, command: tea.Batch(send(planRefused(answer.Plan)), say(draw.Red, "✗ Nothing was saved: the edit is refused."))}
	}
	return step{}
}

func (c *confirmation) finish(err error) step {
	if errors.Is(err, source.ErrConflict) {
		c.conflicted = true
		return do(c.makePlan())
	} else if err != nil {
		return step{close: true, command: say(draw.Red, "✗ The save failed, and your text is still here: "+err.Error())}
	}
	return step{close: true, command: tea.Sequence(send(saved{}), say(draw.Green, "✓ Saved "+c.session.Name()+"."))}
}

func (c *confirmation) view(width, height int) []draw.Line {
	lines := c.pane.view(width, height-1, func(page *detail.Page) {
		if c.conflicted {
			page.Say(draw.Plain.Of("Nothing was saved yet: it changed after it was planned. This is the new plan."), draw.Yellow.Of("! "))
			page.Blank()
		}
		if c.planning.running() {
			page.Say(draw.Faint.Of("Planning against what is stored now…"))
		} else {
			writePlan(page, c.outside, c.plan)
		}
	})
	return append([]draw.Line{draw.Rule(draw.Line{draw.Bold.Of("Plan for " + c.session.Name())}, c.pane.position(), width)}, lines...)
}

func (c *confirmation) footer(width int) draw.Line {
	if c.saving.running() {
		return draw.Line{draw.Faint.Of(" Saving…")}
	} else if c.planning.running() {
		return hints(width, keyBack)
	}
	answers := hints(width, bind("y", "yes", ""), bind("n", "edit again", ""))
	question := draw.Line{draw.Bold.Of(" Save this to " + c.session.Destination() + "? ")}
	return append(question.Fit(min(question.Width(), width-answers.Width())), answers...)
}

// writePlan puts the verdicts and the count of nodes first, since a small window shows little more.
func writePlan(page *detail.Page, out outside, plan source.Plan) {
	for _, problem := range plan.Problems {
		page.Say(draw.Plain.Of(problem), draw.Red.Of("✗ "))
	}
	if plan.Report == nil || len(plan.Problems) > 0 {
		return
	}
	for i := range plan.Report.Results {
		page.Verdict(&plan.Report.Results[i])
	}
	for _, change := range plan.Report.Changes {
		if line := detail.Replaces(change); line != nil && len(plan.Report.Changes) > 1 {
			page.Add(append(draw.Line{draw.Plain.Of("  " + change.Name + " ")}, line...)...)
		} else if line != nil {
			page.Add(append(draw.Line{draw.Space(2)}, line...)...)
		}
	}
	for _, warning := range plan.Warnings {
		page.Say(draw.Plain.Of(warning), draw.Yellow.Of("! "))
	}
	var unchecked []report.Unchecked
	for _, result := range plan.Report.Results {
		page.Findings(result.Findings)
		unchecked = append(unchecked, result.Unchecked...)
	}
	page.Blank()
	page.Printed(out.source.Changes(plan.Report, page.Width))
	page.Unchecked(slices.Concat(unchecked, plan.Report.Unchecked))
}
