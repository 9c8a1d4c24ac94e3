package draw

import (
	"strings"
	"testing"

	"github.com/samber/lo"
	"github.com/stretchr/testify/assert"
)

func texts(lines []Line) []string {
	return lo.Map(lines, func(line Line, _ int) string { return line.Text() })
}

func TestParagraph(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		text  string
		width int
		want  []string
	}{
		"no limit":         {"one two three four", 0, []string{"> one two three four"}},
		"an exact fit":     {"one two three", 15, []string{"> one two three"}},
		"one cell short":   {"one two three", 14, []string{"> one two", "  three"}},
		"a long id":        {"in subnet-0123456789abcdef0 now", 14, []string{"> in", "  subnet-0123456789abcdef0", "  now"}},
		"wide characters":  {"日本語 日本語", 12, []string{"> 日本語", "  日本語"}},
		"escape sequences": {"\x1b[2J", 0, []string{`> \x1b[2J`}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, test.want, texts(Paragraph(Line{Plain.Of("> ")}, Plain.Of(test.text), test.width)))
		})
	}
}

func TestColumnsAreWidenedByNeitherEmptyNorLastCells(t *testing.T) {
	t.Parallel()
	rows := [][]Span{
		{Plain.Of("a"), {}, Plain.Of("x")},
		{Plain.Of("bcd"), {}, Plain.Of("y")},
		{Plain.Of("a long remark")},
	}
	assert.Equal(t, []string{" a    x", " bcd  y", " a long remark"}, texts(Columns(1, rows)))
}

func TestReflowCutsNoWord(t *testing.T) {
	t.Parallel()
	line := Line{Space(2), Red.Of("error "), Plain.Of("in  subnet-0123456789abcdef0 and 日本語 more")}
	assert.Equal(t, []string{line.Text()}, texts(Reflow(line, 4, 0)))
	assert.Equal(t, []string{"  error in", "    subnet-0123456789abcdef0", "    and 日本語", "    more"}, texts(Reflow(line, 4, 14)))
	for width := 1; width < 60; width++ {
		assert.Equal(t, strings.Fields(line.Text()), strings.Fields(strings.Join(texts(Reflow(line, 4, width)), " ")), width)
	}
}
