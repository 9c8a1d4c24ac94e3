package guard

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestAStaticPodIsNotJudgedByItsNodesName(t *testing.T) {
	const node = "nodeclass-karpenter-control-plane"
	signOf := func(name string) string {
		pod := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"nodeName": node}}}
		pod.SetName(name)
		return controllerIn("spec.containers")(pod)
	}
	assert.Empty(t, signOf("etcd-"+node))
	assert.Contains(t, signOf("karpenter-7d9f"), "it runs Karpenter")
}
