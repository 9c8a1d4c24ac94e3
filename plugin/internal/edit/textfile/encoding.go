package textfile

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

var lineEnd = regexp.MustCompile(`\r\n?|\n`)

// Decode returns a file's content as UTF-8, without a byte order mark and with \n for each line end.
// Bytes that are not UTF-8 stay as they are.
func Decode(content []byte) []byte {
	_, _, text := unpack(content)
	return lineEnd.ReplaceAll(text, []byte("\n"))
}

// unpack returns the byte order mark of a content, the encoding that it stands for, and the rest as UTF-8.
func unpack(content []byte) (mark string, charset encoding.Encoding, text []byte) {
	for mark, charset := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": encoding.Nop,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		if rest, marked := bytes.CutPrefix(content, []byte(mark)); marked {
			text, _ := charset.NewDecoder().Bytes(rest) // it replaces what it cannot read, and never fails
			return mark, charset, text
		}
	}
	return "", encoding.Nop, content
}

// encodeLike writes a decoded text in the manner of an earlier content.
func encodeLike(earlier, text []byte) ([]byte, error) {
	mark, charset, old := unpack(earlier)
	encoded, err := charset.NewEncoder().Bytes(withLineEndsOf(string(old), string(text)))
	return slices.Concat([]byte(mark), encoded), err
}

// withLineEndsOf gives each line that stays its old end, and each new line the commonest.
func withLineEndsOf(old, text string) []byte {
	oldLines, oldEnds := lineEnd.Split(old, -1), lineEnd.FindAllString(old, -1)
	usual, counts := "\n", map[string]int{}
	for _, end := range oldEnds {
		if counts[end]++; counts[end] > counts[usual] {
			usual = end
		}
	}
	lines := strings.Split(text, "\n")
	ends := append(oldEnds, usual)
	for _, change := range slices.Backward(lcs.DiffLines(oldLines, lines)) {
		fresh := slices.Repeat([]string{usual}, change.ReplEnd-change.ReplStart)
		copy(fresh, ends[change.Start:change.End])
		ends = slices.Replace(ends, change.Start, change.End, fresh...)
	}
	ends[len(lines)-1] = ""
	var joined []byte
	for i, line := range lines {
		if line == "" && ends[i] == "\n" && bytes.HasSuffix(joined, []byte("\r")) {
			ends[i] = "\r" // or two line ends would read as one
		}
		joined = append(joined, line+ends[i]...)
	}
	return joined
}
