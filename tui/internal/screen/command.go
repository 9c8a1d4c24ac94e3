package screen

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/world"
)

// commandLine takes what follows a colon, over the screen that it was typed on.
type commandLine struct {
	outside
	beneath screen
	world   *world.World
	typed   prompt
}

func openCommandLine(out outside, beneath screen) step {
	c := &commandLine{outside: out, beneath: beneath, typed: prompt{label: ":"}}
	c.typed.open("")
	return step{open: c}
}

func (c *commandLine) update(msg tea.Msg) step {
	if news, ok := msg.(changed); ok {
		c.world, c.Namespace = news.world, news.namespace
	}
	if press, _ := msg.(tea.KeyPressMsg); press.Code == tea.KeyTab {
		c.complete()
	}
	if !c.typed.takes(msg) || c.typed.active() {
		return step{}
	}
	next := c.run(strings.Fields(c.typed.text))
	next.close = true
	return next
}

func (c *commandLine) complete() {
	if offers := c.offers(); len(offers) > 0 {
		before := c.typed.text[:strings.LastIndex(c.typed.text, " ")+1]
		c.typed.open(before + offers[0])
	}
}

// offers returns what the last word may become.
func (c *commandLine) offers() []string {
	verb, argument, hasArgument := strings.Cut(strings.TrimLeft(c.typed.text, " "), " ")
	switch argument = strings.TrimSpace(argument); {
	case !hasArgument:
		return matching(commandWords(), strings.ToLower(verb))
	case verb == "ctx":
		return matching(c.source.Contexts(), argument)
	case verb == "ns" && c.world != nil:
		return matching(append(c.world.Namespaces(), "all"), argument)
	default:
		return nil
	}
}

func commandWords() []string {
	kinds := inventory.TabKinds()
	titles := lo.Map(kinds, func(kind inventory.Kind, _ int) string { return strings.ToLower(kind.Tab()) })
	plurals := lo.Map(kinds, func(kind inventory.Kind, _ int) string { return kind.Plural })
	return lo.Uniq(slices.Concat([]string{"ctx", "ns", "rollouts", "quit"}, titles, plurals, []string{"help"}))
}

func (c *commandLine) run(words []string) step {
	if len(words) == 0 {
		return step{}
	}
	verb, argument := strings.ToLower(words[0]), strings.Join(words[1:], " ")
	switch verb {
	case "q", "q!", "quit", "exit":
		return do(tea.Quit)
	case "help", "?":
		return step{open: &help{}}
	case "rollouts", "rollout":
		return openRollouts(c.outside)
	case "ctx", "context", "contexts":
		if argument == "" {
			return pickContext(c.outside)
		}
		return step{then: switched{c.contextMeant(argument)}}
	case "ns", "namespace", "namespaces":
		return c.goToNamespace(argument)
	}
	if kind := tabNamed(verb); kind != "" {
		return step{then: went{kind}}
	}
	if offers := matching(commandWords(), verb); len(offers) > 0 {
		return c.run(append([]string{offers[0]}, words[1:]...))
	}
	return do(say(draw.Yellow, "There is no table or command "+verb+". After the colon, Tab completes one."))
}

// contextMeant completes a name only where that leaves no choice.
func (c *commandLine) contextMeant(typed string) string {
	if offers := matching(c.source.Contexts(), typed); len(offers) == 1 {
		return offers[0]
	}
	return typed
}

func (c *commandLine) goToNamespace(name string) step {
	switch {
	case name == "all":
		return step{then: rescoped{}}
	case isNamespace(name):
		return step{then: rescoped{name}}
	case name == "" && c.world != nil:
		return pickNamespace(c.outside, c.world)
	default:
		return do(say(draw.Yellow, "Give the name of a namespace, or all."))
	}
}

// tabNamed returns the kind of the table that a word names, by its title or as kubectl would, or "".
func tabNamed(word string) string {
	kinds := inventory.TabKinds()
	titled, _ := lo.Find(kinds, func(kind inventory.Kind) bool {
		return strings.EqualFold(kind.Tab(), word) || strings.EqualFold(kind.Tab(), word+"s")
	})
	spelt, _ := inventory.KindNamed(word)
	if !slices.Contains(kinds, spelt) {
		return titled.Kind
	}
	return cmp.Or(titled.Kind, spelt.Kind)
}

func (c *commandLine) view(width, height int) []draw.Line {
	lines := draw.Block(c.beneath.view(width, height), height-1)
	return append(lines, draw.Line{draw.Accent.Of(" tab "), draw.Faint.Of(strings.Join(c.offers(), "  "))})
}

func (c *commandLine) footer(width int) draw.Line { return c.typed.view(width) }
