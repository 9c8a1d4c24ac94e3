package kube

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

// Changes collects what happens to the cluster's objects.
type Changes struct {
	// Arrived gets a value when there is something for ByOthers to look at.
	Arrived chan struct{}

	mu   sync.Mutex
	seen []revision
	own  map[revision]bool
}

// Watch follows the objects of all Kinds until ctx ends. It returns once it would miss nothing.
func (c *Cluster) Watch(ctx context.Context) (*Changes, error) {
	config := rest.CopyConfig(c.config)
	config.Timeout = 0
	client, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	changes := &Changes{Arrived: make(chan struct{}, 1), own: map[revision]bool{}}
	var synced []cache.InformerSynced
	for _, resource := range resources() {
		_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ObjectType: &metav1.PartialObjectMetadata{}, Handler: changes.handler(),
			ListerWatcher: &cache.ListWatch{
				ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
					return client.Resource(resource).List(ctx, options)
				},
				WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
					return client.Resource(resource).Watch(ctx, options)
				},
			},
		})
		go informer.RunWithContext(ctx)
		synced = append(synced, informer.HasSynced)
	}
	syncing, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if !cache.WaitForCacheSync(syncing.Done(), synced...) {
		return nil, c.explain("starting to watch the sandbox", syncing.Err())
	}
	return changes, nil
}

func (c *Changes) handler() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(object any, atStart bool) {
			if !atStart {
				c.add(revisionOf(object.(metav1.Object)))
			}
		},
		UpdateFunc: func(_, object any) { c.add(revisionOf(object.(metav1.Object))) },
		DeleteFunc: func(any) { c.add(revision{}) },
	}
}

func (c *Changes) add(version revision) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.seen = append(c.seen, version)
	select {
	case c.Arrived <- struct{}{}:
	default:
	}
}

// Expect takes the cluster's writes for ours, so that they start no new pass.
func (c *Changes) Expect(cluster *Cluster) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for version := range cluster.written {
		c.own[version] = true
	}
}

// ByOthers reports whether somebody else has changed an object since the last call.
func (c *Changes) ByOthers() (changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, version := range c.seen {
		changed = changed || !c.own[version]
		delete(c.own, version)
	}
	c.seen = nil
	return changed
}
