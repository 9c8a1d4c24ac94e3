package cluster

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

const fieldManager = "kubectl-nodeclass"

// Patch sends a JSON merge patch for a stored object, and returns what the server made of it.
func (c *Client) Patch(ctx context.Context, stored *manifest.Object, patch []byte, dryRun bool) (*manifest.Object, error) {
	gvk := stored.GroupVersionKind()
	kind, _ := sim.KindOf(gvk.GroupKind())
	request := at(c.rest.Patch(types.MergePatchType), gvk.GroupVersion(), kind, stored.GetNamespace()).Name(stored.GetName()).
		Param("fieldManager", fieldManager).Param("fieldValidation", metav1.FieldValidationStrict).Body(patch)
	doing := "saving "
	if dryRun {
		request.Param("dryRun", metav1.DryRunAll)
		doing = "the server's dry run of "
	}
	patched, err := decode(request.Do(ctx))
	return patched, c.explain(doing+gvk.Kind+"/"+stored.GetName(), err)
}
