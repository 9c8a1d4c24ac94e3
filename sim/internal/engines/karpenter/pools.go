package karpenter

import (
	"fmt"
	"slices"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/inspect"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/near"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// readPools returns the pools of each class, by the class's key.
func readPools(run *engine.Run) (map[string][]*controller.Pool, error) {
	pools := map[string][]*controller.Pool{}
	for _, object := range run.List(controller.PoolKind) {
		var decoded karpv1.NodePool
		if err := object.Decode(&decoded); err != nil {
			return nil, err
		}
		pool := controller.NewPool(object, &decoded)
		if pool.Spec.Template.Spec.NodeClassRef != nil {
			pools[pool.ClassKey()] = append(pools[pool.ClassKey()], pool)
		}
	}
	return pools, nil
}

func findMissingClass(run *engine.Run, pool *controller.Pool) {
	name := pool.ClassName()
	var names []string
	for _, class := range run.List(controller.ClassKind) {
		names = append(names, class.Name)
	}
	finding := report.Finding{Field: classRefField, Message: fmt.Sprintf("there is no EC2NodeClass %s, so this pool launches nothing", name)}
	finding.Condition = karpv1.ConditionTypeNodeClassReady
	finding.Nearest, _ = near.Closest(name, names)
	finding.Edit = report.EditTo(classRefField, finding.Nearest)
	if !run.Covered[controller.ClassKind.GroupKind] {
		if finding.Nearest == "" {
			return
		}
		finding.Severity, finding.Message = report.Warning, fmt.Sprintf("the manifests have no EC2NodeClass %s", name)
	}
	pool.Object.Find(poolHasNoClass, finding)
}

// nearClass picks the classes, pools and claims that an edit of one class can touch, and all of other kinds.
func nearClass(state []*manifest.Object, edited *manifest.Object) func(*manifest.Object) bool {
	pools := map[string]bool{}
	classes := map[string]bool{edited.GetName(): true}
	for _, object := range state {
		if class, pool := classAndPool(object); class == edited.GetName() && pool != "" {
			pools[pool] = true
		}
	}
	// A pool's budget counts all its nodes, those of other classes too.
	for _, object := range state {
		if class, pool := classAndPool(object); pools[pool] {
			classes[class] = true
		}
	}
	// A pod may move to any pool.
	hasPods := slices.ContainsFunc(state, func(object *manifest.Object) bool { return object.GetKind() == controller.PodKind.Kind })
	return func(object *manifest.Object) bool {
		class, pool := classAndPool(object)
		if hasPods && object.GetKind() != controller.ClaimKind.Kind {
			return true
		}
		return class == "" || pools[pool] || pool == "" && classes[class]
	}
}

func classAndPool(object *manifest.Object) (class, pool string) {
	switch object.GetKind() {
	case controller.ClassKind.Kind:
		return object.GetName(), ""
	case controller.PoolKind.Kind:
		return fieldpath.Text(object.Object, "spec.template.spec.nodeClassRef.name"), object.GetName()
	case controller.ClaimKind.Kind:
		return fieldpath.Text(object.Object, "spec.nodeClassRef.name"), inspect.Label(object, karpv1.NodePoolLabelKey)
	default:
		return "", ""
	}
}
