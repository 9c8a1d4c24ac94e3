package screen

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/sebdah/goldie/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/world"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

// stub gives fixed facts, and an edit that replaces two nodes unless it has a ~. A ! overwrites, and a [ does not parse.
type stub struct {
	source.Session
	facts source.Facts
}

func (s stub) Watch(_ context.Context, _ string, send func(source.Facts)) { send(s.facts) }
func (stub) Namespaces(context.Context) []string                          { return []string{"shop"} }
func (stub) WantPods()                                                    {}
func (stub) Contexts() []string                                           { return []string{"arn:aws:eks:eu-west-1:1:cluster/prod", "test"} }

func (s stub) InContext(_ context.Context, name string) (source.Source, source.Options, error) {
	if !slices.Contains(s.Contexts(), name) {
		return nil, source.Options{}, os.ErrNotExist
	}
	return stub{}, source.Options{Origin: "context " + name}, nil
}

func (stub) Changes(*report.Report, int) []draw.Line {
	return []draw.Line{{draw.Plain.Of("~ the changes")}}
}
func (stub) Name() string        { return "ec2nodeclass/web" }
func (stub) Text() []byte        { return []byte("spec:\n  role: nodes\n") }
func (stub) Destination() string { return "test" }

func (s stub) Edit(context.Context, sim.Input, *manifest.Object) (source.Session, error) {
	return s, nil
}

func (s stub) Plan(ctx context.Context, input sim.Input, text []byte) (source.Plan, error) {
	return s.Preview(ctx, input, text)
}

func (s stub) Preview(_ context.Context, _ sim.Input, text []byte) (source.Plan, error) {
	if bytes.Contains(text, []byte("[")) {
		return source.Plan{Problems: []*report.Fault{{Place: report.Place{File: s.Name(), Line: 1}, Err: errors.New("a bracket is open")}}}, nil
	}
	replaced := []report.Replacement{{Name: "a"}, {Name: "b"}}
	if bytes.Contains(text, []byte("~")) {
		replaced = nil
	}
	return source.Plan{Unchanged: string(text) == string(s.Text()), Overwrites: bytes.Contains(text, []byte("!")), Save: func(context.Context) error { return os.ErrPermission }, Report: &report.Report{
		Results: []report.Result{{Kind: "EC2NodeClass", Name: "web", Verdict: report.Ready}},
		Changes: []report.Change{{Nodes: 3, Replaced: replaced}},
	}}, nil
}

// storedFacts hold back the engines, so that the golden files do not depend on their wording.
func storedFacts(t testing.TB) source.Facts {
	state, err := manifest.Load(t.Context(), manifest.Options{Paths: []string{"testdata/state.yaml"}})
	require.NoError(t, err)
	return source.Facts{Awaited: "AWS", Input: sim.Input{State: state, Account: account.New(), Now: time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)}}
}

type driver struct {
	t        testing.TB
	app      *App
	messages chan tea.Msg
}

func drive(t testing.TB, facts source.Facts, options source.Options) *driver {
	options.Origin = "context test"
	d := &driver{t, New(t.Context(), stub{facts: facts}, options), make(chan tea.Msg, 100)}
	d.app.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	d.run(d.app.Init())
	d.press("", "NodeClasses")
	return d
}

func (d *driver) run(command tea.Cmd) {
	if command != nil {
		go func() { d.messages <- command() }()
	}
}

// press sends keys, and handles messages until the screen matches.
func (d *driver) press(keys, pattern string) string {
	named := map[rune]tea.KeyPressMsg{
		'\n': {Code: tea.KeyEnter}, '⎋': {Code: tea.KeyEscape}, '\t': {Code: tea.KeyTab},
		'✓': {Code: 's', Mod: tea.ModCtrl}, '⎘': {Code: 'o', Mod: tea.ModCtrl}, '⌫': {Code: 'u', Mod: tea.ModCtrl},
	}
	for _, r := range keys {
		press, ok := named[r]
		if !ok {
			press = tea.KeyPressMsg{Code: r, Text: string(r)}
		}
		d.run(d.app.update(press))
	}
	for !regexp.MustCompile(pattern).MatchString(d.screen()) {
		select {
		case msg := <-d.messages:
			if batch, ok := msg.(tea.BatchMsg); ok {
				for _, command := range batch {
					d.run(command)
				}
			} else {
				d.run(d.app.update(msg))
			}
		case <-time.After(20 * time.Second):
			require.FailNow(d.t, "the screen never matched "+pattern, d.screen())
		}
	}
	return d.screen()
}

