package edit

import (
	"errors"
	"fmt"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

// Changes are an edit without an editor.
type Changes struct {
	// Target picks among the objects of a file. A stored object needs none.
	Target func(objects []*manifest.Object) (*manifest.Object, error)
	// Patch comes first. It is JSON or YAML: a merge patch if it is an object, a JSON patch if it is a list.
	Patch string
	// Set holds PATH=VALUE.
	Set []string
}

// Empty reports whether there are none.
func (c Changes) Empty() bool {
	return c.Patch == "" && len(c.Set) == 0
}

func (c Changes) applyTo(object *manifest.Object) error {
	if c.Patch != "" {
		patched, err := applyPatch(object.Object, c.Patch)
		if err != nil {
			return fmt.Errorf("--patch: %w", err)
		}
		object.Object = patched
	}
	for _, assignment := range c.Set {
		if path, _, _ := strings.Cut(assignment, "="); strings.HasPrefix(path, "status.") {
			return fmt.Errorf("--set %s: the status is the controller's to write", path)
		} else if err := object.Set(assignment); err != nil {
			return fmt.Errorf("--set %s: %w", path, err)
		}
	}
	return nil
}

func applyPatch(object map[string]any, text string) (map[string]any, error) {
	var patch any
	if err := utilyaml.UnmarshalStrict([]byte(text), &patch); err != nil {
		return nil, err
	}
	switch patch := patch.(type) {
	case map[string]any:
		return merged(object, patch)
	case []any:
		return viaJSON(func(document, operations []byte) ([]byte, error) {
			decoded, err := jsonpatch.DecodePatch(operations)
			if err != nil {
				return nil, err
			}
			return decoded.Apply(document)
		}, object, patch)
	default:
		return nil, errors.New("it must be an object, for a merge patch, or a list, for a JSON patch")
	}
}
