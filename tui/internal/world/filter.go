package world

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

// Filter narrows a table. Its zero value keeps every row.
type Filter struct {
	Namespace string
	Problems  bool

	terms  []term
	labels labels.Selector
}

// term must match a row's name or its text, unless it is negated.
type term struct {
	pattern *regexp.Regexp
	negated bool
}

// Typed returns the filter with what was typed: regular expressions, each perhaps after a !, and then -l with a selector.
// A word that is no expression stands for itself. The error is about the selector, which is then left out.
func (f Filter) Typed(text string) (Filter, error) {
	words := strings.Fields(text)
	at := slices.Index(words, "-l")
	var err error
	if at >= 0 {
		f.labels, err = labels.Parse(strings.Join(words[at+1:], " "))
		words = words[:at]
	}
	for _, word := range words {
		word, negated := strings.CutPrefix(word, "!")
		pattern, invalid := regexp.Compile("(?i)" + word)
		if invalid != nil {
			pattern = regexp.MustCompile("(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(word, "?")))
		}
		if word != "" {
			f.terms = append(f.terms, term{pattern, negated})
		}
	}
	return f, err
}

func (f Filter) keeps(row *Row) bool {
	fails := func(t term) bool {
		return (t.pattern.MatchString(row.Ref.Name) || t.pattern.MatchString(row.searchable)) == t.negated
	}
	switch {
	case f.Namespace != "" && row.Ref.Namespace != "" && row.Ref.Namespace != f.Namespace:
		return false
	case f.Problems && !row.Problem(), slices.ContainsFunc(f.terms, fails):
		return false
	default:
		return f.labels == nil || f.labels.Matches(labels.Set(row.object.GetLabels()))
	}
}

// Select returns the rows that pass a filter.
func (t *Table) Select(filter Filter) (rows []*Row) {
	for i := range t.Rows {
		if filter.keeps(&t.Rows[i]) {
			rows = append(rows, &t.Rows[i])
		}
	}
	return rows
}
