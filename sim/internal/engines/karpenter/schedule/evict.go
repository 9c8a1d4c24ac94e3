package schedule

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/utils/pdb"
	podutils "sigs.k8s.io/karpenter/pkg/utils/pod"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/release"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
)

// Hold is what keeps a pod from being evicted.
type Hold struct {
	Pod string
	// Budgets are empty if the pod's own annotation holds it. Two or more hold it whatever they allow.
	Budgets []string
}

func (h Hold) String() string {
	switch len(h.Budgets) {
	case 0:
		return "do-not-disrupt on the pod " + h.Pod
	case 1:
		return "the PodDisruptionBudget " + h.Budgets[0]
	default:
		return fmt.Sprintf("the PodDisruptionBudgets %s, which both select the pod %s", engine.Listed(h.Budgets), h.Pod)
	}
}

func (w *World) loadBudgets(ctx context.Context) error {
	if w.budgets != nil {
		return nil
	}
	byNamespace := map[string][]policyv1.PodDisruptionBudget{}
	for _, object := range w.run.List(controller.PDBKind) {
		var budget policyv1.PodDisruptionBudget
		if err := object.Decode(&budget); err != nil {
			return err
		}
		budget.Namespace = object.Namespace
		byNamespace[object.Namespace] = append(byNamespace[object.Namespace], budget)
	}
	w.budgets = map[string]pdb.Limits{}
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		limits, err := controller.EvictionLimits(ctx, byNamespace[namespace])
		if err != nil {
			return fmt.Errorf("reading the PodDisruptionBudgets of %s: %w", namespace, err)
		}
		w.budgets[namespace] = limits
	}
	return nil
}

// guarded returns a pod with all that eviction goes by, or nil if nothing could hold it.
func (w *World) guarded(p *pod) *corev1.Pod {
	content := p.object.Current.Object
	annotation, annotated := fieldpath.Fields(content, "metadata.annotations")[karpv1.DoNotDisruptAnnotationKey].(string)
	if annotation != "true" && w.cluster.Release.Has(release.HoldsPodsForAWhile) == release.No {
		annotated = false
	}
	if !annotated && len(w.budgets[p.namespace]) == 0 {
		return nil
	}
	typed := p.typed()
	if annotated {
		typed.Annotations = map[string]string{karpv1.DoNotDisruptAnnotationKey: annotation}
		_ = decode(engine.Pick(content["status"], "startTime"), &typed.Status) // without it, upstream holds the pod
	}
	for _, condition := range fieldpath.Items(content, "status.conditions") {
		typed.Status.Conditions = append(typed.Status.Conditions, corev1.PodCondition{
			Type:   corev1.PodConditionType(fieldpath.Text(condition, "type")),
			Status: corev1.ConditionStatus(fieldpath.Text(condition, "status")),
		})
	}
	return typed
}

// Holds returns what keeps the pods of a NodeClaim's node from being evicted.
func (w *World) Holds(ctx context.Context, claim string) ([]Hold, error) {
	if len(w.run.All(controller.PodKind)) == 0 {
		return nil, nil
	}
	if err := cmp.Or(w.load(ctx), w.loadBudgets(ctx)); err != nil {
		return nil, err
	}
	var holds []Hold
	for _, p := range w.fleet.byClaim[claim].pods {
		typed := w.guarded(p)
		if typed == nil {
			continue
		}
		if !podutils.IsDisruptable(typed, w.cluster.Clock, nil) {
			holds = append(holds, Hold{Pod: p.String()})
		} else if budgets, ok := w.budgets[p.namespace].CanEvictPods([]*corev1.Pod{typed}, w.cluster.Clock, nil); !ok {
			names := lo.Map(budgets, func(key client.ObjectKey, _ int) string { return key.String() })
			slices.Sort(names)
			holds = append(holds, Hold{Pod: p.String(), Budgets: names})
		}
	}
	return holds, nil
}

// simulated reports whether Karpenter looks for a place for a pod before it disrupts its node.
func (w *World) simulated(p *pod) bool {
	typed := w.guarded(p)
	return typed == nil || w.budgets[p.namespace].IsCurrentlyReschedulable(typed, w.cluster.Clock, nil)
}
