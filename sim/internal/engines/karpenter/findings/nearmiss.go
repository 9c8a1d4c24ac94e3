package findings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/awsapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/near"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const mostNearMisses = 3

// How near a miss is, nearest first.
const (
	onlyStanding = iota // all that was asked for matches, but not its owner or state
	onlyCase
	onlyTypo
	oneOfSeveral
	otherValue
	unrelated
)

// candidate is an AWS resource as a term sees it.
type candidate struct {
	id, name string
	tags     []ec2types.Tag
	// excluded says why no term can select it, such as its state.
	excluded string
	// owned is false if the term's owners leave it out.
	owned bool
	owner string
}

// difference is one way in which a candidate fails a term.
type difference struct {
	rank, edits int
	says        string
	// field, below the term, would match if it had value. Both are "" if no one value mends it.
	field, value string
}

// withNearMisses names, in a finding, the candidates that fail a term in only one way, and that way.
// If that is one slip of typing, the finding gets the edit that mends it.
func withNearMisses[T any](finding report.Finding, term controller.Term[T], candidates []candidate) report.Finding {
	criteria := criteriaOf(term)
	byDifference := map[difference][]string{}
	for _, item := range candidates {
		if only, ok := soleDifference(criteria, item); ok {
			byDifference[only] = append(byDifference[only], item.id)
		}
	}
	nearest := slices.SortedFunc(maps.Keys(byDifference), func(a, b difference) int {
		return cmp.Or(a.rank-b.rank, a.edits-b.edits, strings.Compare(a.says, b.says))
	})
	var sentences []string
	for _, d := range nearest[:min(len(nearest), mostNearMisses)] {
		if d.rank == nearest[0].rank && d.edits == nearest[0].edits {
			sentences = append(sentences, engine.Listed(byDifference[d])+": "+d.says)
		}
	}
	finding.Nearest = strings.Join(sentences, "; ")
	if len(sentences) == 1 && nearest[0].rank <= onlyTypo && nearest[0].field != "" {
		finding.Edit = report.EditTo(finding.Field+"."+nearest[0].field, nearest[0].value)
	}
	return finding
}

// criterion returns how a candidate fails one part of a term.
type criterion func(candidate) (d difference, fails bool)

func criteriaOf[T any](term controller.Term[T]) []criterion {
	if term.ID != "" {
		return []criterion{textCriterion("id", term.ID, func(c candidate) string { return c.id })}
	}
	var criteria []criterion
	if term.Name != "" {
		criteria = append(criteria, textCriterion("name", term.Name, func(c candidate) string { return c.name }))
	}
	for key, value := range term.Tags {
		criteria = append(criteria, tagCriterion(key, value))
	}
	return criteria
}

func soleDifference(criteria []criterion, item candidate) (difference, bool) {
	var differences []difference
	for _, check := range criteria {
		if d, fails := check(item); fails {
			differences = append(differences, d)
		}
	}
	if !item.owned {
		differences = append(differences, difference{rank: onlyStanding, says: "the owner is " + item.owner})
	}
	if item.excluded != "" {
		differences = append(differences, difference{rank: onlyStanding, says: item.excluded})
	}
	if len(differences) != 1 {
		return difference{}, false
	}
	only := differences[0]
	if only.rank >= otherValue && len(criteria) > 1 {
		only.rank, only.edits, only.says = oneOfSeveral, only.rank, "all else matches, but "+only.says
	}
	return only, only.rank != unrelated
}

func textCriterion(field, wanted string, of func(candidate) string) criterion {
	compare := comparer(wanted)
	return func(c candidate) (difference, bool) {
		d, fails := compare(of(c))
		d.says = fmt.Sprintf("the %s is %q%s", field, of(c), d.says)
		if !strings.Contains(wanted, "*") {
			d.field, d.value = field, of(c)
		}
		if d.rank == otherValue {
			d.rank = unrelated
		}
		return d, fails
	}
}

func tagCriterion(key, wanted string) criterion {
	compare := comparer(wanted)
	return func(c candidate) (difference, bool) {
		if value, ok := awsapi.Tag(c.tags, key); ok {
			d, fails := compare(value)
			d.says = fmt.Sprintf("the tag %s is %q%s", key, value, d.says)
			if !strings.Contains(wanted, "*") {
				d.field, d.value = fieldpath.Key("tags", key), value
			}
			return d, fails
		}
		for _, tag := range c.tags {
			if _, valueFails := compare(aws.ToString(tag.Value)); valueFails {
				continue
			}
			if d := slip(key, aws.ToString(tag.Key)); d.rank != otherValue {
				d.says = fmt.Sprintf("the tag's key is %q%s", aws.ToString(tag.Key), d.says)
				return d, true
			}
		}
		return difference{rank: unrelated, says: "there is no tag " + key}, true
	}
}

// comparer returns how a text differs from a filter value, which may have wildcards.
func comparer(wanted string) func(string) (difference, bool) {
	pattern, folded := awsapi.NewPattern(wanted), awsapi.NewPattern(strings.ToLower(wanted))
	prefix, _, isPrefix := strings.Cut(wanted, "*")
	return func(text string) (difference, bool) {
		switch {
		case pattern.Matches(text):
			return difference{}, false
		case folded.Matches(strings.ToLower(text)):
			return difference{rank: onlyCase, says: ", which differs only in letter case"}, true
		case isPrefix && len(prefix) > 3 && !strings.HasPrefix(text, prefix):
			return slip(prefix, text[:min(len(text), len(prefix))]), true
		default:
			return slip(wanted, text), true
		}
	}
}

func slip(typed, meant string) difference {
	switch edits, ok := near.Distance(typed, meant); {
	case ok && edits == 0:
		return difference{rank: onlyCase, says: ", which differs only in letter case"}
	case ok:
		return difference{rank: onlyTypo, edits: edits, says: ", which differs in " + report.Count(edits, "character")}
	default:
		return difference{rank: otherValue}
	}
}
