package sim

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/capa"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/karpenter"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/microk8s"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/resourceset"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/rollout"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// engines run in this order. Admission, why, render and rules all learn of a kind from here.
var engines = []*engine.Engine{
	frame,
	karpenter.Engine,
	capa.Engine,
	rollout.Engine,
	microk8s.Engine,
	resourceset.Engine,
}

var allKinds = sync.OnceValue(func() []*engine.Kind {
	var kinds []*engine.Kind
	for _, e := range engines {
		for _, kind := range e.Kinds {
			if !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
})

func kindOf(groupKind schema.GroupKind) *engine.Kind {
	for _, kind := range allKinds() {
		if kind.GroupKind == groupKind {
			return kind
		}
	}
	return nil
}

// Rules returns every rule that can raise a finding.
func Rules() []report.Rule {
	var rules []report.Rule
	for _, e := range engines {
		for _, rule := range e.Rules {
			listed := *rule
			listed.Kinds = append([]string{}, rule.Kinds...)
			rules = append(rules, listed)
		}
	}
	return rules
}

// Engines returns the versions of the upstream code that is linked.
func Engines() map[string]string {
	versions := map[string]string{}
	for _, e := range engines {
		maps.Copy(versions, e.Versions)
	}
	return versions
}
