package capture

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"

	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// Failures says, once each, which calls failed for a cause that may pass. A snapshot made now would be worse than the last.
func (r *Reader) Failures() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(r.failures)))
}

// badQuestion matches the codes with which AWS refuses an id or a name that a selector has misspelt.
var badQuestion = regexp.MustCompile(`^(Invalid\w+\.Malformed|InvalidParameterValue|InvalidParameterException|ValidationError|ValidationException)$`)

// isLasting reports whether a call would fail in the same way on every try, so that recording the failure is all there is to do.
func (r *Reader) isLasting(c *call, err error) bool {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok && badQuestion.MatchString(refusal.ErrorCode()) {
		return true
	}
	_, tooMany := errors.AsType[tooManyError](err)
	return tooMany || errors.Is(err, errUnbounded) || r.Endpoint != "" && emulatorLacks(c, err)
}

func emulatorLacks(c *call, err error) bool {
	response, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || response.Response == nil || response.Response.Response == nil {
		return false
	}
	switch response.HTTPStatusCode() {
	case http.StatusNotImplemented:
		return true
	case http.StatusInternalServerError, http.StatusNotFound: // moto has no other way to say it
		return slices.Contains(notEmulated, c.key)
	default:
		return hasCode(err, "InvalidAction", "UnknownOperationException", "NotImplemented")
	}
}

// replyStart matches the beginning of a reply in AWS's JSON or XML.
var replyStart = regexp.MustCompile(`\A\s*(\{|(<\?xml[^>]*>\s*)?<\w+Response\b)`)

// refuseStrangers fails a successful reply that is not AWS's, such as a proxy's login page. The SDK would read it as an empty list.
func refuseStrangers(stack *middleware.Stack) error {
	check := func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleDeserialize(ctx, in)
		response, ok := out.RawResponse.(*smithyhttp.Response)
		if err != nil || !ok || response.StatusCode >= http.StatusMultipleChoices {
			return out, metadata, err
		}
		body := bufio.NewReader(response.Body)
		response.Body = struct {
			io.Reader
			io.Closer
		}{body, response.Body}
		start, err := body.Peek(512)
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return out, metadata, err
		case !replyStart.Match(start):
			return out, metadata, errors.New("the reply is not one of AWS")
		default:
			return out, metadata, nil
		}
	}
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("RefuseStrangers", check), middleware.After)
}
