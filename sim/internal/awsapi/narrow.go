package awsapi

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
)

// narrow leaves out items that cannot meet the filters, by the one that lets the fewest through.
func (r *Resource[T]) narrow(list *account.List[T], filters []ec2types.Filter) []T {
	items := list.Items()
	fewest := len(items) / 2 // copying more would cost as much as it saves
	var best *account.Facet
	var bestPrefixes []string
	for _, filter := range filters {
		facet := r.facet(list, aws.ToString(filter.Name))
		if facet == nil {
			continue
		}
		prefixes := lo.Map(filter.Values, func(value string, _ int) string { return literalPrefix(value) })
		if count := lo.SumBy(prefixes, facet.Count); count < fewest {
			fewest = count
			best = facet
			bestPrefixes = prefixes
		}
	}
	if best == nil {
		return items
	}
	return lo.Map(best.Positions(bestPrefixes), func(position, _ int) T { return items[position] })
}

func (r *Resource[T]) facet(list *account.List[T], filter string) *account.Facet {
	anyValue := r.valuesOf(filter)
	if anyValue == nil {
		return nil
	}
	return list.Facet(filter, func(item *T) []string {
		var values []string
		anyValue(item, func(value string) bool {
			values = append(values, value)
			return false
		})
		return values
	})
}

// literalPrefix is what all texts start with that a pattern matches.
func literalPrefix(pattern string) string {
	if at := strings.IndexAny(pattern, `*?\`); at >= 0 {
		return pattern[:at]
	}
	return pattern
}
