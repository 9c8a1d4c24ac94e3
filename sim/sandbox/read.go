package sandbox

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/emulator"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/kube"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/store"
)

// objectOverlay holds the objects that the engines read and the API server must not hold, with no secret value.
type objectOverlay struct {
	Objects []map[string]any `json:"objects"`
	// Listed says, for a kind, whether a loaded snapshot read all of it. If not, a miss proves nothing.
	Listed     map[string]bool `json:"listed,omitempty"`
	CapturedAt time.Time       `json:"capturedAt,omitzero"`
}

func (o objectOverlay) objects() []*manifest.Object {
	var objects []*manifest.Object
	for _, content := range o.Objects {
		objects = append(objects, &manifest.Object{Unstructured: unstructured.Unstructured{Object: content}})
	}
	return objects
}

func (s *Sandbox) readAccountOverlay() (*emulator.Overlay, error) {
	overlay := &emulator.Overlay{}
	_, err := s.folder.Read(store.AccountFile, overlay)
	return overlay, err
}

func (s *Sandbox) readObjectOverlay() (objectOverlay, error) {
	overlay := objectOverlay{Listed: map[string]bool{}}
	_, err := s.folder.Read(store.ObjectsFile, &overlay)
	return overlay, err
}

// Read returns the sandbox's account and state, in the ids of the account that was loaded.
func (s *Sandbox) Read(ctx context.Context) (input sim.Input, err error) {
	overlay, err := s.readAccountOverlay()
	if err != nil {
		return input, err
	}
	var state sim.Input
	var group errgroup.Group
	group.Go(func() (err error) {
		state, err = s.readState(ctx)
		return err
	})
	listing, err := s.emulator().List(ctx, overlay.Empty())
	if stateErr := group.Wait(); stateErr != nil {
		return input, stateErr
	} else if err != nil {
		return input, err
	}
	if input = state; !overlay.CapturedAt.IsZero() {
		input.CapturedAt = overlay.CapturedAt
	}
	respell(input.State, overlay)
	input.Account, err = overlay.View(ctx, "the sandbox", listing)
	return input, err
}

// readState returns the API server's objects, over those of the overlay.
func (s *Sandbox) readState(ctx context.Context) (input sim.Input, err error) {
	overlay, err := s.readObjectOverlay()
	if err != nil {
		return input, err
	}
	cluster, err := s.cluster(ctx)
	if err != nil {
		return input, err
	}
	stored, err := cluster.Read(ctx)
	if err != nil {
		return input, err
	}
	held := kube.Index(stored)
	input.State = append(slices.DeleteFunc(overlay.objects(), func(object *manifest.Object) bool { return held[kube.KeyOf(&object.Unstructured)] != nil }), stored...)
	input.Listed, input.CapturedAt = map[schema.GroupKind]bool{}, overlay.CapturedAt
	for _, kind := range kube.Kinds() {
		input.Listed[kind] = true
	}
	for kind, listed := range overlay.Listed {
		input.Listed[schema.ParseGroupKind(kind)] = listed
	}
	return input, nil
}

// KeptAside returns the objects that the overlay holds in place of the API server.
func (s *Sandbox) KeptAside() ([]*manifest.Object, error) {
	overlay, err := s.readObjectOverlay()
	return overlay.objects(), err
}

// Respell changes, in place, the emulator's ids in the specs of manifests to those of the account that was loaded.
func (s *Sandbox) Respell(manifests []*manifest.Object) error {
	overlay, err := s.readAccountOverlay()
	respell(manifests, overlay)
	return err
}

func respell(objects []*manifest.Object, overlay *emulator.Overlay) {
	ids := overlay.UserIDs()
	for _, object := range objects {
		emulator.Respell(object.Object["spec"], ids)
	}
}