var padding = regexp.MustCompile(`(?m) +$`)

func (d *driver) screen() string {
	return padding.ReplaceAllString(ansi.Strip(d.app.View().Content), "") + "\n"
}

func TestScreens(t *testing.T) {
	for name, c := range map[string]struct{ keys, pattern string }{
		"browser": {}, "problems": {keys: "p"}, "no-match": {keys: "/zzz"}, "sorted": {keys: "Sw"}, "empty": {keys: ":awsmachines\n"},
		"network": {keys: "3\n"}, "grid": {keys: "h\n"}, "related": {keys: "j\n2"}, "nodes": {keys: "j\n3"}, "followed": {keys: "j\n3\n"},
		"events": {keys: "\n4"}, "yaml": {keys: "y/reason\nn"}, "help": {keys: "?"}, "namespaces": {"n", "shop"},
		"editor": {"je#", "replaces 2 of 3"}, "leaving": {"je#⎋", "replaces 2 of 3"}, "confirmation": {"je#✓", "Save this"},
		"harmless": {"je~✓", "Save this"}, "command": {keys: ":no"}, "contexts": {keys: ":ctx\n"},
	} {
		t.Run(name, func(t *testing.T) {
			d := drive(t, storedFacts(t), source.Options{})
			small := d.press(c.keys, c.pattern)
			for _, size := range []tea.WindowSizeMsg{{}, {Width: 40, Height: 10}, {Width: 120, Height: 11}, {Width: 200, Height: 50}, {Width: 120, Height: 40}} {
				d.app.Update(size)
				assert.NotContains(t, d.app.View().Content, "\x1b]")
			}
			goldie.New(t).Assert(t, name, []byte(small+d.screen()))
		})
	}
}

func TestWhatWasNotReadIsNotCalledEmpty(t *testing.T) {
	for name, cause := range map[string]source.Cause{"loading": source.Loading, "forbidden": source.Forbidden, "no-crd": source.NotInstalled, "unreachable": source.Unreachable} {
		facts := source.Facts{Gaps: map[schema.GroupKind]source.Gap{inventory.Kinds()[0].GroupKind: {Cause: cause, Message: "the server's words"}}}
		goldie.New(t).Assert(t, name, []byte(drive(t, facts, source.Options{}).screen()))
	}
}

func TestSelectionStaysOnItsObject(t *testing.T) {
	facts := storedFacts(t)
	d := drive(t, facts, source.Options{})
	d.press("j", "› ! web")
	first := &manifest.Object{Unstructured: *facts.Input.State[0].DeepCopy()}
	first.SetName("aaa")
	facts.Input.State = append(facts.Input.State, first)
	d.app.update(changed{world: world.Stored(facts, nil)})
	assert.Regexp(t, "(?s)aaa.*› ! web", d.screen())
}

func TestTextSurvivesStrayKeysAndAFailedSave(t *testing.T) {
	d := drive(t, storedFacts(t), source.Options{})
	d.press("e#⎋⎋⎋q✓", "Save this")
	d.press("batch\n", "The save failed")
	assert.Equal(t, "#spec:\n  role: nodes\n", string(d.app.Unsaved()))
	d.press("⎋D", "NodeClasses")
	assert.Nil(t, d.app.Unsaved())
}

func TestReadOnlyDoesNotSave(t *testing.T) {
	d := drive(t, storedFacts(t), source.Options{ReadOnly: true})
	assert.NotContains(t, d.press("e#✓", "Saving is off"), "Plan for")
}

