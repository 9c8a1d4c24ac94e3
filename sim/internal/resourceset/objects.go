package resourceset

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cluster-api/util/resource"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/payload"
)

// Objects returns what a ConfigMap or Secret gives a cluster, in the order of applying. Secret values are among it.
func Objects(content *unstructured.Unstructured) []unstructured.Unstructured {
	var objects []unstructured.Unstructured
	values := payload.Values(content)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		parsed, _, _ := parse(values[key]) // a value that cannot be read gives nothing, and has a finding
		objects = append(objects, resource.SortForCreate(parsed)...)
	}
	return objects
}
