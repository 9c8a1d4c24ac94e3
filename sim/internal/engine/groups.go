package engine

import "iter"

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
