package karpenter

import (
	"cmp"
	"context"
	"fmt"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/drift"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/schedule"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// mostPoolsFollowed keeps the answer about a pod short.
const mostPoolsFollowed = 3

// followPod leads on to the pools that would take the pod or, if none does, to those that it was meant for.
func (c *chain) followPod(ctx context.Context) error {
	placement, err := placeWorkload(ctx, c.world, c.run.Focus)
	if err != nil {
		return err
	}
	var pools []*schedule.Offer
	for _, group := range placement.Groups {
		if group.Offer == nil {
			continue
		}
		pools = append(pools, group.Offer)
		if err := c.blameClaim(ctx, group.Offer); err != nil {
			return err
		}
	}
	for _, fault := range placement.Faults {
		if fault.Suits() {
			pools = append(pools, fault.Offer)
		}
	}
	pools = lo.Slice(pools, 0, mostPoolsFollowed)
	for _, pool := range pools {
		if err := c.blamePool(ctx, pool); err != nil {
			return err
		}
	}
	for _, pool := range pools {
		c.blameClass(pool.Class)
	}
	return nil
}

// blameClaim looks for the node that Karpenter has asked for already.
func (c *chain) blameClaim(ctx context.Context, pool *schedule.Offer) error {
	claim, err := drift.StuckAtStart(ctx, c.run, pool.Name)
	if claim == nil {
		return err
	}
	c.run.Focus.Result.Verdict = report.NotReady
	c.run.Focus.Find(podWaits, report.Finding{
		Condition: string(corev1.PodScheduled),
		Message:   fmt.Sprintf("NodePool %s takes it, but the pool's newest nodes do not start, as NodeClaim %s shows", pool.Name, claim.Name),
	})
	c.addCause(claim)
	return nil
}

// mostPending bounds the runs of the scheduler in a survey.
const mostPending = 100

// placePending gives a result to the first pod of each owner that waits for a node.
func placePending(ctx context.Context, run *engine.Run, world *schedule.World) error {
	if len(run.List(controller.PoolKind)) == 0 {
		return nil
	}
	var byOwner engine.Groups[string, *engine.Object]
	for _, pod := range run.List(controller.PodKind) {
		content := pod.Current.Object
		if pod.Kind == controller.PodKind && isPending(content) && fieldpath.Text(content, "spec.nodeName") == "" {
			byOwner.Add(pod.Namespace+"/"+cmp.Or(fieldpath.Text(content, "metadata.ownerReferences[0].name"), pod.Name), pod)
		}
	}
	placed := 0
	for _, pods := range byOwner.All() {
		if placed++; placed > mostPending {
			run.Unchecked("some pending pods", fmt.Sprintf("only those of the first %d owners are simulated", mostPending))
			break
		}
		first := pods[0]
		first.Subject = true
		if _, err := placeWorkload(ctx, world, first); err != nil {
			return fmt.Errorf("finding a node for %s: %w", first, err)
		}
		if len(pods) > 1 {
			first.Unchecked(report.Count(len(pods)-1, "other pending pod")+" of its owner", "only the first is simulated")
		}
	}
	return nil
}

func isPending(pod map[string]any) bool {
	return fieldpath.Text(pod, "status.phase") == string(corev1.PodPending)
}
