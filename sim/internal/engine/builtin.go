package engine

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The built-in kinds that several engines read.
var (
	ConfigMap = &Kind{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Plural: "configmaps", Namespaced: true}
	Secret    = &Kind{GroupKind: schema.GroupKind{Kind: "Secret"}, Plural: "secrets", Namespaced: true}
	// Deployment holds the controllers, whose settings and versions are read from it.
	Deployment = &Kind{
		GroupKind: schema.GroupKind{Group: "apps", Kind: "Deployment"}, Plural: "deployments", Namespaced: true,
		Needed:      func(object *unstructured.Unstructured) bool { return controllerOf(object) != "" },
		FoundByName: []string{KarpenterController, CAPAController, ClusterAPIController}, FoundByLabel: "app.kubernetes.io/name=" + KarpenterController,
	}
)
