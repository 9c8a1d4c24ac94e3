package schedule

import (
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	coreoptions "sigs.k8s.io/karpenter/pkg/operator/options"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/release"
)

// TooFew says how some types fall short of the pool's minValues, or is "".
func (o *Offer) TooFew(types cloudprovider.InstanceTypes) string {
	return o.world.tooFew(types, o.Requirements)
}

func (w *World) tooFew(types cloudprovider.InstanceTypes, wanted scheduling.Requirements) string {
	if w.cluster.Scheduling.MinValues == coreoptions.MinValuesPolicyBestEffort {
		return ""
	}
	_, short, _ := types.SatisfiesMinValues(wanted)
	if w.countsAllowedValues() {
		short = shortOfAllowed(types, wanted)
	}
	if len(short) == 0 {
		return ""
	}
	key := slices.Min(slices.Collect(maps.Keys(short)))
	return fmt.Sprintf("its minValues asks for %d values of %s, and the types that would do have %d", *wanted.Get(key).MinValues, key, short[key])
}

func (w *World) countsAllowedValues() bool {
	return w.cluster.Release.Has(release.CountsAllowedValues) == release.Yes
}

// shortOfAllowed counts the allowed values of each key that has too few.
func shortOfAllowed(types cloudprovider.InstanceTypes, wanted scheduling.Requirements) map[string]int {
	short := map[string]int{}
	for key, requirement := range wanted {
		if requirement.MinValues == nil {
			continue
		}
		values := sets.New[string]()
		for _, t := range types {
			values.Insert(t.Requirements.Get(key).Values()...)
		}
		if allowed := lo.CountBy(values.UnsortedList(), requirement.Has); allowed < *requirement.MinValues {
			short[key] = allowed
		}
	}
	return short
}

// overcounted returns a pool from which the linked scheduler launches a node, and the run's release would not. It may be nil.
func (w *World) overcounted(solved *outcome) *Offer {
	if !w.countsAllowedValues() {
		return nil
	}
	for _, l := range solved.launches {
		if w.tooFew(l.options, l.requirements) != "" {
			return l.offer
		}
	}
	return nil
}
