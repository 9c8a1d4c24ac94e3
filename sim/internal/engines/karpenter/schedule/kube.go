package schedule

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
)

// kube answers the reads of upstream's scheduler from the world.
type kube struct {
	client.Client
	world *World
	// superseded picks the pods that are taken to be gone. It may be nil.
	superseded func(*pod) bool
}

func (k *kube) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	var object *engine.Object
	switch into := into.(type) {
	case *corev1.Node:
		if n := k.world.fleet.byName[key.Name]; n != nil {
			*into = n.Node
			return nil
		}
	case *corev1.PersistentVolumeClaim:
		if claim := k.world.claims[key.String()]; claim != nil {
			*into = *claim
			return nil
		}
	case *corev1.PersistentVolume: // upstream asks with the pod's namespace, which a real client drops
		object = k.world.run.Get(controller.VolumeKind, "", key.Name)
	case *storagev1.StorageClass:
		object = k.world.run.Get(controller.StorageClassKind, "", key.Name)
	}
	if object == nil {
		return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
	}
	return object.Decode(into)
}

func (k *kube) List(_ context.Context, into client.ObjectList, opts ...client.ListOption) error {
	options := (&client.ListOptions{LabelSelector: labels.Everything()}).ApplyOptions(opts)
	switch into := into.(type) {
	case *corev1.PodList:
		selected := lo.Filter(k.pods(options), func(p *pod, _ int) bool {
			return options.LabelSelector.Matches(labels.Set(p.labels)) && k.counts(p)
		})
		into.Items = lo.Map(selected, func(p *pod, _ int) corev1.Pod { return *p.typed() })
	case *corev1.NamespaceList: // they are not read, so each has only the label that all have
		for _, name := range slices.Sorted(maps.Keys(k.world.fleet.byNamespace)) {
			if options.LabelSelector.Matches(labels.Set{corev1.LabelMetadataName: name}) {
				into.Items = append(into.Items, corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
			}
		}
	default:
		return fmt.Errorf("the simulator cannot list a %T", into)
	}
	return nil
}

func (k *kube) counts(p *pod) bool {
	return k.superseded == nil || !k.superseded(p)
}

func (k *kube) pods(options *client.ListOptions) []*pod {
	if options.FieldSelector == nil {
		return k.world.fleet.byNamespace[options.Namespace]
	}
	name, _ := options.FieldSelector.RequiresExactMatch("spec.nodeName")
	if n := k.world.fleet.byName[name]; n != nil {
		return n.pods
	}
	return nil
}
