// Package awsapi answers the AWS SDK's read calls from an account in memory.
// Where the account cannot tell, the answer is an *UnknownError, never an empty list or AWS's "not found".
package awsapi

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// UnknownError means that the facts to answer a call are missing.
type UnknownError struct {
	What, Why string
}

func (e *UnknownError) Error() string { return e.What + " is unknown: " + e.Why }

// IsUnknown reports whether err is, or wraps, an *UnknownError.
func IsUnknown(err error) bool {
	_, ok := errors.AsType[*UnknownError](err)
	return ok
}

// APIError is an error as AWS would send it.
func APIError(code, format string, args ...any) error {
	return &smithy.GenericAPIError{Code: code, Message: fmt.Sprintf(format, args...), Fault: smithy.FaultClient}
}

// Client answers the calls made for one object, and remembers which answers were missing or in doubt,
// because controllers swallow and reword errors. It is safe for concurrent use. Callers must not change what it returns.
type Client struct {
	Account *account.Account
	// Now is the time at which images count as deprecated. While it is zero, none does.
	Now time.Time

	mu     sync.Mutex
	gaps   []report.Unchecked
	misses int
	// partial means that some answer may lack items.
	partial bool
}

// NewClient returns a client with nothing remembered.
func NewClient(facts *account.Account) *Client {
	return &Client{Account: facts}
}

// Gaps returns, once each, what the answers so far could not establish.
func (c *Client) Gaps() []report.Unchecked {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.gaps)
}

// Misses counts the calls so far that ended in an *UnknownError.
func (c *Client) Misses() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.misses
}

// Incomplete reports whether AWS may have more than some answer so far gave.
func (c *Client) Incomplete() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.misses > 0 || c.partial
}

// Missing remembers a missing fact, and returns it as an error.
func (c *Client) Missing(gap report.Unchecked) error {
	c.MayLack(gap)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.misses++
	return &UnknownError{What: gap.What, Why: gap.Why}
}

// MayLack remembers that an answer was given, but may not be all that AWS would say.
func (c *Client) MayLack(gap report.Unchecked) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.gaps, gap) {
		c.gaps = append(c.gaps, gap)
	}
}

// Unknown is Missing for what no export of a list would settle.
func (c *Client) Unknown(what, why string) error {
	return c.Missing(report.Unchecked{What: what, Why: why})
}

// Doubt is MayLack for what no export of a list would settle.
func (c *Client) Doubt(what, why string) {
	c.MayLack(report.Unchecked{What: what, Why: why})
}

// Query is the part of a Describe call that picks items.
type Query[T any] struct {
	// IDs are an id parameter: one that names nothing fails the whole call.
	IDs     []string
	Filters []ec2types.Filter
	// Keep stands for the call's other parameters. It may be nil.
	Keep func(*T) bool
	// Single means that at most one item can match, so a hit in a partial list is the whole answer.
	Single bool
	// Owners are those that Keep lets through, of a search for images.
	Owners []string
}

// Describe answers a query over one list of the account.
func Describe[T any](c *Client, list *account.List[T], resource *Resource[T], query Query[T]) ([]T, error) {
	what := resource.Noun + "s"
	ids := query.IDs
	if len(ids) == 0 {
		ids = resource.pinnedIDs(query.Filters)
	}
	var candidates []T
	var absent []string
	if len(ids) > 0 {
		candidates, absent = lookUp(list, ids)
	} else {
		candidates = resource.narrow(list, query.Filters)
	}
	unsettled, open := lo.Find(questions(query, ids, absent), func(asked account.Query) bool { return !list.Settles(asked) })
	switch {
	case len(query.IDs) > 0 && len(absent) > 0 && !open:
		return nil, APIError(resource.NotFoundCode, "The %s '%s' does not exist", resource.Noun, absent[0])
	case open && (len(query.IDs) > 0 || len(ids) == 0 && list.OnlySearched()):
		return nil, c.Missing(list.LackOf(what, unsettled))
	}
	selected, doubtful, err := resource.Select(candidates, query.Filters)
	if unknown, ok := errors.AsType[*UnknownError](err); ok {
		return nil, c.Unknown(unknown.What, unknown.Why)
	} else if err != nil {
		return nil, err
	}
	if query.Keep != nil {
		selected = slices.DeleteFunc(selected, func(item T) bool { return !query.Keep(&item) })
	}
	if doubtful {
		c.Doubt("a ? in a filter of "+what, "it was matched against exactly one character; EC2's guide also says that it can match none, which would select more")
	}
	switch {
	case !open:
	case len(selected) == 0:
		return nil, c.Missing(list.LackOf(what, unsettled))
	case !query.Single:
		c.MayLack(list.LackOf("further matching "+what, unsettled))
		c.mu.Lock()
		defer c.mu.Unlock()
		c.partial = true
	}
	return selected, nil
}

// questions are what AWS must have been asked for the account to answer a query in full.
func questions[T any](query Query[T], ids, absent []string) []account.Query {
	var asked []account.Query
	for _, id := range absent {
		asked = append(asked, account.Query{ID: id})
	}
	if len(ids) > 0 {
		return asked
	}
	search := account.Query{Owners: query.Owners}
	for _, filter := range query.Filters {
		search.Filters = append(search.Filters, account.Filter{Name: aws.ToString(filter.Name), Values: filter.Values})
	}
	return []account.Query{search}
}

func lookUp[T any](list *account.List[T], ids []string) (found []T, absent []string) {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if item, ok := list.Get(id); ok {
			found = append(found, item)
		} else {
			absent = append(absent, id)
		}
	}
	return found, absent
}
