package capturing

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// callsInLine is how often a log, which keeps every line, hears of progress.
const callsInLine = 50

// Progress shows that a capture is moving: in one line on a terminal, and sparingly elsewhere.
type Progress struct {
	out      io.Writer
	terminal bool
}

// NewProgress returns one that has shown nothing.
func NewProgress(out io.Writer) *Progress {
	file, ok := out.(*os.File)
	return &Progress{out: out, terminal: ok && term.IsTerminal(int(file.Fd()))}
}

// Say shows what is being done.
func (p *Progress) Say(doing string) {
	if p.terminal {
		fmt.Fprint(p.out, "\r\x1b[K", doing)
	} else {
		fmt.Fprintln(p.out, doing)
	}
}

// Call hears of a call to AWS that has ended.
func (p *Progress) Call(done, started int, action string) {
	switch {
	case p.terminal:
		p.Say(fmt.Sprintf("Reading AWS: %d of %d calls, %s", done, started, action))
	case done == 1:
		p.Say("Reading AWS…")
	case done%callsInLine == 0:
		p.Say(fmt.Sprintf("Reading AWS: %d calls", done))
	}
}

// Clear takes the line off a terminal.
func (p *Progress) Clear() {
	if p.terminal {
		p.Say("")
	}
}
