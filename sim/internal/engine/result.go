package engine

import (
	"cmp"
	"fmt"
	"slices"

	"iter"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Find adds a finding of a rule. The rule gives the severity and the fix where the finding has none.
// The message gets what is nearest as its last sentence.
func (o *Object) Find(rule *report.Rule, finding report.Finding) {
	finding.Rule = rule.ID
	finding.Severity = cmp.Or(finding.Severity, rule.Severity)
	finding.Fix = cmp.Or(finding.Fix, rule.Fix)
	finding.Source = cmp.Or(finding.Source, o.SourceOf(finding.Field))
	finding.Message = o.Traced(finding.Field, finding.Message)
	if finding.Nearest != "" {
		finding.Message += ". Nearest: " + finding.Nearest
	}
	if !slices.Contains(o.Result.Findings, finding) {
		o.Result.Findings = append(o.Result.Findings, finding)
	}
}

// Findf is Find for a finding that has only a field and a message.
func (o *Object) Findf(rule *report.Rule, field, format string, args ...any) {
	o.Find(rule, report.Finding{Field: field, Message: fmt.Sprintf(format, args...)})
}

// Unchecked records, once, something that could not be established.
func (o *Object) Unchecked(what, why string) {
	o.AddUnchecked(report.Unchecked{What: what, Why: why})
}

// CannotCheck is Unchecked for what no input could settle. The readable report says those once, at its end.
func (o *Object) CannotCheck(what, why string) {
	o.AddUnchecked(report.Unchecked{What: what, Why: why, Always: true})
}

// AddUnchecked records each entry once.
func (o *Object) AddUnchecked(entries ...report.Unchecked) {
	for _, entry := range entries {
		if !slices.Contains(o.Result.Unchecked, entry) {
			o.Result.Unchecked = append(o.Result.Unchecked, entry)
		}
	}
}

// Groups collects values by key, so that one finding can speak for all that share a cause. The zero value is empty.
type Groups[K comparable, V any] struct {
	keys   []K
	values map[K][]V
}

// Add puts a value in the group of a key.
func (g *Groups[K, V]) Add(key K, value V) {
	if g.values == nil {
		g.values = map[K][]V{}
	}
	if g.values[key] == nil {
		g.keys = append(g.keys, key)
	}
	g.values[key] = append(g.values[key], value)
}

// All yields the groups in the order in which their keys first came.
func (g *Groups[K, V]) All() iter.Seq2[K, []V] {
	return func(yield func(K, []V) bool) {
		for _, key := range g.keys {
			if !yield(key, g.values[key]) {
				return
			}
		}
	}
}
