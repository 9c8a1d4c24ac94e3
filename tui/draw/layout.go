package draw

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/samber/lo"
)

const leastRoom = 8

// Wrap breaks a text at spaces, and so never cuts an id in two. Its first line follows first, and the others follow hang.
// A width of 0 is no limit.
func Wrap(first, hang Line, body Span, width int) (lines []Line) {
	if width == 0 {
		return []Line{append(slices.Clip(first), body)}
	}
	room := max(width-max(first.Width(), hang.Width()), leastRoom)
	var words []string
	used := 0
	breakLine := func() {
		lines = append(lines, append(slices.Clip(first), Span{body.style, strings.Join(words, " ")}))
		first = hang
		words = nil
		used = 0
	}
	for word := range strings.SplitSeq(body.text, " ") {
		cells := ansi.StringWidth(word)
		if used > 0 && used+cells > room {
			breakLine()
		}
		words = append(words, word)
		used += cells + 1
	}
	breakLine()
	return lines
}

// Paragraph wraps a text, and lines it up behind its label.
func Paragraph(label Line, body Span, width int) []Line {
	return Wrap(label, Line{Space(label.Width())}, body, width)
}

// Reflow breaks a line that is too long at its spaces, and indents the rest. A word is never cut. A width of 0 is no limit.
func Reflow(line Line, hang, width int) []Line {
	var lines []Line
	hang = min(hang, width/2)
	for width > 0 && line.Width() > width {
		head, rest := breakAtSpace(line, width)
		if rest == nil {
			break
		}
		lines = append(lines, head)
		line = append(Line{Space(hang)}, rest...)
	}
	return append(lines, line)
}

var wordGap = regexp.MustCompile(`[^ ]( +)`)

// breakAtSpace takes the last gap between words that a width has room for, or else the first. rest is nil if there is none.
func breakAtSpace(line Line, width int) (head, rest Line) {
	text := strings.TrimRight(line.Text(), " ")
	gaps := wordGap.FindAllStringSubmatchIndex(text, width)
	if len(gaps) == 0 || ansi.StringWidth(text) <= width {
		return line, nil
	}
	at := sort.Search(len(gaps), func(i int) bool { return ansi.StringWidth(text[:gaps[i][2]]) > width })
	gap := gaps[max(at-1, 0)]
	return line.slice(0, gap[2]), line.slice(gap[3], len(text))
}

// Indent counts the spaces that a line starts with.
func (l Line) Indent() int {
	text := l.Text()
	return len(text) - len(strings.TrimLeft(text, " "))
}

// slice returns some bytes of the line's Text, in their styles.
func (l Line) slice(from, to int) (part Line) {
	for _, span := range l {
		size := len(span.text)
		if text := span.text[min(max(from, 0), size):min(max(to, 0), size)]; text != "" {
			part = append(part, Span{span.style, text})
		}
		from, to = from-size, to-size
	}
	return part
}

// Fold breaks a line wherever the width ends, so that all of it can be read.
func Fold(line Line, width int) (lines []Line) {
	for width = max(width, leastRoom); line != nil; {
		head, rest := line.Split(width)
		if lines, line = append(lines, head), rest; rest != nil {
			line = append(Line{Faint.Of("  ↪ ")}, rest...)
		}
	}
	if lines == nil {
		return []Line{nil}
	}
	return lines
}

// Columns lines up rows of cells. A column with nothing in it takes no room, and a row's last cell does not widen its column.
func Columns(indent int, rows [][]Span) (lines []Line) {
	widths := map[int]int{}
	for _, row := range rows {
		filled := lo.DropRightWhile(row, func(cell Span) bool { return cell.text == "" })
		for i, cell := range lo.DropRight(filled, 1) {
			widths[i] = max(widths[i], cell.Width())
		}
	}
	for _, row := range rows {
		var line Line
		owed := indent
		for i, cell := range row {
			if cell.text != "" {
				line = append(line, Space(owed), cell)
				owed = 0
			}
			if widths[i] > 0 {
				owed += widths[i] - cell.Width() + 2
			}
		}
		lines = append(lines, line)
	}
	return lines
}

// Block cuts or pads lines to a height.
func Block(lines []Line, height int) []Line {
	block := make([]Line, max(height, 0))
	copy(block, lines)
	return block
}

// Beside joins two blocks with a rule between them. The rule and its margins take three cells.
func Beside(left []Line, leftWidth int, right []Line, height int) []Line {
	left, right = Block(left, height), Block(right, height)
	for i := range left {
		left[i] = slices.Concat(left[i].Fit(leftWidth), Line{Faint.Of(" │ ")}, right[i])
	}
	return left
}

// Spread puts two texts at the ends of a line. The left one gives way.
func Spread(left, right Line, width int) Line {
	return append(left.Fit(width-right.Width()), right...)
}

// Rule is a horizontal line with a title at its start, and a remark at its end.
func Rule(title, remark Line, width int) Line {
	line := Line{Faint.Of("─")}
	if len(title) > 0 {
		line = slices.Concat(line, Line{Space(1)}, title, Line{Space(1)})
	}
	if len(remark) > 0 {
		remark = slices.Concat(Line{Space(1)}, remark, Line{Faint.Of(" ─")})
	}
	return Spread(append(line, Faint.Of(strings.Repeat("─", max(width-line.Width()-remark.Width(), 0)))), remark, width)
}

// Bar shows a part of a whole. Any part at all fills a cell, and only the whole fills them all.
func Bar(style Style, part, whole, width int) Line {
	filled := 0
	if part >= whole && whole > 0 {
		filled = width
	} else if part > 0 && whole > 0 {
		filled = max(part*width/whole, 1)
	}
	return Line{style.Of(strings.Repeat("█", filled)), Faint.Of(strings.Repeat("░", width-filled))}
}

// Flow puts items side by side, on as many lines as they need.
func Flow(items []Line, width int) (lines []Line) {
	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && lines[last].Width()+item.Width() <= width {
			lines[last] = append(lines[last], item...)
		} else {
			lines = append(lines, slices.Clip(item))
		}
	}
	return lines
}

// Page is lines of one width. A Width of 0 is no limit.
type Page struct {
	Width int
	Lines []Line
}

// Add appends a line as it is.
func (p *Page) Add(spans ...Span) {
	p.Lines = append(p.Lines, spans)
}

// Blank leaves one empty line, but none at the top.
func (p *Page) Blank() {
	if last := len(p.Lines) - 1; last >= 0 && len(p.Lines[last]) > 0 {
		p.Add()
	}
}

// Section starts a part of the page.
func (p *Page) Section(title string, remark ...Span) {
	p.Blank()
	p.Add(append(Line{Bold.Of(title), Space(2)}, remark...)...)
}
