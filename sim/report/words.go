package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Count spells a number with its noun: "1 node", "2 nodes".
func Count(n int, noun string) string {
	return fmt.Sprintf("%d %s", n, Agree(n, noun, noun+"s"))
}

// Agree picks the word that goes with a number.
func Agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// Printable spells out the characters that a terminal would obey or hide, as in \x1b.
// Names, tags and messages come from files and from AWS, so all text for people goes through it.
func Printable(text string) string {
	if !strings.ContainsFunc(text, unprintable) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if unprintable(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func unprintable(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp)
}

// Moment spells a time that is some way off.
func Moment(when time.Time) string {
	return when.UTC().Format("Mon 2006-01-02 at 15:04") + " UTC"
}
