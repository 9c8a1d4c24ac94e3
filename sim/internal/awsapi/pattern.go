package awsapi

import (
	"regexp"
	"strings"
)

// Pattern is a value of an EC2 filter: * is any run of characters, ? is one, and \ makes either plain.
type Pattern struct {
	literal string
	exact   *regexp.Regexp
	// loose reads ? as one character or none, which EC2's guide also says. It is nil without a ?.
	loose *regexp.Regexp
}

// NewPattern reads a filter value.
func NewPattern(value string) Pattern {
	if !strings.ContainsAny(value, `*?\`) {
		return Pattern{literal: value}
	}
	pattern := Pattern{exact: compile(value, ".")}
	if strings.Contains(value, "?") {
		pattern.loose = compile(value, ".?")
	}
	return pattern
}

func compile(value, questionMark string) *regexp.Regexp {
	var expression strings.Builder
	runes := []rune(value)
	for i := 0; i < len(runes); i++ {
		switch r := runes[i]; {
		case r == '\\' && i+1 < len(runes) && strings.ContainsRune(`*?\`, runes[i+1]):
			i++
			expression.WriteString(regexp.QuoteMeta(string(runes[i])))
		case r == '*':
			expression.WriteString(".*")
		case r == '?':
			expression.WriteString(questionMark)
		default:
			expression.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return regexp.MustCompile(`^(?s:` + expression.String() + `)$`)
}

// Matches reports whether the pattern covers the whole text. Letter case counts.
func (p Pattern) Matches(text string) bool {
	if p.exact == nil {
		return text == p.literal
	}
	return p.exact.MatchString(text)
}

func (p Pattern) matchesLoosely(text string) bool {
	if p.loose == nil {
		return p.Matches(text)
	}
	return p.loose.MatchString(text)
}

// IsLiteral reports whether the pattern can match one text only.
func (p Pattern) IsLiteral() bool {
	return p.exact == nil
}
