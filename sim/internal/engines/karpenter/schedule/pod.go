package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/karpenter/pkg/utils/daemonset"
	podutils "sigs.k8s.io/karpenter/pkg/utils/pod"
	"sigs.k8s.io/karpenter/pkg/utils/resources"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
)

// podsAtOnce is how many pods one goroutine reads in a row.
const podsAtOnce = 500

// shape is a pod's spec without its node and its volumes. The replicas of a workload share one.
type shape struct {
	*wishes
	id       string
	spec     corev1.PodSpec
	requests corev1.ResourceList
	// keys are the topology keys of the constraints that must hold.
	keys []string
}

// pod is as little as it takes to make a Pod, since there are tens of thousands.
type pod struct {
	*shape
	// object is nil for a pod that does not exist yet.
	object          *engine.Object
	namespace, name string
	labels          map[string]string
	node            *node
	// movable is false for a pod that goes with its node, or has ended.
	movable bool
	// life is empty for a pod that does not exist yet.
	life life
	// mounts is nil until resolveVolumes has run.
	mounts *mounts
}

func (p *pod) String() string {
	return p.namespace + "/" + p.name
}

// typed returns a Pod with no volumes. Its spec is shared.
func (p *pod) typed() *corev1.Pod {
	typed := p.life.outline()
	typed.Namespace = p.namespace
	typed.Name = p.name
	typed.UID = types.UID(p.String()) // upstream's queue and caches go by it
	typed.Labels = p.labels
	typed.Spec = p.spec
	if p.node != nil {
		typed.Spec.NodeName = p.node.Name
	}
	return typed
}

// life is what tells whether a stored pod has to move when its node goes.
type life struct {
	deletion *metav1.Time
	owners   []metav1.OwnerReference
	phase    corev1.PodPhase
}

func lifeOf(object *engine.Object) life {
	content := object.Current.Object
	l := life{phase: corev1.PodPhase(fieldpath.Text(content, "status.phase"))}
	if fieldpath.Get(content, "metadata.deletionTimestamp") != nil {
		l.deletion = object.Current.GetDeletionTimestamp()
	}
	for _, owner := range fieldpath.Items(content, "metadata.ownerReferences") {
		l.owners = append(l.owners, metav1.OwnerReference{APIVersion: fieldpath.Text(owner, "apiVersion"), Kind: fieldpath.Text(owner, "kind")})
	}
	return l
}

func (l life) outline() *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{DeletionTimestamp: l.deletion, OwnerReferences: l.owners},
		Status:     corev1.PodStatus{Phase: l.phase},
	}
}

// reading is a stored pod on its way in.
type reading struct {
	pod
	// text spells the spec that makes its shape. It is empty for a pod that takes no room.
	text []byte
}

func (r *reading) read() error {
	r.life = lifeOf(r.object)
	typed := r.life.outline()
	spec := maps.Clone(fieldpath.Fields(r.object.Current.Object, "spec"))
	if podutils.IsTerminal(typed) || fieldpath.Text(spec, "nodeName") == "" {
		return nil
	}
	delete(spec, "nodeName")
	delete(spec, "volumes")
	if podutils.IsOwnedByDaemonSet(typed) {
		delete(spec, "affinity") // it names the node
	}
	r.namespace = r.object.Namespace
	r.name = r.object.Name
	r.labels = r.object.Current.GetLabels()
	r.movable = podutils.IsReschedulable(typed)
	var err error
	r.text, err = json.Marshal(spec)
	return err
}

func (w *World) loadPods(ctx context.Context) error {
	objects := w.run.List(controller.PodKind)
	slices.SortFunc(objects, func(a, b *engine.Object) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	readings := make([]reading, len(objects))
	for i, object := range objects {
		readings[i].object = object
	}
	err := engine.Each(ctx, slices.Collect(slices.Chunk(readings, podsAtOnce)), func(some []reading) error {
		for i := range some {
			if err := some[i].read(); err != nil {
				return unreadable(some[i].object, err)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i := range readings {
		if err := w.takePod(&readings[i]); err != nil {
			return unreadable(readings[i].object, err)
		}
	}
	return nil
}

func (w *World) takePod(r *reading) error {
	text := r.text
	r.text = nil
	r.node = w.fleet.byName[fieldpath.Text(r.object.Current.Object, "spec.nodeName")]
	if text == nil || r.node == nil {
		return nil
	}
	r.shape = w.shapes[string(text)]
	if r.shape == nil {
		var spec corev1.PodSpec
		if err := json.Unmarshal(text, &spec); err != nil {
			return err
		}
		r.shape = w.newShape(spec)
		w.shapes[string(text)] = r.shape
	}
	p := &r.pod
	p.node.pods = append(p.node.pods, p)
	w.fleet.byNamespace[p.namespace] = append(w.fleet.byNamespace[p.namespace], p)
	if len(beyondNode(antiAffinityKeys(&p.spec))) > 0 {
		w.fleet.guards = append(w.fleet.guards, p)
	}
	return nil
}

func (w *World) newShape(spec corev1.PodSpec) *shape {
	defaultResources(&spec)
	w.shapesMade++
	return &shape{
		id:       strconv.Itoa(w.shapesMade),
		spec:     spec,
		wishes:   w.wishesOf(&spec),
		requests: resources.RequestsForPods(&corev1.Pod{Spec: spec}),
		keys:     requiredKeys(&spec),
	}
}

// defaultResources does as the API server: a limit stands for a missing request, and a port of the host's network is a host port.
func defaultResources(spec *corev1.PodSpec) {
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			container := &containers[i]
			container.Resources.Requests = lo.Assign(container.Resources.Limits, container.Resources.Requests)
			for j := range container.Ports {
				port := &container.Ports[j]
				port.Protocol = cmp.Or(port.Protocol, corev1.ProtocolTCP)
				if spec.HostNetwork {
					port.HostPort = cmp.Or(port.HostPort, port.ContainerPort)
				}
			}
		}
	}
}

func (w *World) loadDaemons() error {
	for _, object := range w.run.List(controller.DaemonSetKind) {
		daemonSet := appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Namespace: object.Namespace, Name: object.Name}}
		spec := fieldpath.Fields(object.Current.DeepCopy().Object, "spec.template.spec")
		controller.TrimPodSpec(spec)
		if err := decode(spec, &daemonSet.Spec.Template.Spec); err != nil {
			return unreadable(object, err)
		}
		daemon := daemonset.PodForDaemonSet(&daemonSet)
		defaultResources(&daemon.Spec)
		w.daemons = append(w.daemons, daemon)
	}
	return nil
}
