package screen

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/world"
)

const allNamespaces = "all namespaces"

// picker offers a list, which typing narrows.
type picker struct {
	title string
	// first stands above the names, if there is one. takesTyped reports whether a name that is not listed may be picked.
	first      string
	takesTyped func(name string) bool
	picked     func(name string) tea.Msg

	names  []string
	asking job
	typed  prompt
	cursor int
}

// pickNamespace takes any name, since many who may read a namespace may not list them.
func pickNamespace(out outside, w *world.World) step {
	p := &picker{
		title: "Namespace", first: allNamespaces, typed: prompt{label: "namespace: "},
		takesTyped: isNamespace,
		picked:     func(name string) tea.Msg { return rescoped{strings.TrimPrefix(name, allNamespaces)} },
	}
	p.typed.open("")
	p.add(append(w.Namespaces(), out.Namespace))
	return step{open: p, command: start(out.ctx, &p.asking, 0, func(ctx context.Context) []string { return out.source.Namespaces(ctx) })}
}

func isNamespace(name string) bool {
	return len(validation.IsDNS1123Label(name)) == 0
}

func pickContext(out outside) step {
	names := out.source.Contexts()
	if len(names) == 0 {
		return do(say(draw.Yellow, "There is no context to switch to: this is not a kubeconfig's cluster."))
	}
	p := &picker{
		title: "Context", typed: prompt{label: "context: "},
		takesTyped: func(string) bool { return false },
		picked:     func(name string) tea.Msg { return switched{name} },
	}
	p.typed.open("")
	p.add(names)
	return step{open: p}
}

func (p *picker) update(msg tea.Msg) step {
	if names, ok := take[[]string](&p.asking, msg); ok {
		p.add(names)
	}
	press, _ := msg.(tea.KeyPressMsg)
	switch choices := p.choices(); {
	case press.Code == tea.KeyEscape:
		p.asking.stop()
		return step{close: true}
	case press.Code == tea.KeyEnter && len(choices) > 0:
		p.asking.stop()
		return step{close: true, then: p.picked(choices[p.cursor])}
	case press.Code == tea.KeyEnter:
	case p.typed.takes(msg):
		p.cursor = 0
	default:
		p.cursor = clamp(p.cursor+distance(msg, leastHeight, 0), 0, len(choices)-1)
	}
	return step{}
}

func (p *picker) add(names []string) {
	chosen := ""
	if choices := p.choices(); p.cursor < len(choices) {
		chosen = choices[p.cursor]
	}
	p.names = append(p.names, names...)
	slices.Sort(p.names)
	p.names = slices.Compact(p.names)
	p.cursor = max(slices.Index(p.choices(), chosen), 0)
}

// choices puts what starts with the typed text before what only holds it.
func (p *picker) choices() []string {
	typed := strings.TrimSpace(p.typed.text)
	choices := matching(append([]string{p.first}, p.names...), typed)
	if !slices.Contains(choices, typed) && p.takesTyped(typed) {
		choices = append(choices, typed)
	}
	return choices
}

func matching(names []string, typed string) []string {
	var starting, holding []string
	for _, name := range names {
		switch {
		case name == "":
		case strings.HasPrefix(name, typed):
			starting = append(starting, name)
		case strings.Contains(name, "/"+typed): // an EKS context is an ARN that ends in the cluster's name
			holding = append(holding, name)
		}
	}
	return append(starting, holding...)
}

func (p *picker) view(width, height int) []draw.Line {
	lines := []draw.Line{draw.Rule(draw.Line{draw.Bold.Of(p.title)}, draw.Line{draw.Faint.Of("↑↓ to pick, or type a name")}, width)}
	for i, name := range p.choices() {
		if i == p.cursor {
			lines = append(lines, draw.Line{draw.Plain.Of("› " + name)}.Fit(width).In(draw.Reverse))
		} else if i > p.cursor-height+1 {
			lines = append(lines, draw.Line{draw.Plain.Of("  " + name)})
		}
	}
	return lines
}

func (p *picker) footer(width int) draw.Line { return p.typed.view(width) }
