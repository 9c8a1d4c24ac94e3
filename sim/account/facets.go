package account

import (
	"slices"
	"strings"
	"sync"
)

// Facet is a list's items, sorted by what one filter looks at. It keeps thousands of selectors from each reading the whole list.
type Facet struct {
	entries []facetEntry
}

type facetEntry struct {
	value    string
	position int
}

// Facet sorts the items by some values of theirs, once for each name. It returns nil while the list is being filled.
func (l *List[T]) Facet(name string, values func(*T) []string) *Facet {
	if l.facets == nil {
		return nil
	}
	items := l.items
	build, _ := l.facets.LoadOrStore(name, sync.OnceValue(func() *Facet {
		facet := &Facet{}
		for i := range items {
			for _, value := range values(&items[i]) {
				facet.entries = append(facet.entries, facetEntry{value, i})
			}
		}
		slices.SortFunc(facet.entries, func(a, b facetEntry) int { return strings.Compare(a.value, b.value) })
		return facet
	}))
	return build.(func() *Facet)()
}

// Count returns how many values start with a prefix.
func (f *Facet) Count(prefix string) int {
	return len(f.startingWith(prefix))
}

// Positions returns where among Items those are whose values start with any of some prefixes, in order.
func (f *Facet) Positions(prefixes []string) []int {
	var positions []int
	for _, prefix := range prefixes {
		for _, entry := range f.startingWith(prefix) {
			positions = append(positions, entry.position)
		}
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

func (f *Facet) startingWith(prefix string) []facetEntry {
	from, _ := slices.BinarySearchFunc(f.entries, prefix, func(entry facetEntry, prefix string) int {
		return strings.Compare(entry.value, prefix)
	})
	rest := f.entries[from:]
	count, _ := slices.BinarySearchFunc(rest, prefix, func(entry facetEntry, prefix string) int {
		if strings.HasPrefix(entry.value, prefix) {
			return -1
		}
		return 1
	})
	return rest[:count]
}
