package edit

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

// nearby leaves out the classes, pools and claims that an edit of one EC2NodeClass cannot touch.
// A plan judges every node that it is given, which in a large cluster is too slow to follow typing.
func nearby(input sim.Input, edited *manifest.Object) sim.Input {
	if edited.GetKind() != "EC2NodeClass" {
		return input
	}
	pools, classes := map[string]bool{}, map[string]bool{edited.GetName(): true}
	links := make([]link, len(input.State))
	for i, object := range input.State {
		if links[i] = linkOf(object); links[i].class == edited.GetName() && links[i].pool != "" {
			pools[links[i].pool] = true
		}
	}
	// A pool's budget counts all its nodes, those of other classes too.
	for _, l := range links {
		if pools[l.pool] {
			classes[l.class] = true
		}
	}
	var near []*manifest.Object
	listed := map[schema.GroupKind]bool{}
	for i, l := range links {
		if l.class == "" || pools[l.pool] || l.pool == "" && classes[l.class] {
			near = append(near, input.State[i])
		} else {
			listed[l.kind] = true // having none left must not read as not having looked
		}
	}
	maps.Copy(listed, input.Listed)
	input.State, input.Listed = near, listed
	return input
}

// link holds the names that one of Karpenter's objects has or refers to.
type link struct {
	kind        schema.GroupKind
	class, pool string
}

func linkOf(object *manifest.Object) link {
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(object.Object, path...) // any other type reads as no name
		return value
	}
	switch kind := object.GroupVersionKind().GroupKind(); kind.Kind {
	case "EC2NodeClass":
		return link{kind, object.GetName(), ""}
	case "NodePool":
		return link{kind, text("spec", "template", "spec", "nodeClassRef", "name"), object.GetName()}
	case "NodeClaim":
		return link{kind, text("spec", "nodeClassRef", "name"), text("metadata", "labels", "karpenter.sh/nodepool")}
	}
	return link{}
}
