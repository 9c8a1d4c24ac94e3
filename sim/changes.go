package sim

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/diff"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// compareSpecs starts each object's entry in the plan, before the engines add what follows from it.
func (s *simulation) compareSpecs() {
	for _, object := range s.run.Objects() {
		change := &object.Change
		change.Action = report.None
		switch {
		case !object.Kind.InPlans():
		case object.Manifest == nil:
			if s.input.Prune && prunable(object) {
				change.Action, object.Current = report.Delete, nil
			}
		case object.Stored == nil:
			change.Action, change.Rejected = report.Create, object.Rejected()
		default:
			edited := object.Current
			if change.Rejected = object.Rejected(); change.Rejected && object.Result.Object != nil {
				edited = &unstructured.Unstructured{Object: object.Result.Object}
			}
			if change.Fields = specFields(object, edited); len(change.Fields) > 0 {
				change.Action = report.Update
			}
		}
	}
}

// prunable leaves out what a controller made, as kubectl apply --prune does.
func prunable(object *engine.Object) bool {
	_, applied := object.Stored.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	return applied || !object.Kind.Generated && metav1.GetControllerOf(object.Stored) == nil
}

func specFields(object *engine.Object, edited *unstructured.Unstructured) []report.Field {
	specOf := func(content *unstructured.Unstructured) any {
		spec := runtime.DeepCopyJSONValue(content.Object["spec"])
		if fields, ok := spec.(map[string]any); ok && object.Kind.Canonical != nil {
			object.Kind.Canonical(fields)
		}
		return spec
	}
	fields := diff.Spec(specOf(object.Stored), specOf(edited), object.Kind.Unordered)
	for i := range fields {
		field := &fields[i]
		field.Source = object.SourceOf(field.Path)
		markPrivate(object.Kind, field)
	}
	return fields
}

// changes finishes the entries that the plan lists.
func (s *simulation) changes() []report.Change {
	changes := []report.Change{}
	for _, object := range s.run.Objects() {
		change := object.Change
		change.Kind, change.Namespace, change.Name = object.Kind.Kind, object.Namespace, object.Name
		if status := statusFields(object); len(status) > 0 {
			if change.Fields = slices.Concat(change.Fields, status); change.Action == report.None {
				change.Action = report.Update
			}
		}
		happens := change.Action != report.None || len(change.Replaced)+len(change.Undecided)+len(change.Notes) > 0
		if happens || object.Manifest != nil && object.Kind.InPlans() {
			change.Fields, change.Replaced, change.Undecided = orEmpty(change.Fields), orEmpty(change.Replaced), orEmpty(change.Undecided)
			changes = append(changes, change)
		}
	}
	return changes
}

// statusFields compares the stored status with the predicted one. A status that could not be predicted is no change.
func statusFields(object *engine.Object) []report.Field {
	if !object.Subject || object.Kind.Role != engine.Simulated || object.Current == nil || object.Stored == nil || object.Stored.Object["status"] == nil {
		return nil
	}
	fields := diff.Status(object.Stored.Object["status"], object.Current.Object["status"])
	if object.Result.Verdict != report.Unknown {
		return fields
	}
	return slices.DeleteFunc(fields, func(field report.Field) bool {
		top := fieldpath.Split(field.Path)
		if len(top) < 2 {
			return true
		}
		return top[1].Key == "conditions" || fieldpath.Get(object.Current.Object, fieldpath.Join(top[:2])) == nil
	})
}