func TestACopyReplacesNoFile(t *testing.T) {
	d := drive(t, storedFacts(t), source.Options{})
	t.Chdir(t.TempDir())
	d.press("e#⎘\n", "Wrote web-edited.yaml")
	d.press("#⎘\n", "web-edited.yaml exists")
	assert.NotContains(t, d.press("⌫web-edited.yaml/below\n", "✗ .*below"), "exists")

	text, err := os.ReadFile("web-edited.yaml")
	require.NoError(t, err)
	assert.Equal(t, "#spec:\n  role: nodes\n", string(text))
}

func BenchmarkMoveThrough5000Rows(b *testing.B) {
	facts := storedFacts(b)
	for i := range 5000 {
		class := &manifest.Object{Unstructured: *facts.Input.State[0].DeepCopy()}
		class.SetName(fmt.Sprintf("class-%d", i))
		facts.Input.State = append(facts.Input.State, class)
	}
	d := drive(b, facts, source.Options{})
	for keys := []rune(strings.Repeat("j", 5000) + "g"); b.Loop(); keys = append(keys[1:], keys[0]) {
		d.app.update(tea.KeyPressMsg{Code: keys[0], Text: string(keys[0])})
		d.app.View()
	}
}

func TestWhatIsAtStakeDecidesHowToConfirm(t *testing.T) {
	for typed, stakes := range map[string]string{"#": "This replaces 2 nodes", "~!": "This overwrites"} {
		d := drive(t, storedFacts(t), source.Options{})
		d.press("je"+typed+"✓", stakes)
		assert.NotContains(t, d.press("y\n", "Type web and press Enter"), "Saving")
		d.press("⌫web\n", "The save failed")
	}
	d := drive(t, storedFacts(t), source.Options{})
	d.press("je~✓", "y yes")
	d.press("y", "The save failed")
}

func TestHalfTypedTextKeepsTheLastPreview(t *testing.T) {
	d := drive(t, storedFacts(t), source.Options{})
	d.press("je#", "replaces 2 of 3")
	goldie.New(t).Assert(t, "half-typed", []byte(d.press("[", "(?s)a bracket is open.*replaces 2 of 3")))
}

func TestTheCommandLine(t *testing.T) {
	d := drive(t, storedFacts(t), source.Options{})
	d.press(":nodeclaims\n", `\[Nodes 1`)
	d.press("\n:amcp\n:eks\n", `\[EKS 1`)
	d.press(":bind\t\n", `\[Bindings 2`)
	assert.NotContains(t, d.press(":deploy\n", "no table or command deploy"), "Preview")
	d.press(":ns shop\n", "ns shop")
	d.press("0", "ns all")
	d.press(":ctx nowhere\n", "does not exist")
	assert.NotContains(t, d.press(":ctx prod\n", "(?s)cluster/prod.*The state has no"), "east")
}

func TestFilters(t *testing.T) {
	facts := storedFacts(t)
	facts.Input.State[0].SetLabels(map[string]string{"team": "shop"})
	for filter, names := range map[string][]string{
		"WEB": {"web"}, "!web": {"batch"}, "^b.*h$": {"batch"}, "web|batch": {"batch", "web"}, "web[": nil, "!": {"batch", "web"},
		"-l team=shop": {"web"}, "-l !team": {"batch"}, "batch -l team": nil, "-l =": {"batch", "web"},
	} {
		d := drive(t, facts, source.Options{})
		d.press("/"+filter+"\n", "")
		var shown []string
		for _, row := range d.app.top().(*browser).list().rows {
			shown = append(shown, row.Ref.Name)
		}
		assert.Equal(t, names, shown, filter)
	}
}

func TestQLeavesASubPageAndCCopies(t *testing.T) {
	d := drive(t, storedFacts(t), source.Options{})
	d.press("d", "Overview")
	d.press("q", "NodeClasses")
	d.press("c", "Sent batch to the clipboard")
}
