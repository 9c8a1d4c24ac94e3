package drift

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/utils/resources"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/schedule"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// foresee gives each drifted claim what blocks it, and each that goes its move. claims are by the name of their pool.
func (p *pacer) foresee(ctx context.Context, claims map[string][]*claim, deleted []*claim) error {
	if p.cluster.Run.Verifying {
		return nil
	}
	var free []*claim
	drifted := false
	for _, name := range slices.Sorted(maps.Keys(claims)) {
		for _, c := range claims[name] {
			if c.replacement.Reason == "" {
				continue
			}
			drifted = true
			offer := p.world.Offer(ctx, name)
			blocker, err := p.blocker(ctx, offer, c, claims[name])
			if err != nil {
				return err
			}
			c.replacement.BlockedBy = blocker
			if blocker == "" && !offer.Static() { // the pods of a static pool are not simulated
				free = append(free, c)
			}
		}
	}
	if (drifted || len(deleted) > 0) && !p.world.KnowsPods() {
		p.noteMissingPods()
	}
	if err := p.movePods(ctx, free, deleted); err != nil {
		return err
	}
	for _, c := range free {
		c.replacement.BlockedBy = p.schedulingBlocker(ctx, c)
	}
	return nil
}

func (p *pacer) noteMissingPods() {
	run := p.cluster.Run
	why := "the state has no Pods"
	if len(run.All(controller.PodKind)) > 0 {
		why = "the state has only some of the cluster's Pods"
	}
	run.Unchecked("pods and PodDisruptionBudgets that block a replacement", why)
}

// blocker names what keeps Karpenter from taking a claim's node for a candidate, or is "".
func (p *pacer) blocker(ctx context.Context, offer *schedule.Offer, c *claim, ofPool []*claim) (string, error) {
	annotations := c.Annotations
	if node := p.nodeOf(c); node != nil {
		annotations = node.Current.GetAnnotations()
	}
	if annotations[karpv1.DoNotDisruptAnnotationKey] == "true" {
		return "do-not-disrupt on the node", nil
	}
	if c.awaits(karpv1.ConditionTypeInitialized) {
		return "its node, which is not initialized", nil
	}
	if c.Spec.TerminationGracePeriod == nil {
		if blocker, err := p.podBlocker(ctx, c); blocker != "" || err != nil {
			return blocker, err
		}
	}
	if spare, limited := spareNodes(offer.Pool, ofPool); limited && spare <= 0 && !p.cluster.Scheduling.TerminatesFirst {
		return fmt.Sprintf("the limits.nodes of the static NodePool %s, which leaves no room for a replacement", offer.Name), nil
	}
	if offer.Static() {
		return offer.Frozen(ctx), nil
	}
	return "", nil
}

// spareNodes is how many replacements a static pool may have beside its nodes.
func spareNodes(pool *controller.Pool, claims []*claim) (spare int, limited bool) {
	limit, limited := pool.Spec.Limits[resources.Node]
	if !limited || pool.Spec.Replicas == nil {
		return 0, false
	}
	leaving := lo.CountBy(claims, func(c *claim) bool { return !c.DeletionTimestamp.IsZero() })
	return int(limit.Value()-*pool.Spec.Replicas) - leaving, true
}

// podBlocker names what keeps a pod of a claim's node from being evicted, or is "".
func (p *pacer) podBlocker(ctx context.Context, c *claim) (string, error) {
	holds, err := p.world.Holds(ctx, c.object.Name)
	if len(holds) == 0 {
		return "", err
	}
	return holds[0].String(), nil
}

