package karpenter

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	v1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/utils/resources"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/catalogue"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/schedule"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/near"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	requirementsField = "spec.template.spec.requirements"
	limitsField       = "spec.limits"
)

// checkLaunch finds what keeps a pool that is ready from launching any node.
func checkLaunch(ctx context.Context, run *engine.Run, pool *schedule.Offer) error {
	object, supply := pool.Object, pool.Supply(ctx)
	if len(supply.All) == 0 {
		return nil
	}
	if supply.Lack.Why != "" {
		object.AddUnchecked(supply.Lack)
	}
	checkNames(pool, supply)
	roomy := withRoom(supply.Types)
	finding := report.Finding{Field: requirementsField}
	switch {
	case len(supply.Types) == 0 && supply.Lack.Why != "" && needsReservation(pool):
		return nil
	case len(supply.Types) == 0:
		finding.Message = pool.WhyNoTypes(supply)
	case len(roomy) == 0:
		finding = noRoom(pool, supply.Types)
		finding.Field = classRefField
	case pool.TooFew(roomy) != "":
		finding.Message = pool.TooFew(roomy)
		finding.Fix = "Lower minValues, or allow more instance types."
	case pool.LimitsTooLow(roomy) != "":
		finding = limitsTooLow(pool, roomy)
	default:
		return checkFull(ctx, run, pool, roomy)
	}
	finding.Message = "it launches nothing: " + finding.Message
	raiseOnSupply(object, supply, finding)
	return nil
}

// checkClassEdit is checkLaunch for what a class can be to blame for, and has no rule of its own.
func checkClassEdit(ctx context.Context, pool *schedule.Offer) {
	supply := pool.Supply(ctx)
	roomy := withRoom(supply.Types)
	finding := report.Finding{Field: "spec"}
	switch {
	case len(supply.Types) == 0:
		return
	case len(roomy) == 0:
		finding = noRoom(pool, supply.Types)
	case pool.TooFew(roomy) != "":
		finding.Message = pool.TooFew(roomy)
	default:
		return
	}
	finding.Message = fmt.Sprintf("NodePool %s launches nothing: %s", pool.Name, finding.Message)
	raiseOnSupply(pool.Class, supply, finding)
}

func raiseOnSupply(object *engine.Object, supply controller.Supply, finding report.Finding) {
	if supply.Lack.Why != "" {
		finding.Severity = report.Warning
		finding.Message = "as far as the facts at hand show, " + finding.Message
		object.AddUnchecked(supply.Lack)
	}
	object.Find(poolLaunchesNothing, finding)
}

func needsReservation(pool *schedule.Offer) bool {
	unreserved := pool.Allows(karpv1.CapacityTypeLabelKey, karpv1.CapacityTypeOnDemand) || pool.Allows(karpv1.CapacityTypeLabelKey, karpv1.CapacityTypeSpot)
	return !unreserved || pool.Requirements.Has(v1.LabelCapacityReservationID) || pool.Requirements.Has(v1.LabelCapacityReservationType)
}

// roomResources are those of which every pod needs some.
var roomResources = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage, corev1.ResourcePods}

// exhausted returns a resource of which a type has nothing left for pods, or "".
func exhausted(t *cloudprovider.InstanceType) corev1.ResourceName {
	for _, name := range roomResources {
		if left := t.Allocatable()[name]; left.Sign() <= 0 {
			return name
		}
	}
	return ""
}

func withRoom(types []*cloudprovider.InstanceType) []*cloudprovider.InstanceType {
	return lo.Filter(types, func(t *cloudprovider.InstanceType, _ int) bool { return exhausted(t) == "" })
}

