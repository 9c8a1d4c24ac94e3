package gaps

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

const poolLabel = "karpenter.sh/nodepool"

var (
	poolKind  = schema.GroupKind{Group: "karpenter.sh", Kind: "NodePool"}
	claimKind = schema.GroupKind{Group: "karpenter.sh", Kind: "NodeClaim"}
	nodeKind  = schema.GroupKind{Kind: "Node"}
)

func label(object *manifest.Object, key string) string {
	labels, _ := fieldpath.Get(object.Object, "metadata.labels").(map[string]any)
	value, _ := labels[key].(string)
	return value
}

// followClaims demands the class of each launched claim, which a finalizer holds, and its pool, which it would be deleted with.
func (e export) followClaims() {
	for _, claim := range e.byKind[claimKind] {
		if fieldpath.Text(claim.Object, "status.providerID") == "" {
			continue
		}
		class := fieldpath.Get(claim.Object, "spec.nodeClassRef")
		e.demand(ref{kind: schema.GroupKind{Group: fieldpath.Text(class, "group"), Kind: fieldpath.Text(class, "kind")}, name: fieldpath.Text(class, "name")})
		if !isDeleting(claim) {
			e.demand(ref{kind: poolKind, name: label(claim, poolLabel)})
		}
	}
}

// countClaims holds the claims of each pool against its Nodes, and against the count in its status.
func (e export) countClaims() {
	claims, nodes := e.countByPool(claimKind), e.countByPool(nodeKind)
	poolsWhole, said := e.whole[poolKind]
	allCountZero := len(e.byKind[poolKind]) > 0 && (poolsWhole || !said)
	for own, pool := range e.byKind[poolKind] {
		// status.nodes is 0 by default, so it does not show that anything was counted.
		count, counted := quantity(pool, "status.resources.nodes")
		stated, _ := quantity(pool, "status.nodes")
		nodes[own.name] = max(nodes[own.name], count, stated)
		allCountZero = allCountZero && counted && nodes[own.name] == 0
	}
	if allCountZero && len(e.byKind[claimKind]) == 0 {
		e.whole[claimKind] = true
	}
	for pool, count := range nodes {
		if pool != "" && count > claims[pool] {
			e.lacks(claimKind)
		}
	}
}

func (e export) countByPool(kind schema.GroupKind) map[string]int64 {
	counts := map[string]int64{}
	for _, object := range e.byKind[kind] {
		counts[label(object, poolLabel)]++
	}
	return counts
}

func quantity(object *manifest.Object, path string) (int64, bool) {
	parsed, err := resource.ParseQuantity(fmt.Sprint(fieldpath.Get(object.Object, path)))
	return parsed.Value(), err == nil
}
