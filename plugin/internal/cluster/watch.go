package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/redact"
)

// A server that ends every watch at once must not be asked in a tight loop.
const watchPause = 200 * time.Millisecond

func retries() wait.Backoff {
	return wait.Backoff{Duration: watchPause, Factor: 2, Jitter: 0.1, Steps: 10, Cap: 10 * time.Second}
}

// follow keeps one feed of a mirror up to date until the context ends. An informer would hide that the connection is lost.
func (c *Client) follow(ctx context.Context, f *feed) {
	backoff := retries()
	for {
		started := time.Now()
		err := c.listAndWatch(ctx, f)
		if ctx.Err() != nil {
			return
		}
		if !apierrors.IsResourceExpired(err) && !apierrors.IsGone(err) {
			f.fail(c.explain("watching "+f.query.Kind.Resource(), err))
		}
		if time.Since(started) > backoff.Cap {
			backoff = retries()
		}
		if !sleep(ctx, backoff.Step()) {
			return
		}
		if IsNotServed(err) || apierrors.IsNotFound(err) {
			c.discovered.Clear() // its CRD may have come or gone
		}
	}
}

func (c *Client) listAndWatch(ctx context.Context, f *feed) error {
	version, err := c.resolve(ctx, f.query.Kind, f.query.Version)
	if err != nil {
		return err
	}
	objects, from, err := c.list(ctx, version, f.query)
	if err != nil {
		return err
	}
	f.replace(objects)
	for {
		if from, err = c.watchOnce(ctx, version, f, from); err != nil {
			return err
		}
		if !sleep(ctx, watchPause) {
			return ctx.Err()
		}
		// A watch that cannot connect ends without an error, so ask whether the server is still there.
		if _, err := body(c.rest.Get().AbsPath("/version").Do(ctx)); err != nil && !apierrors.IsForbidden(err) {
			return err
		}
	}
}

// watchOnce reads events until the server ends the watch, and returns the version to go on from.
func (c *Client) watchOnce(ctx context.Context, version schema.GroupVersion, f *feed, from string) (string, error) {
	stream, err := c.selecting(version, f.query).Param("watch", "true").Param("allowWatchBookmarks", "true").Param("resourceVersion", from).Watch(ctx)
	if err != nil {
		return from, err
	}
	defer stream.Stop()
	for event := range stream.ResultChan() {
		if event.Type == watch.Error {
			return from, apierrors.FromObject(event.Object)
		}
		content, ok := event.Object.(*unstructured.Unstructured)
		if !ok {
			return from, errors.New("the server sent an event without an object")
		}
		if from = content.GetResourceVersion(); event.Type != watch.Bookmark {
			gone := event.Type == watch.Deleted || !f.query.Keeps(content)
			redact.TrimNumerous(content)
			f.apply(&manifest.Object{Unstructured: *content}, gone)
		}
	}
	return from, nil
}

// Ping returns an error if the server takes too long to answer. A refusal is an answer.
func (c *Client) Ping(ctx context.Context, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	c.rest.Get().AbsPath("/version").Do(ctx)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("the cluster at %s has not answered for %s", c.Server, patience)
	}
	return nil
}

func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// Watch mirrors the answers to some queries until the context ends. It returns at once.
// Each query is listed, watched, and listed again when its watch expires or its connection is back.
func (c *Client) Watch(ctx context.Context, queries []lookup.Query) *Mirror {
	m := &Mirror{changed: make(chan struct{}, 1)}
	for _, query := range queries {
		m.feeds = append(m.feeds, &feed{mirror: m, query: query, err: ErrPending})
	}
	for _, f := range m.feeds {
		go c.follow(ctx, f)
	}
	return m
}
