package world

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Explanation is what the engines say of one object.
type Explanation struct {
	// Result is nil for a kind that no engine explains.
	Result *report.Result
	// Cause is the object to which its trouble leads on, or the zero Ref.
	Cause manifest.Ref
	// Caveats concern the whole simulation.
	Caveats []report.Unchecked
	Err     error

	Documents []report.Document
	// NoDocuments says why there are none.
	NoDocuments string
}

// Planned returns what a preview already knows of an object.
func (w *World) Planned(ref manifest.Ref) (result *report.Result, change *report.Change) {
	if w.Plan == nil {
		return nil, nil
	}
	at := slices.IndexFunc(w.Plan.Changes, func(c report.Change) bool {
		return c.Kind == ref.Kind && c.Namespace == ref.Namespace && c.Name == ref.Name
	})
	if at >= 0 {
		change = &w.Plan.Changes[at]
	}
	return w.results[ref], change
}

// Explain simulates one object, and renders it if asked to.
func (w *World) Explain(ctx context.Context, ref manifest.Ref, render bool) (explained Explanation) {
	input, target := w.Input, sim.Target{Kind: ref.Kind, Name: ref.Name}
	if !w.Preview {
		input.Manifests = nil
	}
	if _, err := inventory.KindNamed(target.Kind); err != nil {
		return Explanation{Result: w.results[ref], NoDocuments: "This kind has nothing to render."}
	}
	input = inNamespace(input, ref.Namespace)
	if explained.Result = w.results[ref]; explained.Result != nil {
		explained.Caveats = w.Plan.Unchecked
	} else if why, err := sim.Why(ctx, input, target); err != nil {
		return Explanation{Err: err, NoDocuments: err.Error()}
	} else {
		explained.Result, explained.Caveats = &why.Results[0], why.Unchecked
		if len(why.Results) > 1 {
			cause := why.Results[1]
			explained.Cause = manifest.Ref{GroupKind: schema.FromAPIVersionAndKind(cause.APIVersion, cause.Kind).GroupKind(), Namespace: cause.Namespace, Name: cause.Name}
		}
	}
	if render {
		explained.Documents, explained.NoDocuments = documents(ctx, input, target)
	}
	return explained
}

func documents(ctx context.Context, input sim.Input, target sim.Target) ([]report.Document, string) {
	rendered, err := sim.Render(ctx, input, target, sim.RenderOptions{})
	if _, ok := errors.AsType[*sim.NothingToRenderError](err); ok {
		return nil, err.Error() + ". The overview says why."
	} else if err != nil {
		return nil, err.Error()
	}
	return rendered, ""
}

// inNamespace points an input at a target's namespace. That is also the default of objects that name none, so those get the old one first.
func inNamespace(input sim.Input, namespace string) sim.Input {
	fallback := cmp.Or(input.Namespace, "default")
	if namespace == "" || namespace == fallback {
		input.Namespace = fallback
		return input
	}
	place := func(objects []*manifest.Object) []*manifest.Object {
		objects = slices.Clone(objects)
		for i, object := range objects {
			if kind, _ := inventory.KindOf(object.Ref().GroupKind); kind.Namespaced && object.GetNamespace() == "" {
				placed := *object
				placed.Unstructured = *object.DeepCopy()
				placed.SetNamespace(fallback)
				objects[i] = &placed
			}
		}
		return objects
	}
	input.Namespace, input.Manifests, input.State = namespace, place(input.Manifests), place(input.State)
	return input
}
