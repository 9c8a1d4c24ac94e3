package engine

import (
	"encoding/json"
	"fmt"
	"strings"
)

// RenderOptions narrow down what render prints. Each kind takes those that apply to it.
type RenderOptions struct {
	InstanceType   string
	NodePool       string
	Role           string
	LaunchTemplate bool
}

// JSON writes an AWS request for render, as the AWS CLI would print it.
func JSON(request map[string]any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(request); err != nil {
		return "", fmt.Errorf("writing a request as JSON: %w", err)
	}
	return text.String(), nil
}
