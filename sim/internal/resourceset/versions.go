package resourceset

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	addonsv1beta1 "sigs.k8s.io/cluster-api/api/addons/v1beta1" //nolint:staticcheck // still served
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/conversion"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
)

// versions goes between the two served versions of a kind and the one that the controller works in.
type versions[Hub conversion.Hub] struct {
	kind    string
	hub     func() Hub
	v1beta1 func() conversion.Convertible
}

var (
	setVersions = versions[*addonsv1.ClusterResourceSet]{
		kind:    "ClusterResourceSet",
		hub:     func() *addonsv1.ClusterResourceSet { return &addonsv1.ClusterResourceSet{} },
		v1beta1: func() conversion.Convertible { return &addonsv1beta1.ClusterResourceSet{} },
	}
	bindingVersions = versions[*addonsv1.ClusterResourceSetBinding]{
		kind:    "ClusterResourceSetBinding",
		hub:     func() *addonsv1.ClusterResourceSetBinding { return &addonsv1.ClusterResourceSetBinding{} },
		v1beta1: func() conversion.Convertible { return &addonsv1beta1.ClusterResourceSetBinding{} },
	}
)

func (v versions[Hub]) read(content *unstructured.Unstructured) (Hub, error) {
	hub := v.hub()
	if content.GroupVersionKind().Version != addonsv1beta1.GroupVersion.Version {
		return hub, engine.Decode(content, hub)
	}
	old := v.v1beta1()
	if err := engine.Decode(content, old); err != nil {
		return hub, err
	}
	return hub, old.ConvertTo(hub)
}

func (v versions[Hub]) write(hub Hub, version string) (*unstructured.Unstructured, error) {
	var typed runtime.Object = hub
	if version == addonsv1beta1.GroupVersion.Version {
		old := v.v1beta1()
		if err := old.ConvertFrom(hub); err != nil {
			return nil, err
		}
		typed = old
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return nil, err
	}
	content := &unstructured.Unstructured{Object: fields}
	content.SetAPIVersion(addonsv1.GroupVersion.Group + "/" + version)
	content.SetKind(v.kind)
	if status, _ := fields["status"].(map[string]any); len(status) == 0 {
		delete(fields, "status")
	}
	return content, nil
}

func (v versions[Hub]) convert(content *unstructured.Unstructured, version string) (*unstructured.Unstructured, error) {
	hub, err := v.read(content)
	if err != nil {
		return nil, err
	}
	return v.write(hub, version)
}
