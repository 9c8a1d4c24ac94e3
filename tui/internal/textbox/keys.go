package textbox

import (
	"regexp"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
)

var (
	lastWord  = regexp.MustCompile(`[\pL\pN]*[^\pL\pN]*$`)
	firstWord = regexp.MustCompile(`^[^\pL\pN]*[\pL\pN]*`)
	margin    = regexp.MustCompile(`^ *(- +)?`)
)

// Press takes a key. One that it does not know does nothing.
func (b *Buffer) Press(key tea.KeyPressMsg) {
	if key.Text != "" {
		b.Insert(key.Text)
		return
	}
	b.typing = false
	b.move(key.String())
	b.change(key.String())
}

func (b *Buffer) move(key string) {
	switch key {
	case "left":
		b.back()
	case "right":
		b.forward()
	case "up":
		b.Move(-1)
	case "down":
		b.Move(1)
	case "pgup":
		b.Move(-b.height)
	case "pgdown":
		b.Move(b.height)
	case "home", "ctrl+a":
		b.column = 0
	case "end", "ctrl+e":
		b.toEnd()
	case "ctrl+home":
		b.GoTo(1)
	case "ctrl+end":
		b.GoTo(len(b.lines))
		b.toEnd()
	case "ctrl+left", "alt+left", "alt+b":
		b.wordBack()
	case "ctrl+right", "alt+right", "alt+f":
		b.column += len(firstWord.FindString(b.after()))
	}
}

func (b *Buffer) change(key string) {
	switch key {
	case "enter":
		b.Insert("\n" + b.indentation())
	case "ctrl+j":
		b.Insert("\n")
	case "tab":
		b.Insert("  ")
	case "backspace", "ctrl+h":
		b.deleteOver(b.back)
	case "delete", "ctrl+d":
		b.deleteOver(b.forward)
	case "ctrl+w", "alt+backspace":
		b.deleteOver(b.wordBack)
	case "ctrl+u":
		b.deleteOver(func() { b.column = 0 })
	case "ctrl+k":
		if b.after() == "" {
			b.deleteOver(b.forward)
		} else {
			b.deleteOver(b.toEnd)
		}
	case "ctrl+z":
		b.travel(&b.undo, &b.redo)
	case "ctrl+y":
		b.travel(&b.redo, &b.undo)
	}
}

// indentation lines a new line up with the key before it, or one step below a key that has no value yet.
func (b *Buffer) indentation() string {
	cells := len(margin.FindString(b.before()))
	if strings.HasSuffix(b.before(), ":") {
		cells += 2
	}
	return strings.Repeat(" ", cells)
}

// Move takes the cursor some rows down, or up.
func (b *Buffer) Move(rows int) {
	_, character := b.Position()
	b.GoTo(b.row + 1 + rows)
	for b.typing = false; character > 1 && b.after() != ""; character-- {
		b.forward()
	}
}

func (b *Buffer) back() {
	if _, size := utf8.DecodeLastRuneInString(b.before()); size > 0 {
		b.column -= size
	} else if b.row > 0 {
		b.row--
		b.toEnd()
	}
}

func (b *Buffer) forward() {
	if _, size := utf8.DecodeRuneInString(b.after()); size > 0 {
		b.column += size
	} else if b.row < len(b.lines)-1 {
		b.row, b.column = b.row+1, 0
	}
}

func (b *Buffer) wordBack() { b.column -= len(lastWord.FindString(b.before())) }

func (b *Buffer) toEnd() { b.column = len(b.lines[b.row]) }
