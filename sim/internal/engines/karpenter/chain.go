package karpenter

import (
	"context"
	"fmt"
	"slices"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/drift"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/schedule"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const classRefField = "spec.template.spec.nodeClassRef.name"

// chain leads from what why asks about to its causes: pod, NodeClaim, pool, class.
type chain struct {
	run     *engine.Run
	cluster *controller.Cluster
	world   *schedule.World
	pools   map[string][]*controller.Pool
	// pool and class are those of a node or a pool in the focus. What is not at hand is nil.
	pool  *controller.Pool
	class *engine.Object
}

// newChain makes the classes that it may lead to subjects, so that they get simulated.
func newChain(cluster *controller.Cluster, world *schedule.World, pools map[string][]*controller.Pool) *chain {
	run := cluster.Run
	c := &chain{run: run, cluster: cluster, world: world, pools: pools}
	if !c.asked() {
		return c
	}
	switch kind := run.Focus.Kind; {
	case kind == controller.PoolKind:
		c.link(run.Focus.Name, "")
	case kind == controller.ClaimKind || kind == controller.NodeKind:
		if claim := drift.ClaimInFocus(run); claim != nil {
			c.link(claim.Current.GetLabels()[karpv1.NodePoolLabelKey], fieldpath.Text(claim.Current.Object, "spec.nodeClassRef.name"))
		}
	case hasPods(kind):
		for _, class := range run.List(controller.ClassKind) {
			class.Subject = len(pools[class.Name]) > 0
		}
	}
	return c
}

func (c *chain) asked() bool {
	focus := c.run.Focus
	return focus != nil && !focus.Rejected() && (c.run.Explaining || focus.Kind.Explained)
}

func (c *chain) link(poolName, className string) {
	c.pool = controller.PoolNamed(c.pools, poolName)
	if c.pool != nil {
		className = c.pool.ClassName()
	}
	c.class = c.run.Get(controller.ClassKind, "", className)
	if c.class != nil {
		c.class.Subject = true
	}
}

// follow explains the focus, and names the links that are in trouble as the causes of its own. The classes have been simulated.
func (c *chain) follow(ctx context.Context) error {
	if !c.asked() {
		return nil
	}
	switch focus := c.run.Focus; focus.Kind {
	case controller.ClassKind:
		return drift.Survey(ctx, c.cluster, c.world, c.pools[focus.Name])
	case controller.PoolKind:
		return c.followPool(ctx)
	case controller.ClaimKind, controller.NodeKind:
		return c.followNode(ctx)
	default:
		if hasPods(focus.Kind) {
			return c.followPod(ctx)
		}
		return nil
	}
}

func hasPods(kind *engine.Kind) bool {
	return kind == controller.PodKind || kind.Role == engine.Workload
}

func (c *chain) followPool(ctx context.Context) error {
	if c.pool == nil {
		return nil
	}
	if err := c.blamePool(ctx, c.world.Offer(ctx, c.pool.Name)); err != nil {
		return err
	}
	c.blameClass(c.class)
	return drift.Survey(ctx, c.cluster, c.world, []*controller.Pool{c.pool})
}

func (c *chain) followNode(ctx context.Context) error {
	if err := drift.Explain(ctx, c.cluster, c.world, c.pools); err != nil {
		return fmt.Errorf("checking nodes for drift: %w", err)
	}
	if !drift.FailsToStart(c.run.Focus) {
		return nil
	}
	if c.pool != nil {
		if err := c.blamePool(ctx, c.world.Offer(ctx, c.pool.Name)); err != nil {
			return err
		}
	}
	c.blameClass(c.class)
	return nil
}

func (c *chain) blamePool(ctx context.Context, pool *schedule.Offer) error {
	if err := examinePool(ctx, c.cluster, pool); err != nil {
		return err
	}
	object := pool.Object
	if health := object.StoredCondition(karpv1.ConditionTypeNodeRegistrationHealthy); health.Status == "False" && !object.SpecEdited() {
		object.Find(poolNodesFail, report.Finding{Condition: health.Type, Message: "its recent nodes failed to launch or to join: the cluster has " + health.Words()})
	}
	c.run.HeedStoredFailures(object)
	if troubled(object) {
		c.addCause(object)
	}
	return nil
}

// blameClass takes nil for a class that is not at hand.
func (c *chain) blameClass(class *engine.Object) {
	if class == nil {
		return
	}
	c.run.HeedStoredFailures(class)
	if troubled(class) {
		c.addCause(class)
	} else if troubled(c.run.Focus) && !hasPods(c.run.Focus.Kind) {
		c.run.Focus.AddUnchecked(class.Result.Unchecked...) // the cause is likely among these
	}
}

func (c *chain) addCause(object *engine.Object) {
	if object != c.run.Focus && !slices.Contains(c.run.Causes, object) {
		c.run.Causes = append(c.run.Causes, object)
	}
}

func troubled(object *engine.Object) bool {
	serious := func(finding report.Finding) bool { return finding.Severity != report.Note }
	return object.Result.Verdict != report.Ready || slices.ContainsFunc(object.Result.Findings, serious)
}