func (p *pacer) movePods(ctx context.Context, drifted, deleted []*claim) error {
	run := p.cluster.Run
	all := slices.Concat(drifted, deleted)
	if len(all) == 0 || !p.world.KnowsPods() && len(run.All(controller.PodKind)) == 0 {
		return nil
	}
	moves, err := p.world.Vacate(ctx, claimNames(drifted), claimNames(deleted))
	if err != nil {
		return fmt.Errorf("finding places for the pods of nodes that go: %w", err)
	}
	if run.Unread(controller.DaemonSetKind) {
		run.Unchecked("what DaemonSets take of a new node", "they were denied, or the snapshot is an older one, which lacks most Pods too")
	}
	noted := map[report.Unchecked]bool{}
	for _, c := range all {
		c.move = moves[c.Name]
		p.doubtIfReserved(c)
		for _, lack := range c.move.Unchecked {
			if !noted[lack] {
				noted[lack] = true
				run.Unchecked(lack.What, lack.Why)
			}
		}
	}
	return nil
}

// doubtIfReserved is for a node that may go first, and so free the very slot of its reservation that its pods lack.
func (p *pacer) doubtIfReserved(c *claim) {
	if !p.cluster.Scheduling.TerminatesFirst || c.Labels[karpv1.CapacityTypeLabelKey] != karpv1.CapacityTypeReserved {
		return
	}
	for i := range c.move.Stranded {
		c.move.Stranded[i].Doubt = "with TerminateFirstDrift its node may go first and free a reserved slot, which the linked scheduler cannot tell"
	}
}

func claimNames(claims []*claim) []string {
	return lo.Map(claims, func(c *claim, _ int) string { return c.Name })
}

func (p *pacer) schedulingBlocker(ctx context.Context, c *claim) string {
	if pod := c.stranded(); pod != nil && pod.Doubt == "" {
		return spellStranded(*pod)
	}
	offer := p.world.Offer(ctx, c.Labels[karpv1.NodePoolLabelKey])
	empty := c.move != nil && c.move.Known && p.world.KnowsPods()
	if empty && offer.HasTypes() && eagerness(offer.NodePool) > 0 {
		return "" // if it is frozen, consolidation removes it
	}
	return offer.Frozen(ctx)
}

// stranded returns a pod of the claim's node that fits nowhere else, and one of which that is certain if there is one, or nil.
func (c *claim) stranded() *schedule.Stranded {
	if c.move == nil || len(c.move.Stranded) == 0 {
		return nil
	}
	certain := slices.IndexFunc(c.move.Stranded, func(pod schedule.Stranded) bool { return pod.Doubt == "" })
	return &c.move.Stranded[max(certain, 0)]
}

func podName(pod schedule.Stranded) string {
	return pod.Pod.Namespace + "/" + pod.Pod.Name
}

func spellStranded(pod schedule.Stranded) string {
	return fmt.Sprintf("the pod %s, which fits nowhere else (%s)", podName(pod), pod.Why)
}

// raiseStranded gives one finding for each reason for which pods keep the nodes of a pool from going.
func raiseStranded(pool *controller.Pool, holder *engine.Object, claims []*claim) {
	type reason struct{ why, doubt string }
	var byReason engine.Groups[reason, string]
	for _, c := range claims {
		if pod := c.stranded(); pod != nil {
			byReason.Add(reason{pod.Why, pod.Doubt}, podName(*pod))
		}
	}
	for key, pods := range byReason.All() {
		nodes := fmt.Sprintf("%s of NodePool %s", report.Count(len(pods), "drifted node"), pool.Name)
		fate := report.Agree(len(pods), "stays", "stay")
		if key.doubt != "" {
			fate = "may stay"
		}
		message := fmt.Sprintf("%s %s, since %s %s nowhere else. %s", nodes, fate, engine.Listed(pods), report.Agree(len(pods), "fits", "fit"), sentence(key.why))
		if key.doubt != "" {
			message += ". That is not certain, since " + key.doubt
		}
		raiseOnHolder(pool, holder, podsStranded, report.Finding{Field: "spec", Message: message})
	}
}

// sentence gives a clause a capital.
func sentence(clause string) string {
	return strings.ToUpper(clause[:1]) + clause[1:]
}
