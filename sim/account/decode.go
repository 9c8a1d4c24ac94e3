package account

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/document"
)

// decode adds one item of a reply. id is "" if the item is too broken to have one.
func (l *List[T]) decode(value any) (id string, err error) {
	asJSON, err := json.Marshal(toSDKForm(value))
	if err != nil {
		return "", err
	}
	var item T
	if err := json.Unmarshal(asJSON, &item); err != nil {
		return l.id(item), explainDecoding(err)
	}
	if fault := checkSpelling(value, reflect.TypeFor[T]()); fault != nil {
		return l.id(item), fault
	}
	if err := l.check(&item); err != nil {
		return l.id(item), err
	}
	l.put(item)
	if l.fromFiles == nil {
		l.fromFiles = map[string]bool{}
	}
	l.fromFiles[l.folded(l.id(item))] = true
	return l.id(item), nil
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
