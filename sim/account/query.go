package account

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/cliform"
)

// Query is one question to AWS. With only a Key it asks for a whole list.
type Query struct {
	// Key is that of the list that the answer fills.
	Key string
	// Cluster is the EKS cluster of a list of ClusterExtras.
	Cluster string `json:"-"`
	// ID asks for one item; of what AWS addresses by name, it is the name.
	ID string `json:"Id,omitempty"`
	// Owners and Filters make a search for images.
	Owners  []string `json:",omitempty"`
	Filters []Filter `json:",omitempty"`
}

// Filter is one of EC2's filters.
type Filter struct {
	Name   string
	Values []string
}

// Answer says how a query went. One that went well is the whole truth, even if it found nothing.
type Answer struct {
	Query
	// Action is the call that was made, as IAM spells it.
	Action string
	Denied bool `json:",omitempty"`
	// Failure is the cause, if the call went wrong in another way.
	Failure string `json:",omitempty"`
}

// Problem says what went wrong, or is empty.
func (a Answer) Problem() string {
	switch {
	case a.Denied:
		return a.Action + " was denied"
	case a.Failure != "":
		return a.Action + " failed (" + a.Failure + ")"
	default:
		return ""
	}
}

// isSearch reports whether the query picks items by owner or filter.
func (q Query) isSearch() bool {
	return len(q.Owners)+len(q.Filters) > 0
}

// Sorted returns the query in the one spelling that all orders of its owners, filters and values share.
func (q Query) Sorted() Query {
	q.Owners, q.Filters = slices.Sorted(slices.Values(q.Owners)), slices.Clone(q.Filters)
	for i, filter := range q.Filters {
		q.Filters[i].Values = slices.Sorted(slices.Values(filter.Values))
	}
	slices.SortFunc(q.Filters, func(a, b Filter) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), slices.Compare(a.Values, b.Values))
	})
	return q
}

// String is the same for two queries only if they ask the same.
func (q Query) String() string {
	text := q.Key + " " + q.Cluster + " " + q.ID
	if q.isSearch() {
		q = q.Sorted()
		text += fmt.Sprintf(" %q %q", q.Owners, q.Filters)
	}
	return text
}

// covers reports whether this search finds all that another would.
func (q Query) covers(other Query) bool {
	isForeign := func(owner string) bool { return !slices.Contains(q.Owners, owner) }
	if len(q.Owners) > 0 && (len(other.Owners) == 0 || slices.ContainsFunc(other.Owners, isForeign)) {
		return false
	}
	for _, wide := range q.Filters {
		if !slices.ContainsFunc(other.Filters, wide.covers) {
			return false
		}
	}
	return true
}

func (f Filter) covers(other Filter) bool {
	isOutside := func(value string) bool {
		return !slices.ContainsFunc(f.Values, func(wide string) bool {
			prefix, open := strings.CutSuffix(wide, "*")
			return wide == value || open && !strings.HasSuffix(prefix, `\`) && strings.HasPrefix(value, prefix)
		})
	}
	return f.Name == other.Name && !slices.ContainsFunc(other.Values, isOutside)
}

// command fills in the … of a list's command. It returns "" where no short command would ask the same.
func (q Query) command(pattern string) string {
	if q.ID == "" || !strings.HasSuffix(pattern, "…") || cliform.Argument(q.ID) != q.ID {
		return ""
	}
	return strings.TrimSuffix(pattern, "…") + q.ID
}