// noRoom names the kubelet's setting that takes the most of the largest type. Its Field is in the class.
func noRoom(pool *schedule.Offer, types []*cloudprovider.InstanceType) report.Finding {
	name := exhausted(types[len(types)-1])
	largest := slices.MaxFunc(types, func(a, b *cloudprovider.InstanceType) int { return resources.Cmp(a.Capacity[name], b.Capacity[name]) })
	taken := map[string]corev1.ResourceList{
		"systemReserved": largest.Overhead.SystemReserved,
		"kubeReserved":   largest.Overhead.KubeReserved,
		"evictionHard":   largest.Overhead.EvictionThreshold,
	}
	setting := slices.MaxFunc(slices.Sorted(maps.Keys(taken)), func(a, b string) int { return resources.Cmp(taken[a][name], taken[b][name]) })
	amount, capacity := taken[setting][name], largest.Capacity[name]
	finding := report.Finding{
		Field: "spec.kubelet." + setting,
		Message: fmt.Sprintf("no instance type has any %s left for a pod. The kubelet.%s of %s takes %s, and the largest type, %s, has %s",
			name, setting, pool.ClassWords(), amount.String(), largest.Name, capacity.String()),
		Fix: "Reserve less, and mind the unit: 500m is half a core, and 500 is 500 cores.",
	}
	if name == corev1.ResourcePods {
		finding.Field = "spec.kubelet"
		finding.Message = fmt.Sprintf("the kubelet of %s takes no pods", pool.ClassWords())
		finding.Fix = "Raise kubelet.maxPods, or remove it."
	}
	return finding
}

func limitsTooLow(pool *schedule.Offer, types []*cloudprovider.InstanceType) report.Finding {
	finding := report.Finding{Field: limitsField, Message: pool.LimitsTooLow(types), Fix: "Raise spec.limits, and mind the unit of memory, as in 1000Gi."}
	if slices.ContainsFunc(lo.Values(pool.Spec.Limits), resources.IsZero) {
		finding.Severity = report.Warning
		finding.Fix = "Raise spec.limits, unless the pool is meant to be paused."
	}
	return finding
}

func checkFull(ctx context.Context, run *engine.Run, pool *schedule.Offer, types []*cloudprovider.InstanceType) error {
	if pool.Static() {
		return nil
	}
	why, err := pool.Full(ctx, types)
	if why == "" {
		return err
	}
	object := pool.Object
	finding := report.Finding{Field: limitsField, Severity: report.Note, Message: "it launches no more nodes: " + why}
	edited := object.Stored != nil && !reflect.DeepEqual(fieldpath.Get(object.Stored.Object, limitsField), fieldpath.Get(object.Current.Object, limitsField))
	if edited || run.Explaining {
		finding.Severity = report.Warning
	}
	object.Find(poolIsFull, finding)
	return nil
}

// checkNames finds types and families that are misspelt. They narrow a pool, or fail to, without a word.
func checkNames(pool *schedule.Offer, supply controller.Supply) {
	for i, requirement := range pool.Spec.Template.Spec.Requirements {
		if requirement.Key != corev1.LabelInstanceTypeStable && requirement.Key != v1.LabelInstanceFamily {
			continue
		}
		nameOf := func(instanceType string) string {
			if requirement.Key == v1.LabelInstanceFamily {
				instanceType, _, _ = strings.Cut(instanceType, ".")
			}
			return instanceType
		}
		known := sets.New(lo.Map(supply.All, func(t *cloudprovider.InstanceType, _ int) string { return nameOf(t.Name) })...)
		if known.HasAll(requirement.Values...) {
			continue
		}
		for _, info := range catalogue.Types() {
			known.Insert(nameOf(string(info.InstanceType)))
		}
		for _, name := range controller.PricedTypes() {
			known.Insert(nameOf(name))
		}
		for j, value := range requirement.Values {
			if known.Has(value) {
				continue
			}
			finding := report.Finding{
				Field:   fieldpath.Index(fieldpath.Index(requirementsField, i)+".values", j),
				Message: fmt.Sprintf("%s is not known as a value of %s, to the account or to the built-in catalogue (%s)", value, requirement.Key, catalogue.Source),
			}
			finding.Nearest, _ = near.Closest(value, sets.List(known))
			finding.Edit = report.EditTo(finding.Field, finding.Nearest)
			pool.Object.Find(noSuchType, finding)
		}
	}
}
