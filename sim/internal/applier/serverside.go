package applier

import (
	"errors"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

var builtinTypes = sync.OnceValue(func() managedfields.TypeConverter { return applyconfigurations.NewTypeConverter(scheme.Scheme) })

// mergeByOwners runs the API server's field manager. It stands for Helm's own merge too, since the fields
// that Helm owns are those of its last release.
func (a Applier) mergeByOwners(request Request) (Merged, error) {
	gvk, server := request.Manifest.GroupVersionKind(), server{request}
	manager, err := managedfields.NewDefaultCRDFieldManager(server, server, server, server, gvk, gvk.GroupVersion(), "", nil)
	if err != nil {
		return Merged{}, err
	}
	entries, err := a.takeOver(entriesOf(request.AsRead))
	if err != nil {
		return Merged{}, err
	}
	live := request.Stored.DeepCopy()
	live.SetManagedFields(entries)
	delete(live.Object, "status")

	var merged Merged
	overrides := a.Tool == Helm || a.Manager == fluxManager || a.Manager == argoManager || a.Manager == "helm-controller"
	result, err := manager.Apply(live.DeepCopy(), request.Manifest.DeepCopy(), a.Manager, overrides)
	if apierrors.IsConflict(err) {
		merged.Conflict = err
		result, err = manager.Apply(live, request.Manifest.DeepCopy(), a.Manager, true)
	}
	if err != nil {
		return Merged{}, err
	}
	merged.Object = result.(*unstructured.Unstructured)
	merged.Object.SetManagedFields(nil)
	if status, has := request.Stored.Object["status"]; has {
		merged.Object.Object["status"] = runtime.DeepCopyJSONValue(status)
	}
	if a.Tool == Helm && request.Authored {
		merged.Doubt = "somebody else wrote it last, and Helm removes it only if its last release had it"
	}
	return merged, nil
}

// server is what the field manager asks of an API server: schemas and conversions. Defaults are left to admission.
type server struct{ Request }

func (s server) ObjectToTyped(object runtime.Object, options ...typed.ValidationOptions) (*typed.TypedValue, error) {
	if s.Typed != nil {
		return builtinTypes().ObjectToTyped(object, options...)
	}
	types, err := s.Types(object.GetObjectKind().GroupVersionKind().Version)
	if err != nil {
		return nil, err
	}
	if types == nil {
		types = managedfields.NewDeducedTypeConverter()
	}
	return types.ObjectToTyped(object, options...)
}

func (server) TypedToObject(value *typed.TypedValue) (runtime.Object, error) {
	return managedfields.NewDeducedTypeConverter().TypedToObject(value)
}

func (s server) ConvertToVersion(object runtime.Object, target runtime.GroupVersioner) (runtime.Object, error) {
	from := object.GetObjectKind().GroupVersionKind()
	to, known := target.KindForGroupVersionKinds([]schema.GroupVersionKind{from})
	if !known {
		return nil, fmt.Errorf("%s cannot be converted to %s", from, target.Identifier())
	}
	converted, err := s.Request.Convert(object.(*unstructured.Unstructured).DeepCopy(), to.Version)
	if err != nil {
		return nil, err
	}
	converted.SetGroupVersionKind(to)
	return converted, nil
}

func (server) Convert(_, _, _ any) error {
	return errors.ErrUnsupported
}

func (server) ConvertFieldLabel(schema.GroupVersionKind, string, string) (label, value string, err error) {
	return "", "", errors.ErrUnsupported
}

func (server) Default(runtime.Object) {}

func (server) New(gvk schema.GroupVersionKind) (runtime.Object, error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(gvk)
	return object, nil
}
