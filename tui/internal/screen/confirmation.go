package screen

import (
	"context"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/detail"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

// What the confirmation tells the editor beneath it.
type (
	saved       struct{}
	planRefused source.Plan
)

// confirmation plans a text against what is stored now, shows that, and saves it on a yes.
type confirmation struct {
	outside
	session source.Session
	input   sim.Input
	text    []byte
	// name is the object's, which has to be typed for a save that replaces nodes or overwrites another's value.
	name  string
	typed prompt

	planning, saving job
	plan             source.Plan
	conflicted       bool
	pane             pane
}

func (c *confirmation) makePlan() tea.Cmd {
	c.pane, c.typed = pane{}, prompt{}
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
	case c.typed.active() && name == "enter" && strings.TrimSpace(c.typed.text) == c.name:
		return c.save()
	case c.typed.active() && (name == "enter" || name == "ctrl+j"):
		return do(say(draw.Yellow, "Type "+c.name+" and press Enter to save, or press Esc to go back."))
	case name != "esc" && c.typed.takes(msg):
	case name == "esc" || name == "n" || name == "e":
		c.planning.stop()
		return step{close: true}
	case name == "y" && !c.planning.running():
		return c.save()
	default:
		c.pane.move(distance(msg, c.pane.height, len(c.pane.page.Lines)))
	}
	return step{}
}

func (c *confirmation) save() step {
	save := c.plan.Save
	return do(start(c.ctx, &c.saving, 0, func(ctx context.Context) outcome { return outcome{save(ctx)} }))
}

// stakes says what makes a yes too little, or is "".
func (c *confirmation) stakes() string {
	var summary report.Summary
	if c.plan.Report != nil {
		summary = report.Summarize(c.plan.Report.Changes, 1)
	}
	switch {
	case summary.Replaced > 0:
		return "This replaces " + report.Count(summary.Replaced, "node") + "."
	case summary.Uncounted:
		return "This replaces nodes."
	case c.plan.Overwrites:
		return "This overwrites what somebody else wrote."
	default:
		return ""
	}
}

func (c *confirmation) planned(answer preview) step {
	switch c.plan, c.pane = answer.Plan, (pane{}); {
	case answer.err != nil:
		return c.finish(answer.err)
	case answer.Unchanged:
		return step{close: true, command: say(draw.Plain, "There is no change to save.")}
	case len(answer.Problems) > 0:
		return step{close: true, command: tea.Batch(send(planRefused(answer.Plan)), say(draw.Red, "✗ Nothing was saved: the edit is refused."))}
	case c.stakes() != "":
		c.typed.label = "type " + c.name + " to confirm: "
		c.typed.open("")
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
	title := draw.Line{draw.Bold.Of("Plan for " + c.session.Name())}
	var question []draw.Line
	if !c.planning.running() {
		title = append(title, verdictOf(c.plan.Report)...)
	}
	if c.typed.active() {
		question = draw.Paragraph(draw.Line{draw.Space(1)}, draw.Bold.Of(c.question()+c.stakes()), width)
	}
	height -= 1 + len(question)
	lines := c.pane.view(width, height, func(page *detail.Page) {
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
	return slices.Concat([]draw.Line{draw.Rule(title, c.pane.position(), width)}, draw.Block(lines, height), question)
}

func (c *confirmation) question() string {
	return "Save this to " + c.session.Destination() + "? "
}

func (c *confirmation) footer(width int) draw.Line {
	if c.saving.running() {
		return draw.Line{draw.Faint.Of(" Saving…")}
	} else if c.planning.running() {
		return hints(width, keyBack)
	} else if c.typed.active() {
		return c.typed.view(width)
	}
	answers := hints(width, bind("y", "yes", ""), bind("n", "edit again", ""))
	question := draw.Line{draw.Bold.Of(" " + c.question())}
	return append(question.Fit(min(question.Width(), width-answers.Width())), answers...)
}
