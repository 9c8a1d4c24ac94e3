package resourceset

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/clusterapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/payload"
)

// fleet is the sets, their resources, the Clusters and the bindings of one run, indexed.
type fleet struct {
	run *engine.Run
	// sets are in input order.
	sets     []*set
	setNamed map[objectName]*set
	// clusters are by namespace, and in the order of their names.
	clusters map[string][]*cluster
	sources  map[sourceName]*source
	// namesakes holds the ConfigMaps and Secrets by name alone, and neighbours their names by namespace and kind.
	namesakes  map[string][]*engine.Object
	neighbours map[sourceName][]string
	bindings   map[objectName]*binding
	// bindingsOf holds, for each set, the bindings that mention it before the run.
	bindingsOf map[objectName][]*binding
}

type objectName struct{ namespace, name string }

type sourceName struct {
	namespace string
	addonsv1.ResourceRef
}

type cluster struct {
	clusterapi.Cluster
	labels   labels.Set
	deleting bool
}

// source is a ConfigMap or Secret that some set lists.
type source struct {
	sourceName
	// object is nil if it is absent or not at hand.
	object *engine.Object
	// absent means that it is known not to exist.
	absent bool
	contents
	items []item
	// edited means that a manifest creates it or changes its contents.
	edited   bool
	listedBy []*set
}

func (s *source) String() string {
	return s.Kind + " " + s.Name
}

var sourceKinds = map[string]*engine.Kind{engine.ConfigMap.Kind: engine.ConfigMap, engine.Secret.Kind: engine.Secret}

func readFleet(ctx context.Context, run *engine.Run) (*fleet, error) {
	f := &fleet{
		run: run, setNamed: map[objectName]*set{}, clusters: map[string][]*cluster{}, sources: map[sourceName]*source{},
		namesakes: map[string][]*engine.Object{}, neighbours: map[sourceName][]string{},
		bindings: map[objectName]*binding{}, bindingsOf: map[objectName][]*binding{},
	}
	f.readClusters()
	for _, object := range slices.Concat(run.List(setKind), run.Pruned(setKind)) {
		if err := f.readSet(object); err != nil {
			return nil, fmt.Errorf("%s: reading %s/%s: %w", object.SourceOf(""), setKind.Kind, object.Name, err)
		}
	}
	for _, object := range run.List(bindingKind) {
		if err := f.readBinding(object); err != nil {
			return nil, fmt.Errorf("%s: reading %s/%s: %w", object.SourceOf(""), bindingKind.Kind, object.Name, err)
		}
	}
	for _, object := range slices.Concat(run.List(engine.ConfigMap), run.List(engine.Secret)) {
		place := sourceName{object.Namespace, addonsv1.ResourceRef{Kind: object.Kind.Kind}}
		f.namesakes[object.Name] = append(f.namesakes[object.Name], object)
		f.neighbours[place] = append(f.neighbours[place], object.Name)
	}
	return f, engine.Each(ctx, slices.Collect(maps.Values(f.sources)), func(s *source) error {
		s.read()
		return nil
	})
}

func (f *fleet) readClusters() {
	objects := f.run.List(clusterapi.ClusterKind)
	slices.SortFunc(objects, func(a, b *engine.Object) int { return strings.Compare(a.Name, b.Name) })
	for _, object := range objects {
		f.clusters[object.Namespace] = append(f.clusters[object.Namespace], &cluster{
			Cluster: clusterapi.ReadCluster(object), labels: object.Current.GetLabels(), deleting: object.Current.GetDeletionTimestamp() != nil,
		})
	}
}

func (f *fleet) readSet(object *engine.Object) error {
	content := object.Current
	if content == nil {
		content = object.Stored
	}
	typed, err := setConversion.ToHub(content)
	if err != nil {
		return err
	}
	s := &set{Object: object, typed: typed, version: content.GroupVersionKind().Version}
	if s.selector, err = metav1.LabelSelectorAsSelector(&typed.Spec.ClusterSelector); err != nil || s.selector.Empty() {
		s.selector = labels.Nothing() // only a stored set gets here, and it selects no Cluster
	}
	for _, c := range f.clusters[object.Namespace] {
		if !c.deleting && s.selector.Matches(c.labels) {
			s.clusters = append(s.clusters, c)
		}
	}
	s.listedToday = s.storedResources()
	for _, ref := range typed.Spec.Resources {
		listed := f.source(sourceName{object.Namespace, ref})
		listed.listedBy = append(listed.listedBy, s)
		s.sources = append(s.sources, listed)
	}
	f.sets, f.setNamed[objectName{object.Namespace, object.Name}] = append(f.sets, s), s
	return nil
}

func (f *fleet) source(name sourceName) *source {
	if f.sources[name] == nil {
		found := &source{sourceName: name}
		if kind := sourceKinds[name.Kind]; kind != nil {
			found.object = payload.Find(f.run, kind, name.namespace, name.Name)
			found.absent = found.object == nil && f.run.Covered[kind.GroupKind]
		}
		f.sources[name] = found
	}
	return f.sources[name]
}

func (s *source) read() {
	if s.object == nil {
		return
	}
	s.contents = summarize(s.object.Current)
	s.items = s.contents.items()
	if s.edited = s.object.Edited(); s.edited && s.object.Stored != nil {
		old := summarize(s.object.Stored)
		s.edited = old.hash != s.hash || old.secretType != s.secretType || old.unreadable() != s.unreadable()
	}
}

// knowsClusters reports whether the inputs say anything of Clusters, if only that there are none.
func (f *fleet) knowsClusters() bool {
	return len(f.clusters) > 0 || f.run.Covered[clusterapi.ClusterKind.GroupKind]
}
