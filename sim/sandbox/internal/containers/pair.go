package containers

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Pair is the kind cluster and the LocalStack of one sandbox.
type Pair struct {
	Runtime Runtime
	// Name holds the sandbox's random id, so nothing of anybody else's has it.
	Name                       string
	NodeImage, LocalStackImage string
	// Port is LocalStack's on 127.0.0.1. With 0 the engine picks a free one.
	Port       int
	Kubeconfig string
	// Healthy asks LocalStack whether it serves.
	Healthy func(ctx context.Context, endpoint string) error
	// Progress hears of each step, from two goroutines.
	Progress func(part, step string)
}

func (p Pair) nodeLabel() string       { return "io.x-k8s.kind.cluster=" + p.Name }
func (p Pair) localStackLabel() string { return "kubectl-nodeclass.sandbox=" + p.Name }
func (p Pair) localStackName() string  { return p.Name + "-localstack" }

// Create starts both side by side, and returns LocalStack's endpoint. After a failure the caller must call Remove.
func (p Pair) Create(ctx context.Context) (endpoint string, err error) {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return p.createCluster(ctx) })
	group.Go(func() (err error) {
		if err = p.runLocalStack(ctx); err == nil {
			endpoint, err = p.awaitLocalStack(ctx)
		}
		return err
	})
	err = group.Wait()
	return endpoint, err
}

// Resume starts containers that have stopped. It returns no endpoint if one of them is gone.
func (p Pair) Resume(ctx context.Context) (endpoint string, err error) {
	nodes, err := p.Runtime.labelled(ctx, p.nodeLabel())
	if err != nil {
		return "", err
	}
	emulators, err := p.Runtime.labelled(ctx, p.localStackLabel())
	if err != nil || len(nodes) == 0 || len(emulators) == 0 {
		return "", err
	}
	if _, err := p.Runtime.run(ctx, slices.Concat([]string{"start"}, nodes, emulators)...); err != nil {
		return "", fmt.Errorf("starting the sandbox's containers: %w", err)
	}
	return p.awaitLocalStack(ctx)
}

// Remove removes the containers that carry this sandbox's labels, with their volumes.
func (p Pair) Remove(ctx context.Context) error {
	if err := p.Runtime.remove(ctx, p.nodeLabel(), p.localStackLabel()); err != nil {
		return fmt.Errorf("removing the sandbox's containers: %w", err)
	}
	return nil
}
