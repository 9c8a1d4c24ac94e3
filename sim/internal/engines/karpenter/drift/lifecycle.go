package drift

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/schedule"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	// usualStart is how long a sound node may take for a step of its start. Until then, waiting is no fault.
	usualStart = 5 * time.Minute
	usualDrain = time.Hour
)

// startStep is one of the conditions that a NodeClaim passes in turn.
type startStep struct {
	condition string
	rule      *report.Rule
	stuck     string
}

var startSteps = []startStep{
	{karpv1.ConditionTypeLaunched, nodeNotLaunched, "no instance has been launched for it"},
	{karpv1.ConditionTypeRegistered, nodeNotJoined, "its instance was launched, and has not joined the cluster"},
	{karpv1.ConditionTypeInitialized, nodeNotInitialized, "its node has joined, and is not initialized"},
}

// FailsToStart reports whether Explain found a node stuck on its way up, for which its pool or its class may be to blame.
func FailsToStart(focus *engine.Object) bool {
	return slices.ContainsFunc(focus.Result.Findings, func(finding report.Finding) bool {
		return slices.ContainsFunc(startSteps, func(step startStep) bool { return step.rule.ID == finding.Rule })
	})
}

// ExplainTroubled gives a result to each NodeClaim that has taken too long to start or to go, or whose node is not ready.
func ExplainTroubled(ctx context.Context, cluster *controller.Cluster, world *schedule.World) error {
	byPool, err := readClaims(ctx, cluster.Run.List(controller.ClaimKind))
	if err != nil {
		return err
	}
	pace := &pacer{cluster: cluster, world: world}
	for _, c := range slices.Concat(lo.Values(byPool)...) {
		if err := explainLifecycle(ctx, pace, c.object, c); err != nil {
			return err
		}
		if worst := c.object.Result.Worst(); worst == report.Error || worst == report.Warning {
			c.object.Subject = true
		}
	}
	return nil
}

// explainLifecycle says, from what is stored, where a node stands that is not up and running.
func explainLifecycle(ctx context.Context, pace *pacer, focus *engine.Object, c *claim) error {
	run := pace.cluster.Run
	if !c.DeletionTimestamp.IsZero() {
		return explainDrain(ctx, pace, focus, c)
	}
	if !explainStart(focus, c, run.Now) {
		explainKubelet(focus, run.Get(controller.NodeKind, "", c.Status.NodeName))
	}
	return nil
}

// explainStart reports the step of its start that a claim has not passed, if there is one.
func explainStart(focus *engine.Object, c *claim, now time.Time) (starting bool) {
	for _, step := range startSteps {
		if stored := c.object.StoredCondition(step.condition); stored.Status != "True" && (stored.Status != "" || !c.checked()) {
			step.report(focus, stored, c, now)
			return true
		}
	}
	return false
}

// StuckAtStart returns the newest NodeClaim of a pool that fails to start, with its result filled in.
// It is nil if there is none, or if a newer one has started.
func StuckAtStart(ctx context.Context, run *engine.Run, pool string) (*engine.Object, error) {
	byPool, err := readClaims(ctx, run.List(controller.ClaimKind))
	if err != nil {
		return nil, err
	}
	claims := slices.DeleteFunc(byPool[pool], func(c *claim) bool { return !c.DeletionTimestamp.IsZero() })
	slices.SortStableFunc(claims, func(a, b *claim) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	for _, c := range claims {
		if !explainStart(c.object, c, run.Now) {
			break
		}
		if c.object.Result.Worst() == report.Error {
			return c.object, nil
		}
	}
	return nil, nil
}

func (step startStep) report(focus *engine.Object, stored engine.Condition, c *claim, now time.Time) {
	finding := report.Finding{Condition: step.condition, Message: step.stuck}
	if !c.CreationTimestamp.IsZero() {
		age := now.Sub(c.CreationTimestamp.Time)
		finding.Message += fmt.Sprintf(", %s after the NodeClaim was made", duration.HumanDuration(age))
		launchFailed := step.condition == karpv1.ConditionTypeLaunched && stored.Status != "" && stored.Reason != "AwaitingReconciliation"
		if age < usualStart && stored.Status != "False" && !launchFailed {
			finding.Severity, finding.Fix = report.Note, "Wait: it is still starting."
		}
	}
	if stored.Status != "" {
		finding.Message += ". The cluster has " + stored.Words()
	}
	focus.Result.Verdict = report.NotReady
	focus.Find(step.rule, finding)
}

func explainDrain(ctx context.Context, pace *pacer, focus *engine.Object, c *claim) error {
	age := pace.cluster.Run.Now.Sub(c.DeletionTimestamp.Time)
	finding := report.Finding{Message: "it has been terminating for " + duration.HumanDuration(age)}
	if age < usualDrain {
		finding.Severity = report.Note
	}
	for _, step := range []string{karpv1.ConditionTypeDrained, karpv1.ConditionTypeVolumesDetached} {
		if stored := c.object.StoredCondition(step); stored.Status != "" && stored.Status != "True" && finding.Condition == "" {
			finding.Condition, finding.Message = step, finding.Message+". The cluster has "+stored.Words()
		}
	}
	blocker, err := pace.podBlocker(ctx, c)
	if err != nil {
		return err
	}
	if blocker != "" {
		finding.Message += ". The drain is held by " + blocker
	}
	focus.Result.Verdict = report.NotReady
	focus.Find(nodeTerminating, finding)
	return nil
}

// explainKubelet reports a node that came up and is not ready now. node may be nil.
func explainKubelet(focus, node *engine.Object) {
	if node == nil || !notReady(node) {
		return
	}
	ready := node.StoredCondition(string(corev1.NodeReady))
	focus.Result.Verdict = report.NotReady
	focus.Find(nodeNotReady, report.Finding{Condition: ready.Type, Message: fmt.Sprintf("the node %s has %s", node.Name, ready.Words())})
}
