package screen

import (
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

const wheelLines = 3

// bind takes the keys' label, what they do, and their names with spaces between.
func bind(label, does, keys string) key.Binding {
	return key.NewBinding(key.WithKeys(strings.Fields(keys)...), key.WithHelp(label, does))
}

var (
	keyMove     = bind("↑↓ j k", "move", "up down k j")
	keyPage     = bind("pgup pgdn", "a page at a time", "pgup pgdown ctrl+b ctrl+f ctrl+u ctrl+d space")
	keyEnds     = bind("g G", "top, bottom", "home end g G")
	keyTabs     = bind("←→", "tabs; also h l, tab, 1-9", "left right h l tab shift+tab 1 2 3 4 5 6 7 8 9")
	keyOpen     = bind("enter", "open", "enter")
	keyBack     = bind("esc", "back", "esc")
	keyHelp     = bind("?", "help", "? f1")
	keyQuit     = bind("q", "quit", "q")
	keyEdit     = bind("e", "edit", "e")
	keyEditor   = bind("E", "edit in your editor", "E")
	keyYAML     = bind("y", "YAML", "y")
	keyDescribe = bind("d", "describe", "d")
	keyClip     = bind("c", "copy the name", "c")
	keyCommand  = bind(":", "go to", ":")
	keyRollouts = bind("R", "rollouts", "R")
	keyLeave    = bind("esc q", "back", "esc q")

	keyFilter     = bind("/", "filter", "/")
	keySort       = bind("s", "sort", "s")
	keyReverse    = bind("S", "reverse the order", "S")
	keyNamespace  = bind("n", "namespace", "n")
	keyEverywhere = bind("0", "all namespaces", "0")
	keyProblems   = bind("p", "problems", "p")
	keyFlip       = bind("m", "manifests or stored", "m")
	keyWide       = bind("w", "wide table, no detail", "w")
	keyScroll     = bind("J K", "scroll the detail", "J K")
	keyReload     = bind("r", "read everything again", "r")

	keySearch = bind("/", "search", "/")
	keyMatch  = bind("n N", "next, previous match", "n N")

	keySave     = bind("^s", "save", "ctrl+s")
	keyCopy     = bind("^o", "write to a file", "ctrl+o")
	keyExternal = bind("^g", "your editor", "ctrl+g")
	keyPreview  = bind("^n ^p", "scroll preview", "ctrl+n ctrl+p")
	keyUndo     = bind("^z ^y", "undo, redo", "ctrl+z ctrl+y")
	keyReopen   = bind("^r", "reload", "ctrl+r")
	keyEditHelp = bind("f1", "help", "f1")
)

// worded returns a binding with other words, for a footer.
func worded(binding key.Binding, does string) key.Binding {
	binding.SetHelp(binding.Help().Key, does)
	return binding
}

// hints shows as many bindings as fit, and always the last.
func hints(width int, bindings ...key.Binding) (line draw.Line) {
	hint := func(binding key.Binding) draw.Line {
		return draw.Line{draw.Accent.Of(" " + binding.Help().Key), draw.Faint.Of(" " + binding.Help().Desc + " ")}
	}
	last := hint(bindings[len(bindings)-1])
	for _, binding := range bindings[:len(bindings)-1] {
		if next := hint(binding); line.Width()+next.Width()+last.Width() <= width {
			line = append(line, next...)
		}
	}
	return append(line, last...)
}

// distance says how many lines a key or the wheel moves.
func distance(msg tea.Msg, page, all int) int {
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		return map[tea.MouseButton]int{tea.MouseWheelUp: -wheelLines, tea.MouseWheelDown: wheelLines}[msg.Button]
	case tea.KeyPressMsg:
		switch msg.String() {
		case "up", "k":
			return -1
		case "down", "j":
			return 1
		case "pgup", "ctrl+b":
			return -page
		case "pgdown", "ctrl+f", "space":
			return page
		case "ctrl+u":
			return -page / 2
		case "ctrl+d":
			return page / 2
		case "home", "g":
			return -all
		case "end", "G":
			return all
		}
	}
	return 0
}

// tabAfter returns the tab that one of keyTabs leads to.
func tabAfter(press tea.KeyPressMsg, tab, tabs int) int {
	switch name := press.String(); name {
	case "left", "h", "shift+tab":
		return (tab + tabs - 1) % tabs
	case "right", "l", "tab":
		return (tab + 1) % tabs
	default:
		return min(int(name[0]-'1'), tabs-1)
	}
}

// tabOf marks the open tab with brackets too, for a terminal that shows no styles.
func tabOf(label draw.Line, open bool) draw.Line {
	if open {
		return draw.Line{draw.Chosen.Of("[" + label.Text() + "]")}
	}
	return append(append(draw.Line{draw.Space(1)}, label...), draw.Space(1))
}

func clamp(n, low, high int) int {
	return max(min(n, high), low)
}
