package edit

import (
	"context"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/edit/splice"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

// rewrite changes one object of a text, and leaves all else as it is, byte for byte.
func rewrite(ctx context.Context, name string, text []byte, changes Changes) ([]byte, error) {
	parsed, err := splice.Parse(ctx, name, text)
	if err != nil {
		return nil, err
	}
	before, err := changes.Target(parsed.Objects)
	if err != nil {
		return nil, err
	}
	after := &manifest.Object{Unstructured: *before.DeepCopy()}
	if err := changes.applyTo(after); err != nil {
		return nil, err
	}
	return parsed.With(ctx, before, after.Object)
}
