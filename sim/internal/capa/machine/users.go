package machine

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/capa/kinds"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/clusterapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
)

type key struct {
	namespace string
	ref       clusterapi.Ref
}

func keyOf(object *engine.Object) key {
	return key{object.Namespace, clusterapi.RefTo(object)}
}

// Users are the Machines, and the makers of Machines, that name an AWSMachine or a template.
type Users struct {
	// All is in the order of the input.
	All      []clusterapi.MachineSource
	byTarget map[key][]clusterapi.MachineSource
}

// FindUsers indexes a run.
func FindUsers(run *engine.Run) Users {
	position := map[*engine.Object]int{}
	for i, object := range run.Objects() {
		position[object] = i
	}
	users := Users{byTarget: map[key][]clusterapi.MachineSource{}}
	users.All = slices.DeleteFunc(clusterapi.MachineSources(run), func(source clusterapi.MachineSource) bool {
		onAWS := kinds.Names(source.Infrastructure, kinds.Machine.Kind) || kinds.Names(source.Infrastructure, kinds.MachineTemplate.Kind)
		return !onAWS || followsDeployment(run, source)
	})
	slices.SortFunc(users.All, func(a, b clusterapi.MachineSource) int { return position[a.Object] - position[b.Object] })
	for _, source := range users.All {
		target := key{source.Namespace, source.Infrastructure}
		users.byTarget[target] = append(users.byTarget[target], source)
	}
	return users
}

// followsDeployment tells a MachineSet for which its MachineDeployment speaks. An old one names what nothing is cloned from any more.
func followsDeployment(run *engine.Run, source clusterapi.MachineSource) bool {
	if source.Kind != clusterapi.MachineSetKind {
		return false
	}
	deployment := source.Current.GetLabels()[clusterv1.MachineDeploymentNameLabel]
	if owner := metav1.GetControllerOf(source.Current); owner != nil {
		deployment = owner.Name
	}
	return run.Lookup(clusterapi.MachineDeploymentKind, source.Namespace, deployment) != nil
}

// Of returns those that name an object.
func (u Users) Of(object *engine.Object) []clusterapi.MachineSource {
	return u.byTarget[keyOf(object)]
}

// classTemplates returns, for each template that a ClusterClass names, the name of the class.
func classTemplates(run *engine.Run) map[key]string {
	classes := map[key]string{}
	for _, class := range run.List(clusterapi.ClusterClassKind) {
		fieldpath.Walk("spec", class.Current.Object["spec"], func(path string, value any) bool {
			if fields, ok := value.(map[string]any); ok && fields["kind"] == kinds.MachineTemplate.Kind.Kind {
				classes[key{class.Namespace, clusterapi.RefAt(class.Current.Object, path)}] = class.Name
			}
			return true
		})
	}
	return classes
}
