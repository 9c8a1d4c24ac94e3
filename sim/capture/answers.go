package capture

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// maxItems is far above any account's own, and stops a search that takes in too much of what is public.
const (
	maxItems  = 400_000
	maxImages = 10_000
)

// tooManyError holds the limit that was passed.
type tooManyError int

func (e tooManyError) Error() string {
	return fmt.Sprintf("more than the limit of %d items match", int(e))
}

type paginator[Page, Option any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...Option) (Page, error)
}

// collect pages to the end. On an error it returns the pages so far.
func collect[Page, Option, T any](ctx context.Context, pages paginator[Page, Option], itemsOf func(Page) []T) ([]T, error) {
	return collectUpTo(ctx, maxItems, pages, itemsOf)
}

func collectUpTo[Page, Option, T any](ctx context.Context, limit int, pages paginator[Page, Option], itemsOf func(Page) []T) ([]T, error) {
	var items []T
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return items, err
		}
		if items = append(items, itemsOf(page)...); len(items) > limit {
			return nil, tooManyError(limit)
		}
	}
	return items, nil
}

func hasCode(err error, codes ...string) bool {
	refusal, ok := errors.AsType[smithy.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode())
}

// explain gives the cause without request ids and addresses, which would differ in every snapshot.
func explain(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok && refusal.ErrorCode() != "UnknownError" {
		return strings.TrimSuffix(refusal.ErrorCode()+": "+refusal.ErrorMessage(), ": ")
	}
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return "no answer in time"
	}
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && response.Response.Response != nil && response.HTTPStatusCode() != 0 {
		return fmt.Sprintf("HTTP %d with no answer of AWS in it", response.HTTPStatusCode())
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}

// atMostOne turns AWS's "not found" into an answer with no item.
func atMostOne[T any](item *T, err error, notFound ...string) ([]T, error) {
	switch {
	case hasCode(err, notFound...):
		return nil, nil
	case err != nil || item == nil:
		return nil, err
	default:
		return []T{*item}, nil
	}
}

// orZero lets the fields of a call's output be read even if the call failed.
func orZero[T any](out *T) *T {
	if out == nil {
		return new(T)
	}
	return out
}
