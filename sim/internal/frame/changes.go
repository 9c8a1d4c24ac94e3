package frame

import (
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/applier"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/diff"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// compareSpecs starts each object's entry in the plan, before the engines add what follows from it.
func (s *simulation) compareSpecs() {
	for _, object := range s.run.Objects() {
		s.compareSpec(object)
	}
}

func (s *simulation) compareSpec(object *engine.Object) {
	change := &object.Change
	change.Action = report.None
	switch {
	case !object.Kind.BearsOnNodes():
	case object.Manifest == nil:
		if previous.Of(object) != nil || s.input.Prune && prunable(object) && !s.appliesTheManifests(object) {
			change.Action, object.Current = report.Delete, nil
		}
	case object.Stored == nil:
		change.Action, change.Rejected = report.Create, object.Rejected()
		if !change.Rejected && (s.run.Unread(object.Kind) || len(s.produced[object]) > 0) {
			object.MarkUncompared()
		}
	default:
		edited := object.Current
		if change.Rejected = object.Rejected(); change.Rejected && object.Result.Object != nil {
			edited = &unstructured.Unstructured{Object: object.Result.Object}
		}
		if change.Fields = editedFields(object, edited); len(change.Fields) > 0 {
			change.Action = report.Update
		}
	}
}

// prunable leaves out what a controller made, as kubectl apply --prune does.
func prunable(object *engine.Object) bool {
	stored := object.Stored
	_, applied := stored.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	made, adopted := madeByControllers(object.Kind), false
	for _, e := range engines.All {
		made = made || e.Made != nil && e.Made(stored)
		adopted = adopted || e.Adopted != nil && e.Adopted(stored)
	}
	if object.Kind == engine.Deployment { // a cluster's is read for its settings, whoever installed it
		return applier.IsManifest(stored)
	}
	return applied || !made && (adopted || metav1.GetControllerOf(stored) == nil)
}

func madeByControllers(kind *engine.Kind) bool {
	return kind.Generated || kind.Role == engine.StateOnly
}

func editedFields(object *engine.Object, edited *unstructured.Unstructured) []report.Field {
	fields := slices.Concat(specFields(object.Kind, object.Stored, edited), metadataFields(object.Stored, edited))
	for i := range fields {
		fields[i].Source = object.SourceOf(fields[i].Path)
		markPrivate(object.Kind, &fields[i])
	}
	return fields
}

// specFields compares the spec, and whatever else a kind has beside its metadata and status.
func specFields(kind *engine.Kind, before, after *unstructured.Unstructured) []report.Field {
	contentOf := func(object *unstructured.Unstructured) map[string]any {
		content := runtime.DeepCopyJSON(lo.OmitByKeys(object.Object, []string{"apiVersion", "kind", "metadata", "status"}))
		if spec, ok := content["spec"].(map[string]any); ok && kind.Canonical != nil {
			kind.Canonical(spec)
		}
		return content
	}
	unordered := func(path string) bool { return kind.Unordered || fieldpath.WithinAny(path, kind.UnorderedLists) }
	return diff.At("", contentOf(before), contentOf(after), unordered)
}

// metadataFields compares labels and annotations, but for the removal of those that a tool or a controller puts back.
func metadataFields(before, after *unstructured.Unstructured) []report.Field {
	keysOf := func(object *unstructured.Unstructured) map[string]any {
		metadata, _ := object.Object["metadata"].(map[string]any)
		return lo.PickByKeys(metadata, []string{"labels", "annotations"})
	}
	return slices.DeleteFunc(diff.At("metadata", keysOf(before), keysOf(after), nil), func(field report.Field) bool {
		steps := fieldpath.Split(field.Path)
		key := steps[len(steps)-1].Key
		stamps := func(e *engine.Engine) bool { return slices.Contains(e.Stamps, key) }
		putBack := slices.Contains(applier.Marks, key) || slices.ContainsFunc(engines.All, stamps)
		isEmptyMap := len(steps) == 2
		return isEmptyMap || key == corev1.LastAppliedConfigAnnotation || field.After == nil && putBack
	})
}

// changes finishes the entries that the plan lists.
func (s *simulation) changes() []report.Change {
	changes := []report.Change{}
	for _, object := range s.run.Objects() {
		change := object.Change
		change.Kind, change.Namespace, change.Name = object.Kind.Kind, object.Namespace, object.Name
		change.Generated = object.Kind.Generated && object.Manifest == nil
		if status := statusFields(object); len(status) > 0 {
			if change.Fields = slices.Concat(change.Fields, status); change.Action == report.None {
				change.Action = report.Update
			}
		}
		happens := change.Action != report.None || len(change.Replaced)+len(change.Undecided)+len(change.Notes) > 0
		if happens || object.Manifest != nil && object.Kind.BearsOnNodes() {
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
