package awsapi

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
)

// oneOrMany reads a policy element that may be one item or a list.
type oneOrMany[T any] []T

func (o *oneOrMany[T]) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		*o = make([]T, 1)
		return json.Unmarshal(text, &(*o)[0])
	}
	return json.Unmarshal(text, (*[]T)(o))
}

type principal struct {
	Service oneOrMany[string]
	AWS     oneOrMany[string]
}

func (p *principal) UnmarshalJSON(text []byte) error {
	if string(text) == `"*"` {
		p.AWS = oneOrMany[string]{"*"}
		return nil
	}
	type plain principal
	return json.Unmarshal(text, (*plain)(p))
}

type statement struct {
	Effect    string
	Action    oneOrMany[string]
	Principal principal
	Condition json.RawMessage
}

func (s statement) covers(service string) bool {
	assumes := slices.ContainsFunc(s.Action, func(action string) bool { return NewPattern(strings.ToLower(action)).Matches("sts:assumerole") })
	// China's partition adds .cn to service names.
	return assumes && (slices.Contains(s.Principal.AWS, "*") || slices.Contains(s.Principal.Service, service) || slices.Contains(s.Principal.Service, service+".cn"))
}

// Trusts reports whether a role lets a service, such as ec2.amazonaws.com, assume it.
// known is false when the role came without a readable trust policy. Conditions are taken to allow.
func Trusts(role iamtypes.Role, service string) (trusts, known bool) {
	text := aws.ToString(role.AssumeRolePolicyDocument)
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		text, _ = url.PathUnescape(text) // the SDK's form; a failure leaves "", which is not readable
	}
	var policy struct{ Statement oneOrMany[statement] }
	if err := json.Unmarshal([]byte(text), &policy); err != nil {
		return false, false
	}
	for _, s := range policy.Statement {
		if s.Effect == "Deny" && s.Condition == nil && s.covers(service) {
			return false, true
		}
		trusts = trusts || s.Effect == "Allow" && s.covers(service)
	}
	return trusts, true
}
