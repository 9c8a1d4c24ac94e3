package edit

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

const maxFileBytes = 16 << 20

// Expander turns a file's text into its objects, with any variables filled in.
type Expander func(ctx context.Context, name string, text []byte) ([]*manifest.Object, error)

// File is a session on a manifest file. Saving writes the text as it is, and touches no cluster.
type File struct {
	path   string
	text   []byte
	load   Loader
	expand Expander
}

// OpenFile starts an edit of a file. Where load gives no state at all, edits are planned against the file as it was.
func OpenFile(path string, load Loader, expand Expander) (*File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s cannot be edited: it must be a plain file of at most 16 MiB", path)
	}
	f := &File{path: path, load: load, expand: expand}
	f.text, err = os.ReadFile(path)
	return f, err
}

// Name implements Session.
func (f *File) Name() string { return f.path }

// Text implements Session.
func (f *File) Text() []byte { return f.text }

// Change implements Session. It keeps the file's comments and layout.
func (f *File) Change(ctx context.Context, changes Changes) ([]byte, error) {
	return rewrite(ctx, f.path, f.text, changes)
}

// Save implements Session. A file that has changed is an error of its own, since two texts cannot be merged safely.
func (*File) Save(ctx context.Context, plan *Plan) error {
	return plan.saveIfSound(ctx)
}

// Plan implements Session.
func (f *File) Plan(ctx context.Context, text []byte) (*Plan, error) {
	if bytes.Equal(text, f.text) {
		return &Plan{Unchanged: true}, nil
	}
	objects, refusal := parse(ctx, f.expand, f.path, text)
	if refusal != nil {
		return refusal, ctx.Err()
	}
	input, err := f.load(ctx, sim.Scope{Manifests: objects, Plan: true})
	if err != nil {
		return nil, err
	}
	plan := &Plan{save: func(context.Context) error { return f.write(text) }}
	if input.Manifests = objects; len(input.State)+len(input.Listed) == 0 {
		plan.Notes = append(plan.Notes, "with no cluster and no --state, the plan is against the file as it was, and counts no nodes")
		input.State = f.soundBefore(ctx, input)
	}
	return plan, plan.simulate(ctx, input)
}

// soundBefore returns the file's old objects, but for those that no cluster could hold: the edit may be their repair.
func (f *File) soundBefore(ctx context.Context, input sim.Input) []*manifest.Object {
	old, err := f.expand(ctx, f.path, asUTF8(f.text))
	if err != nil {
		return nil
	}
	input.Manifests = old
	before, err := sim.Simulate(ctx, input)
	if err != nil {
		return nil
	}
	rejected := map[string]bool{}
	for _, result := range before.Results {
		rejected[result.Source] = len(result.Rejections) > 0
	}
	return slices.DeleteFunc(old, func(object *manifest.Object) bool { return rejected[object.Source()] })
}

func (f *File) write(text []byte) error {
	path, err := filepath.EvalSymlinks(f.path) // a rename would replace the link itself
	if err != nil {
		return err
	}
	if now, err := os.ReadFile(path); err != nil {
		return err
	} else if !bytes.Equal(now, f.text) {
		return fmt.Errorf("%s has changed on disk since the edit began, and was left as it is", f.path)
	}
	if err := atomic.WriteFile(path, bytes.NewReader(text)); err != nil {
		return fmt.Errorf("writing %s: %w", f.path, err)
	}
	return nil
}
