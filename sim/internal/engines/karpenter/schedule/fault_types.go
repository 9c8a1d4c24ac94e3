package schedule

import (
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/scheduling"
	"sigs.k8s.io/karpenter/pkg/utils/resources"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
)

// faultOfTypes narrows a pool's types down as the scheduler does, and names the step that leaves none. Its Why is "" if some are left.
func (w *World) faultOfTypes(supply *controller.Supply, a attempt) Fault {
	offer := a.offer
	if len(supply.Types) == 0 {
		return Fault{stage: atTypes, Why: offer.WhyNoTypes(*supply)}
	}
	wanted := scheduling.NewRequirements(slices.Concat(offer.requirements().Values(), a.term.Values())...)
	types := meeting(supply.Types, wanted)
	if len(types) == 0 {
		needs := spellUnmet(supply.Types, a.term)
		if len(meeting(supply.Imageless, wanted)) > 0 {
			return Fault{stage: atTypes, Why: fmt.Sprintf("the pod needs %s, and %s has no image for such a type", needs, offer.ClassWords())}
		}
		return Fault{stage: atTypes, Why: fmt.Sprintf("the pod needs %s, which none of the pool's types has in the zones of its class", needs)}
	}
	wanted.Add(a.place.Values()...)
	placed := meeting(types, wanted)
	if len(placed) == 0 {
		return Fault{stage: atVolumes, Why: fmt.Sprintf("the pod's volume needs %s, where the pool launches nothing for it", spellUnmet(types, a.place))}
	}
	room := map[*cloudprovider.InstanceType]corev1.ResourceList{}
	for _, t := range placed {
		room[t] = resources.Subtract(t.Allocatable(), resources.RequestsForPods(w.daemonsOn(offer, t)...))
	}
	fitting := lo.Filter(placed, func(t *cloudprovider.InstanceType, _ int) bool { return resources.Fits(a.pod.requests, room[t]) })
	if len(fitting) == 0 {
		return Fault{stage: atSize, Why: w.tooSmall(placed, room, a.pod.requests)}
	}
	if why := tooLarge(fitting, offer.headroom(a.leaving)); why != "" {
		return Fault{stage: atLimits, Why: why}
	}
	return Fault{stage: atSize, Why: w.tooFew(fitting, wanted)}
}

func meeting(types []*cloudprovider.InstanceType, wanted scheduling.Requirements) []*cloudprovider.InstanceType {
	return lo.Filter(types, func(t *cloudprovider.InstanceType, _ int) bool { return meets(t, wanted) })
}

// meets goes by the labels alone for a type that has no offerings yet.
func meets(t *cloudprovider.InstanceType, wanted scheduling.Requirements) bool {
	return t.Requirements.Intersects(wanted) == nil && (t.Offerings == nil || t.Offerings.HasCompatible(wanted))
}

// spellUnmet names a requirement that none of some types meets, or else all those that narrow them down.
func spellUnmet(types []*cloudprovider.InstanceType, wanted scheduling.Requirements) string {
	var narrowing []string
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		left := len(meeting(types, scheduling.NewRequirements(wanted[key])))
		if left == 0 {
			return SpellRequirement(wanted[key])
		}
		if left < len(types) {
			narrowing = append(narrowing, SpellRequirement(wanted[key]))
		}
	}
	if len(narrowing) == 0 {
		return wanted.String()
	}
	return engine.Listed(narrowing)
}

// WhyNoTypes is for a supply whose Types are empty.
func (o *Offer) WhyNoTypes(supply controller.Supply) string {
	if len(supply.Imageless) > 0 {
		return fmt.Sprintf("%s has no image for any of its instance types, such as %s", o.ClassWords(), supply.Imageless[0].Name)
	}
	return "no instance type that its class can use in its zones has " + spellUnmet(supply.All, o.Requirements)
}

// daemonsOn returns the DaemonSets' pods that a node of a pool would run. The type may be nil.
func (w *World) daemonsOn(offer *Offer, t *cloudprovider.InstanceType) []*corev1.Pod {
	if offer.daemons == nil {
		offer.daemons = map[*corev1.Pod]*wishes{}
		for _, daemon := range w.daemons {
			if wished := w.wishesOf(&daemon.Spec); wished.allow(offer) {
				offer.daemons[daemon] = wished
			}
		}
	}
	suits := func(term scheduling.Requirements) bool { return t == nil || t.Requirements.Intersects(term) == nil }
	return lo.Filter(w.daemons, func(daemon *corev1.Pod, _ int) bool {
		return offer.daemons[daemon] != nil && slices.ContainsFunc(offer.daemons[daemon].terms, suits)
	})
}

func (w *World) tooSmall(types []*cloudprovider.InstanceType, room map[*cloudprovider.InstanceType]corev1.ResourceList, requests corev1.ResourceList) string {
	beside := ""
	if len(w.daemons) > 0 {
		beside = " beside the DaemonSets"
	}
	for _, name := range sets.List(sets.KeySet(requests)) {
		largest := slices.MaxFunc(types, func(a, b *cloudprovider.InstanceType) int { return resources.Cmp(room[a][name], room[b][name]) })
		most, asked := room[largest][name], spellAmount(name, requests[name])
		switch {
		case most.Cmp(requests[name]) >= 0:
		case resources.IsZero(largest.Capacity[name]):
			return fmt.Sprintf("the pod asks for %s %s, which none of the pool's types has", asked, name)
		default:
			return fmt.Sprintf("its types are too small: the pod asks for %s %s, and the largest, %s, has %s%s", asked, name, largest.Name, spellAmount(name, most), beside)
		}
	}
	asked := lo.OmitByKeys(requests, []corev1.ResourceName{corev1.ResourcePods})
	return fmt.Sprintf("its types are too small: none has %s together%s", spellResources(asked), beside)
}
