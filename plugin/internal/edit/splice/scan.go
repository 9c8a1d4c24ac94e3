package splice

import "strings"

const (
	spaces = " \t"
	blanks = spaces + "\n"
)

// readable replaces each byte that is not UTF-8, as reading a manifest does. The columns stay as they are.
func readable(text string) string {
	return strings.Map(func(character rune) rune { return character }, text)
}

func skip(text string, offset int, characters string) int {
	return len(text) - len(strings.TrimLeft(text[offset:], characters))
}

// skipFiller passes over blanks and comments.
func skipFiller(text string, offset int) int {
	for offset = skip(text, offset, blanks); strings.HasPrefix(text[offset:], "#"); {
		offset = skip(text, lineEnd(text, offset), blanks)
	}
	return offset
}

func lineStart(text string, offset int) int {
	return strings.LastIndexByte(text[:offset], '\n') + 1
}

func lineEnd(text string, offset int) int {
	line, _, _ := strings.Cut(text[offset:], "\n")
	return offset + len(line)
}

func column(text string, offset int) int {
	return offset - lineStart(text, offset)
}

// margin returns the spaces with which the line of an offset begins.
func margin(text string, offset int) string {
	start := lineStart(text, offset)
	return text[start:skip(text, start, spaces)]
}

func beginsLine(text string, offset int) bool {
	return len(margin(text, offset)) == column(text, offset)
}

// isComment reports whether the line of an offset holds a comment and nothing else.
func isComment(text string, offset int) bool {
	return strings.HasPrefix(text[skip(text, lineStart(text, offset), spaces):], "#")
}

// endsLine reports whether at most a comment follows on the line.
func endsLine(text string, offset int) bool {
	return skipFiller(text, offset) >= lineEnd(text, offset)
}

// indented puts a margin before each line but the first.
func indented(text, margin string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines[1:] {
		if line != "" {
			lines[i+1] = margin + line
		}
	}
	return strings.Join(lines, "\n")
}
