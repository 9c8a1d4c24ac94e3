package account

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"cmp"
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/document"
)

// itemsAtOnce is how many items one goroutine decodes in a row.
const itemsAtOnce = 100

// rawItem is one item of a reply.
type rawItem struct {
	path  string
	value any
	place document.Place
}

// itemError is the fault of one item. id is "" if the item is too broken to have one.
type itemError struct {
	rawItem
	id string
	error
}

func (e *itemError) in(file string) error {
	path, place := e.path, e.place
	if fault, ok := errors.AsType[*fieldError](e.error); ok {
		place = place.At(fault.field)
	}
	if e.id != "" {
		path += " (" + e.id + ")"
	}
	return document.Errorf(file, place.Line, "%s: %v", path, e.error)
}

// decode adds the items of a reply, or returns an *itemError for the first that has a fault.
func (l *List[T]) decode(ctx context.Context, raw []rawItem) error {
	for _, item := range raw {
		toSDKForm(item.value) // one at a time, since aliases let items share what this changes
	}
	items := make([]T, len(raw))
	faults := make([]error, len(raw))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for from := 0; from < len(raw) && ctx.Err() == nil; from += itemsAtOnce {
		group.Go(func() error {
			for i := from; i < min(from+itemsAtOnce, len(raw)); i++ {
				faults[i] = l.decodeItem(raw[i].value, &items[i])
			}
			return nil
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return err
	}
	for i, item := range items {
		if faults[i] != nil {
			return &itemError{raw[i], l.id(item), faults[i]}
		}
		l.put(item)
		if l.fromFiles == nil {
			l.fromFiles = map[string]bool{}
		}
		l.fromFiles[l.folded(l.id(item))] = true
	}
	return nil
}

func (l *List[T]) decodeItem(value any, item *T) error {
	asJSON, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(asJSON, item); err != nil {
		return explainDecoding(err)
	}
	if fault := checkSpelling(value, reflect.TypeFor[T]()); fault != nil {
		return fault
	}
	return l.check(item)
}

// policyFields hold a policy of IAM.
var policyFields = []string{"AssumeRolePolicyDocument", "PolicyDocument", "Document"}

// toSDKForm undoes, in place, the two things that the CLI prints unlike the SDK's structs:
// version 1 gives some times in seconds, and both versions give a policy as an object.
func toSDKForm(value any) any {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			toSDKForm(item)
		}
	case map[string]any:
		for key, field := range value {
			value[key] = fieldToSDKForm(key, field)
		}
	}
	return value
}

func fieldToSDKForm(key string, value any) any {
	isTime := strings.HasSuffix(key, "Date") || strings.HasSuffix(key, "Time") || strings.HasSuffix(key, "At") || key == "ValidTo"
	switch value := value.(type) {
	case int64:
		if isTime {
			return time.Unix(value, 0).UTC()
		}
	case float64:
		if isTime {
			return time.UnixMilli(int64(value * 1000)).UTC()
		}
	case map[string]any:
		if slices.Contains(policyFields, key) || key == "Policy" {
			policy, _ := json.Marshal(value) // it was just read from JSON or YAML
			return string(policy)
		}
	}
	return toSDKForm(value)
}

func explainDecoding(err error) error {
	if timeErr, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("%q is not a time such as 2026-01-31T12:00:00Z", timeErr.Value)
	}
	typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	got, _, _ := strings.Cut(typeErr.Value, " ")
	wanted := document.Wanted(typeErr.Type)
	if typeErr.Type.Kind() == reflect.String && (got == "number" || got == "bool") {
		wanted += "; put it in quotes"
	}
	names := map[string]string{"number": "a number", "bool": "a boolean", "string": "text", "array": "a list", "object": "a map"}
	field := typeErr.Field
	if field == "" {
		field = "this item"
	}
	return &fieldError{field, fmt.Sprintf("is %s where AWS has %s", names[got], wanted)}
}
