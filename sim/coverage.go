package sim

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/gaps"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

// coveredKinds says, for each kind, whether the state has all its objects.
func coveredKinds(input Input) map[schema.GroupKind]bool {
	covered := map[schema.GroupKind]bool{}
	for _, read := range input.State {
		covered[read.GroupVersionKind().GroupKind()] = true
	}
	maps.Copy(covered, gaps.Judge(input.State, nil))
	maps.Copy(covered, input.Listed)
	return covered
}

// ListedInFiles is Input.Listed for a state that came from exports or old manifests. It is false for a kind of which
// they show that some are missing, true where they show that there are none, and leaves out the other kinds.
func ListedInFiles(state manifest.State) map[schema.GroupKind]bool {
	lists := state.Lists
	if len(state.Objects)+len(lists) == 0 { // a List with no items, and nothing else
		for _, kind := range allKinds() {
			if strings.Contains(kind.Group, ".") {
				lists = append(lists, kind.GroupKind)
			}
		}
	}
	return gaps.Judge(state.Objects, lists)
}
