package screen

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/detail"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

func (e *editor) view(width, height int) []draw.Line {
	if width >= sideBySide {
		left := width * 9 / 20
		e.paneLeft, e.paneTop = left, 0
		return draw.Beside(e.text(left, height), left, e.preview(width-left-3, height), height)
	}
	rows := height * 11 / 20
	e.paneLeft, e.paneTop = 0, rows
	return append(draw.Block(e.text(width, rows), rows), e.preview(width, height-rows)...)
}

func (e *editor) text(width, height int) []draw.Line {
	title := draw.Line{draw.Bold.Of(e.session.Name())}
	if e.modified() {
		title = append(title, draw.Yellow.Of("  modified"))
	}
	line, character := e.buffer.Position()
	return append([]draw.Line{draw.Rule(title, draw.Line{draw.Faint.Fmt("%d:%d", line, character)}, width)}, e.buffer.View(width, height-1, e.marks())...)
}

func (e *editor) preview(width, height int) []draw.Line {
	title := draw.Line{draw.Bold.Of("Preview")}
	if e.session.Destination() == "" {
		title = draw.Line{draw.Bold.Of("What if")}
	}
	title = append(title, e.verdict()...)
	if e.latest.world == nil || e.latest.text != e.buffer.Text() {
		title = append(title, draw.Faint.Of("  simulating…"))
	} else if awaited := e.latest.world.Awaited; awaited != "" {
		title = append(title, draw.Yellow.Of("  waiting for "+awaited))
	}
	lines := e.pane.view(width, height-1, e.write)
	return append([]draw.Line{draw.Rule(title, e.pane.position(), width)}, lines...)
}

func (e *editor) verdict() draw.Line {
	switch {
	case e.latest.err != nil || len(e.latest.Problems) > 0:
		return draw.Line{draw.Red.Of("  ✗ cannot be saved")}
	case e.latest.Unchanged:
		return verdictOf(e.planOfFile())
	default:
		return verdictOf(e.latest.Report)
	}
}

func (e *editor) write(page *detail.Page) {
	switch {
	case e.latest.err != nil:
		page.Say(draw.Plain.Of(e.latest.err.Error()), draw.Red.Of("✗ "))
	case e.latest.Unchanged && e.planOfFile() != nil:
		page.Say(draw.Faint.Of("No change yet. Applied as it is, this text would do the following."))
		writePlan(page, e.outside, source.Plan{Report: e.planOfFile()})
	case e.latest.Unchanged:
		page.Say(draw.Faint.Of("No change yet. What an edit would do shows here as you type."))
		if e.before != nil {
			page.Blank()
			page.Verdict(e.before)
			page.Findings(worthShowing(e.before.Findings, nil))
		}
	default:
		writePlan(page, e.outside, e.latest.Plan)
		if len(e.latest.Problems) > 0 && e.lastGood.Report != nil {
			e.writeLastGood(page)
		}
	}
}

// writeLastGood keeps an earlier preview in view, dimmed, while the text is half typed.
func (e *editor) writeLastGood(page *detail.Page) {
	page.Blank()
	from := len(page.Lines)
	page.Append([]draw.Line{append(draw.Line{draw.Plain.Of("Before that:")}, verdictOf(e.lastGood.Report)...)})
	writePlan(page, e.outside, e.lastGood)
	for i, line := range page.Lines[from:] {
		page.Lines[from+i] = line.In(draw.Faint)
	}
}

// planOfFile is what the manifests of the edited text do as they stand. It is nil for a stored object.
func (e *editor) planOfFile() *report.Report {
	whole := e.latest.world.Plan
	if whole == nil {
		return nil
	}
	isOwn := func(kind, name string, place report.Place) bool {
		return place.File == e.session.Name() || kind == e.ref.Kind && name == e.ref.Name
	}
	own := &report.Report{Unchecked: whole.Unchecked}
	own.Results = lo.Filter(whole.Results, func(result report.Result, _ int) bool { return isOwn(result.Kind, result.Name, result.Source) })
	own.Changes = lo.Filter(whole.Changes, func(change report.Change, _ int) bool {
		return slices.ContainsFunc(own.Results, func(result report.Result) bool { return result.Ref() == change.Ref() }) ||
			slices.ContainsFunc(change.Fields, func(field report.Field) bool { return isOwn(change.Kind, change.Name, field.Source) })
	})
	return own
}

// marks flags the lines that replace nodes or have findings, of which the worst shows.
func (e *editor) marks() map[int]draw.Span {
	marks := map[int]draw.Span{}
	if strings.Count(e.latest.text, "\n") != strings.Count(e.buffer.Text(), "\n") {
		return nil // the lines have moved since
	}
	if plan := e.latest.Report; plan != nil {
		for _, change := range plan.Changes {
			for _, field := range change.Fields {
				marks[e.lineOf(field.Source)] = draw.Yellow.Of("~")
			}
		}
		for _, result := range plan.Results {
			for _, finding := range slices.Backward(result.Findings) {
				if finding.Severity != report.Note {
					look := draw.LookOf(report.Ready, finding.Severity)
					marks[e.lineOf(finding.Source)] = look.Style.Of(look.Mark)
				}
			}
		}
	}
	for _, problem := range e.latest.Problems {
		marks[e.lineOf(problem.Place)] = draw.Red.Of("✗")
	}
	return marks
}

// lineOf returns 0 for a place that is not in the edited text.
func (e *editor) lineOf(place report.Place) int {
	if place.File != e.session.Name() {
		return 0
	}
	return place.Line
}

func (e *editor) footer(width int) draw.Line {
	switch {
	case e.path.active():
		return e.path.view(width)
	case e.leaving:
		question := draw.Line{draw.Yellow.Of(" Your changes are not saved. ")}
		return append(question, hints(width-question.Width(), bind("D", "discard", ""), keyCopy, worded(keyBack, "keep editing"))...)
	}
	if e.newer != nil {
		question := draw.Line{draw.Yellow.Of(" The file has changed on disk. ")}
		return append(question, hints(width-question.Width(), keyReopen, keyCopy, keyBack)...)
	}
	undo := worded(keyUndo, "undo")
	if e.ReadOnly || e.session.Destination() == "" {
		return hints(width, keyCopy, keyBack, keyPreview, keyExternal, undo, keyEditHelp)
	}
	return hints(width, keySave, keyBack, keyPreview, keyExternal, undo, keyCopy, keyEditHelp)
}
