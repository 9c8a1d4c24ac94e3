// Package textbox edits text. Unlike the text area of Bubbles it keeps tabs, line ends and every other byte
// that is not typed over, so that opening and saving a file changes nothing else in it.
package textbox

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const mostUndos = 500

// Buffer is a text and a cursor.
type Buffer struct {
	state
	lineEnd    string
	undo, redo []state
	// typing means that the last key added to a word, which is undone as one.
	typing bool
	// top and left are the first row and cell in view, and height is how many rows were.
	top, left, height int
}

type state struct {
	lines []string
	// column counts bytes.
	row, column int
}

// New returns a buffer with the cursor at the start.
func New(text string) *Buffer {
	b := &Buffer{lineEnd: "\n"}
	if ends := strings.Count(text, "\r\n"); ends > 0 && ends == strings.Count(text, "\n") {
		b.lineEnd = "\r\n"
	}
	b.lines = strings.Split(text, b.lineEnd)
	return b
}

// Text returns all of it.
func (b *Buffer) Text() string {
	return strings.Join(b.lines, b.lineEnd)
}

// Position returns the cursor's line and character, counted from 1.
func (b *Buffer) Position() (line, character int) {
	return b.row + 1, utf8.RuneCountInString(b.before()) + 1
}

// GoTo puts the cursor at the start of a line, counted from 1.
func (b *Buffer) GoTo(line int) {
	b.row, b.column = min(max(line, 1), len(b.lines))-1, 0
}

// Replace swaps the whole text, in a way that can be undone.
func (b *Buffer) Replace(text string) {
	b.remember()
	fresh := New(text)
	b.lines, b.lineEnd = fresh.lines, fresh.lineEnd
	b.GoTo(b.row + 1)
}

// Insert adds text at the cursor. Terminals paste line ends as carriage returns.
func (b *Buffer) Insert(text string) {
	inWord := utf8.RuneCountInString(text) == 1 && strings.TrimSpace(text) != ""
	if !inWord || !b.typing {
		b.remember()
	}
	b.typing = inWord
	added := strings.Split(b.before()+strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	last := len(added) - 1
	column := len(added[last])
	added[last] += b.after()
	b.lines = slices.Replace(b.lines, b.row, b.row+1, added...)
	b.row, b.column = b.row+last, column
}

func (b *Buffer) before() string { return b.lines[b.row][:b.column] }

func (b *Buffer) after() string { return b.lines[b.row][b.column:] }

// deleteOver removes what a movement passes.
func (b *Buffer) deleteOver(move func()) {
	start := b.state
	move()
	from, to := start, b.state
	if to.row < from.row || to.row == from.row && to.column < from.column {
		from, to = to, from
	}
	if b.state = start; from.row == to.row && from.column == to.column {
		return
	}
	b.remember()
	joined := b.lines[from.row][:from.column] + b.lines[to.row][to.column:]
	b.state = state{slices.Replace(b.lines, from.row, to.row+1, joined), from.row, from.column}
}

func (b *Buffer) remember() {
	b.undo, b.redo, b.typing = append(b.undo[max(len(b.undo)-mostUndos, 0):], b.state), nil, false
	b.lines = slices.Clone(b.lines)
}

func (b *Buffer) travel(from, to *[]state) {
	if last := len(*from) - 1; last >= 0 {
		*to = append(*to, b.state)
		b.state, *from = (*from)[last], (*from)[:last]
	}
}
