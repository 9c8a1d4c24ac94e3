package edit

import (
	"maps"
	"slices"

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
	for _, object := range input.State {
		if class, pool := classAndPool(object); class == edited.GetName() && pool != "" {
			pools[pool] = true
		}
	}
	// A pool's budget counts all its nodes, those of other classes too.
	for _, object := range input.State {
		if class, pool := classAndPool(object); pools[pool] {
			classes[class] = true
		}
	}
	listed := map[schema.GroupKind]bool{}
	input.State = slices.DeleteFunc(slices.Clone(input.State), func(object *manifest.Object) bool {
		class, pool := classAndPool(object)
		far := class != "" && !pools[pool] && (pool != "" || !classes[class])
		if far {
			listed[object.GroupVersionKind().GroupKind()] = true // having none left must not read as not having looked
		}
		return far
	})
	maps.Copy(listed, input.Listed)
	input.Listed = listed
	return input
}

// classAndPool returns the names that one of Karpenter's objects has or refers to.
func classAndPool(object *manifest.Object) (class, pool string) {
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(object.Object, path...) // any other type reads as no name
		return value
	}
	switch object.GetKind() {
	case "EC2NodeClass":
		return object.GetName(), ""
	case "NodePool":
		return text("spec", "template", "spec", "nodeClassRef", "name"), object.GetName()
	case "NodeClaim":
		return text("spec", "nodeClassRef", "name"), text("metadata", "labels", "karpenter.sh/nodepool")
	}
	return "", ""
}
