package clusterapi

import (
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/capi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/capi/topology"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// classParts returns a class and those of its templates that are at hand, as it names them before or after the apply.
func classParts(run *engine.Run, class *engine.Object) []*engine.Object {
	if class == nil {
		return nil
	}
	return lo.Union([]*engine.Object{class}, templatesOf(run, class, class.Current), templatesOf(run, class, class.Stored))
}

func templatesOf(run *engine.Run, class *engine.Object, content *unstructured.Unstructured) []*engine.Object {
	if content == nil {
		return nil
	}
	var templates []*engine.Object
	fieldpath.Walk("spec", content.Object["spec"], func(path string, _ any) bool {
		if ref := capi.RefAt(content.Object, path); ref.Kind != "" {
			templates = append(templates, run.Lookup(&engine.Kind{GroupKind: ref.GroupKind}, class.Namespace, ref.Name))
		}
		return path != "spec.patches" && path != "spec.variables"
	})
	return lo.Compact(templates)
}

func clustersOf(run *engine.Run, class *engine.Object) []*engine.Object {
	return slices.DeleteFunc(run.List(capi.ClusterKind), func(cluster *engine.Object) bool {
		return capi.ClassKey(cluster.Current) != client.ObjectKey{Namespace: class.Namespace, Name: class.Name}
	})
}

// retireClassTemplates leaves it to their copies to speak for the templates of a class that is in use, since patches may replace any value.
func retireClassTemplates(run *engine.Run) {
	for _, class := range run.List(capi.ClusterClassKind) {
		clusters := clustersOf(run, class)
		if len(clusters) == 0 || slices.ContainsFunc(clusters, failedToRender) {
			continue
		}
		for _, template := range templatesOf(run, class, class.Current) {
			if template.Kind.Role == engine.Simulated && template != run.Focus && !template.Rejected() && len(template.Result.Findings) == 0 {
				template.Subject = false
			}
		}
	}
}

// judgeClassTemplates gives a template that is reported all the same the worst verdict of its copies.
func judgeClassTemplates(run *engine.Run) {
	var copies engine.Groups[*engine.Object, *engine.Object]
	for _, cluster := range run.List(capi.ClusterKind) {
		e := expansions.Of(cluster)
		if e == nil {
			continue
		}
		for _, slot := range e.slots() {
			reference := e.blueprint.TemplateOf(slot)
			template := run.Follow(reference.GroupVersionKind().GroupKind(), e.class.Namespace, reference.Name)
			if template != nil && template.Subject && !template.Rejected() && template.Kind.Role == engine.Simulated {
				copies.Add(template, e.written[slot])
			}
		}
	}
	for template, made := range copies.All() {
		template.Result.Unchecked = nil
		template.Result.Verdict = report.Ready
		for _, object := range made {
			template.Result.Verdict = worse(template.Result.Verdict, verdictOf(object))
		}
		if template == run.Focus {
			run.Causes = append(run.Causes, made...)
		}
	}
}

// slots returns those that were written, in order.
func (e *expansion) slots() []topology.Slot {
	if e.written == nil {
		return nil
	}
	return slices.DeleteFunc(e.blueprint.Slots(e.after), func(slot topology.Slot) bool { return e.written[slot] == nil })
}

// vouchForTopologies vouches for the edits of a Cluster's topology, a class and its templates, where every Cluster that they reach was rendered.
func vouchForTopologies(run *engine.Run) {
	for _, cluster := range run.List(capi.ClusterKind) {
		if isProved(cluster) {
			cluster.Vouch("spec.topology", fieldpath.Key("metadata.annotations", clusterv1.ClusterTopologyUpgradeConcurrencyAnnotation))
			cluster.VouchForLabels()
		}
	}
	open := map[*engine.Object]bool{}
	for _, class := range run.All(capi.ClusterClassKind) {
		clusters := clustersOf(run, class)
		allKnown := !run.Unread(capi.ClusterKind) && (len(clusters) > 0 || run.Listed[capi.ClusterKind.GroupKind] && class.Edited())
		for _, part := range classParts(run, class) {
			open[part] = open[part] || !allKnown || !lo.EveryBy(clusters, isProved)
		}
		if class.Changes() && len(clusters) > 0 {
			class.Notef("It is the class of %s.", engine.ListedObjects(clusters))
		}
		if !class.Changes() && len(clusters) > 0 {
			noteResync(templatesOf(run, class, class.Current), clusters)
		}
	}
	for part, isOpen := range open {
		if !isOpen {
			part.Vouch("spec", "metadata")
			part.VouchForExistence()
		}
	}
}

func noteResync(templates, clusters []*engine.Object) {
	for _, template := range lo.Uniq(templates) {
		if template.SpecEdited() {
			template.Notef("It reaches %s at Cluster API's next resync, by default within 10 minutes.", engine.ListedObjects(clusters))
		}
	}
}

func isProved(cluster *engine.Object) bool {
	e := expansions.Of(cluster)
	return e != nil && e.proved
}

func failedToRender(cluster *engine.Object) bool {
	e := expansions.Of(cluster)
	return e != nil && e.after == nil
}
