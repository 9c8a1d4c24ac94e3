package awsapi

import (
	"encoding/json"
	"fmt"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// CLIForm spells one of the SDK's structs as the AWS CLI does, without what is not set.
func CLIForm(request any) (map[string]any, error) {
	text, err := json.Marshal(request)
	if err != nil {
		return nil, fmt.Errorf("encoding %T: %w", request, err)
	}
	var fields map[string]any
	if err := utiljson.Unmarshal(text, &fields); err != nil {
		return nil, fmt.Errorf("decoding %T: %w", request, err)
	}
	dropUnset(fields)
	return fields, nil
}

func dropUnset(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropUnset(item)
		}
	case map[string]any:
		for key, field := range value {
			// The SDK's enums are strings, and empty when not set. A tag's value may really be empty.
			if field == nil || field == "" && key != "Value" {
				delete(value, key)
			}
			dropUnset(field)
		}
	}
}
