package capture

import (
	"context"
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
)

// call is one read of AWS, and where its items go.
type call struct {
	key, action string
	// batch is how many queries one request takes, if more than one.
	batch int
	// send returns the function that records the outcome, and the queries that follow from it.
	send func(ctx context.Context, r *Reader, queries []account.Query) (record func([]account.Answer), next []account.Query, err error)
}

// fetcher gets the items for one batch of queries.
type fetcher[T any] func(ctx context.Context, r *Reader, queries []account.Query) ([]T, error)

// newCall ties a fetcher to its list. follow gives the queries that an item leads to, and may be nil.
func newCall[T any](action string, list func(*account.Account, account.Query) *account.List[T], fetch fetcher[T], follow func(T, account.Query) []account.Query) call {
	return call{
		key: list(account.New(), account.Query{}).Key(), action: action,
		send: func(ctx context.Context, r *Reader, queries []account.Query) (func([]account.Answer), []account.Query, error) {
			items, err := fetch(ctx, r, queries)
			var next []account.Query
			for i := 0; follow != nil && i < len(items); i++ {
				next = append(next, follow(items[i], queries[0])...)
			}
			return func(answers []account.Answer) { list(r.facts, queries[0]).Record(items, answers...) }, next, err
		},
	}
}

// Actions returns the IAM actions that a Reader needs, sorted. It can send no other call that needs a permission.
func Actions() []string {
	var names []string
	for _, calls := range [][]call{listings, lookups, {imageSearch}} {
		for _, c := range calls {
			names = append(names, c.action)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
