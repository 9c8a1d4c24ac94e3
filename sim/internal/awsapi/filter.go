package awsapi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// EC2's limits on one request.
const (
	maxFilters      = 50
	maxFilterValues = 200
	maxValueLength  = 255
)

// Resource says how EC2 looks up one type of resource.
type Resource[T any] struct {
	// Noun and NotFoundCode make the error for an id parameter that names nothing.
	Noun, NotFoundCode string
	// IDFilter is the filter that selects by id.
	IDFilter string
	ID       func(*T) *string
	Tags     func(*T) []ec2types.Tag
	// Filters give the values of an item that each further filter is tested against.
	Filters map[string]func(*T) []string
}

// condition is one filter. An item meets it when any of its values matches any pattern.
type condition[T any] struct {
	patterns []Pattern
	any      func(item *T, matches func(string) bool) bool
	exact    func(string) bool
}

func (r *Resource[T]) conditions(filters []ec2types.Filter) ([]condition[T], error) {
	if err := checkLimits(filters); err != nil {
		return nil, err
	}
	conditions := make([]condition[T], len(filters))
	for i, filter := range filters {
		c := &conditions[i]
		name := aws.ToString(filter.Name)
		if c.any = r.valuesOf(name); c.any == nil {
			return nil, &UnknownError{What: fmt.Sprintf("the %s filter %q", r.Noun, name), Why: "the simulator does not implement it; select by id or by tag"}
		}
		for _, value := range filter.Values {
			c.patterns = append(c.patterns, NewPattern(value))
		}
		c.exact = func(text string) bool {
			return slices.ContainsFunc(c.patterns, func(p Pattern) bool { return p.Matches(text) })
		}
	}
	return conditions, nil
}

func (c *condition[T]) loose(text string) bool {
	return slices.ContainsFunc(c.patterns, func(p Pattern) bool { return p.matchesLoosely(text) })
}

func (c *condition[T]) hasQuestionMark() bool {
	return slices.ContainsFunc(c.patterns, func(p Pattern) bool { return p.loose != nil })
}

func (r *Resource[T]) valuesOf(filter string) func(*T, func(string) bool) bool {
	key, isTag := strings.CutPrefix(filter, "tag:")
	switch {
	case filter == r.IDFilter:
		return func(item *T, matches func(string) bool) bool { return matches(aws.ToString(r.ID(item))) }
	case r.Filters[filter] != nil:
		values := r.Filters[filter]
		return func(item *T, matches func(string) bool) bool { return slices.ContainsFunc(values(item), matches) }
	case r.Tags == nil || !isTag && filter != "tag-key" && filter != "tag-value":
		return nil
	}
	return func(item *T, matches func(string) bool) bool {
		for _, tag := range r.Tags(item) {
			text := tag.Value
			if filter == "tag-key" {
				text = tag.Key
			}
			if (!isTag || aws.ToString(tag.Key) == key) && matches(aws.ToString(text)) {
				return true
			}
		}
		return false
	}
}

func checkLimits(filters []ec2types.Filter) error {
	values := 0
	for _, filter := range filters {
		values += len(filter.Values)
		if slices.ContainsFunc(filter.Values, func(value string) bool { return len([]rune(value)) > maxValueLength }) {
			return APIError("FilterLimitExceeded", "a filter value is longer than %d characters", maxValueLength)
		}
	}
	if len(filters) > maxFilters || values > maxFilterValues {
		return APIError("FilterLimitExceeded", "a request takes at most %d filters and %d values", maxFilters, maxFilterValues)
	}
	return nil
}

// Select returns the items that meet every filter. doubtful means that EC2 would return more
// if it lets a ? match nothing.
func (r *Resource[T]) Select(items []T, filters []ec2types.Filter) (selected []T, doubtful bool, err error) {
	conditions, err := r.conditions(filters)
	if err != nil {
		return nil, false, err
	}
	ambiguous := slices.ContainsFunc(conditions, func(c condition[T]) bool { return c.hasQuestionMark() })
	for i := range items {
		item := &items[i]
		if !slices.ContainsFunc(conditions, func(c condition[T]) bool { return !c.any(item, c.exact) }) {
			selected = append(selected, *item)
		} else if ambiguous && !doubtful {
			doubtful = !slices.ContainsFunc(conditions, func(c condition[T]) bool { return !c.any(item, c.loose) })
		}
	}
	return selected, doubtful, nil
}

// pinnedIDs returns the only ids that the filters can select, or nil if they can select any.
func (r *Resource[T]) pinnedIDs(filters []ec2types.Filter) []string {
	for _, filter := range filters {
		if aws.ToString(filter.Name) == r.IDFilter && !slices.ContainsFunc(filter.Values, func(v string) bool { return !NewPattern(v).IsLiteral() }) {
			return filter.Values
		}
	}
	return nil
}
