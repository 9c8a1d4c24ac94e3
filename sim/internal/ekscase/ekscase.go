// Package ekscase spells requests and replies as the AWS CLI does for EKS.
package ekscase

import (
	"maps"
	"strings"
)

// Lower gives the SDK's field names, in place, the small first letter that they have in EKS. It returns value.
func Lower(value any) any {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			Lower(item)
		}
	case map[string]any:
		for key, field := range maps.Clone(value) {
			if key != "Tags" {
				Lower(field)
			}
			delete(value, key)
			value[strings.ToLower(key[:1])+key[1:]] = field
		}
	}
	return value
}
