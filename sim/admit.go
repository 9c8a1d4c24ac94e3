package sim

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/admission"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/diff"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
)

type kindVersion struct {
	kind    *engine.Kind
	version string
}

type lazySchema func() (*admission.Schema, error)

func (s *simulation) takeClusterSchemas() error {
	s.clusterSchemas = map[kindVersion]lazySchema{}
	for _, read := range s.input.State {
		if read.GroupVersionKind() != apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition") {
			continue
		}
		group, _, _ := unstructured.NestedString(read.Object, "spec", "group")
		name, _, _ := unstructured.NestedString(read.Object, "spec", "names", "kind")
		kind := kindOf(schema.GroupKind{Group: group, Kind: name})
		if kind == nil || kind.CRD == nil {
			continue
		}
		var crd apiextensionsv1.CustomResourceDefinition
		if err := engine.Decode(&read.Unstructured, &crd); err != nil {
			return fmt.Errorf("%s: reading the CRD %s: %w", read.Source(), read.GetName(), err)
		}
		for _, version := range crd.Spec.Versions {
			s.clusterSchemas[kindVersion{kind, version.Name}] = sync.OnceValues(func() (*admission.Schema, error) {
				return admission.NewSchema(&crd, &version)
			})
		}
	}
	return nil
}

func (s *simulation) schemaFor(kind *engine.Kind, object *unstructured.Unstructured) (*admission.Schema, error) {
	version := object.GroupVersionKind().Version
	if own, ok := s.clusterSchemas[kindVersion{kind, version}]; ok {
		return own()
	}
	return kind.Schema(version)
}

// admit gives an object its Stored and Current forms, or its rejections.
func (s *simulation) admit(ctx context.Context, object *engine.Object) error {
	if object.Kind.Role == engine.StateOnly {
		// There are thousands of these, and nothing but their status is ever replaced, so they are not copied in depth.
		object.Stored, object.Current = &object.State.Unstructured, &unstructured.Unstructured{Object: maps.Clone(object.State.Object)}
		return nil
	}
	if object.Manifest != nil {
		findLeftovers(object)
	}
	if object.Manifest != nil && object.Kind.CRD != nil {
		if served, err := s.schemaFor(object.Kind, &object.Manifest.Unstructured); err != nil {
			return err
		} else if served == nil {
			rejection := object.Kind.NoMatch(object.Manifest.GroupVersionKind())
			reject(object, rejection.Field, rejection.Message)
		}
	}
	if object.State != nil {
		if err := s.readStored(ctx, object); err != nil {
			return fmt.Errorf("%s: reading the stored %s/%s: %w", object.State.Source(), object.Kind.Kind, object.Name, err)
		}
	}
	if object.Edited() {
		if err := s.apply(ctx, object); err != nil {
			return fmt.Errorf("%s: applying %s/%s: %w", object.Manifest.Source(), object.Kind.Kind, object.Name, err)
		}
	}
	if object.Rejected() && object.Current != nil {
		object.Result.Object = object.Current.Object
	}
	if !object.Edited() {
		object.Current = object.Stored.DeepCopy()
	}
	return nil
}

func (s *simulation) readStored(ctx context.Context, object *engine.Object) error {
	stored, err := inManifestVersion(object, object.State.DeepCopy())
	if err != nil {
		return err
	}
	stored.SetNamespace(object.Namespace)
	stored.SetManagedFields(nil)
	object.Stored = stored
	if object.Kind.CRD == nil {
		return nil
	}
	served, err := s.schemaFor(object.Kind, stored)
	if err != nil {
		return err
	}
	if served == nil {
		return errors.New(object.Kind.NoMatch(stored.GroupVersionKind()).Message)
	}
	served.Default(stored)
	if object.Kind.Mutate != nil && len(object.Kind.Mutate(ctx, s.run, stored)) == 0 {
		served.Default(stored)
	}
	return nil
}

func inManifestVersion(object *engine.Object, content *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if !object.Edited() || object.Kind.Convert == nil || content == nil || content.GetAPIVersion() == object.Manifest.GetAPIVersion() {
		return content, nil
	}
	return object.Kind.Convert(content, object.Manifest.GroupVersionKind().Version)
}

func (s *simulation) apply(ctx context.Context, object *engine.Object) error {
	kind := object.Kind
	if err := merge(object); err != nil {
		return err
	}
	if deletion := object.Manifest.GetDeletionTimestamp(); deletion != nil && kind.KeepsDeletion {
		object.Current.SetDeletionTimestamp(deletion)
	}
	served, err := s.schemaFor(kind, object.Current)
	if err != nil || served == nil {
		return err
	}
	request := admission.Request{Object: object.Current, Old: object.Stored}
	if kind.Mutate != nil {
		request.Mutate = func() field.ErrorList { return kind.Mutate(ctx, s.run, object.Current) }
	}
	if kind.Validate != nil {
		request.Validate = func() field.ErrorList { return kind.Validate(ctx, s.run, object) }
	}
	refusals, err := served.Admit(ctx, request)
	for _, refusal := range refusals {
		reject(object, refusal.Field, refusal.Message)
	}
	return err
}

// merge makes Current what kubectl apply would send.
func merge(object *engine.Object) error {
	written := admission.WithoutServerFields(&object.Manifest.Unstructured)
	written.SetNamespace(object.Namespace)
	if object.Stored == nil {
		object.Current = written
		return nil
	}
	lastApplied, err := admission.LastApplied(&object.State.Unstructured)
	if err != nil {
		return err
	}
	if lastApplied, err = inManifestVersion(object, lastApplied); err != nil {
		return err
	}
	if object.Current, err = admission.Apply(lastApplied, written, object.Stored); err != nil {
		return err
	}
	if lastApplied == nil && object.Kind.InPlans() && object.Kind.Mutate == nil { // a webhook's defaults would pass for such fields
		noteKeptFields(object, written)
	}
	return nil
}

// noteKeptFields warns of the one way in which the merge depends on the tool that applies.
func noteKeptFields(object *engine.Object, written *unstructured.Unstructured) {
	defaulted := written.DeepCopy()
	if served, _ := object.Kind.Schema(written.GroupVersionKind().Version); served != nil {
		served.Default(defaulted)
	}
	var kept []string
	for _, difference := range diff.Spec(object.Current.Object["spec"], defaulted.Object["spec"], object.Kind.Unordered) {
		if difference.After == nil {
			kept = append(kept, difference.Path)
		}
	}
	if len(kept) > 0 {
		object.Unchecked("the removal of "+engine.Listed(kept),
			"the stored object has no last-applied annotation, so kubectl apply keeps what the manifest leaves out; Helm and server-side apply may remove it")
	}
}
