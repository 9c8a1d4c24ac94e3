package applier

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// entriesOf returns the managed fields of the object itself, where they say which fields each manager owns.
func entriesOf(stored *unstructured.Unstructured) []metav1.ManagedFieldsEntry {
	return slices.DeleteFunc(stored.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.FieldsV1 == nil || entry.Subresource == "status"
	})
}

// fieldsOf is empty for an entry that does not parse. The field manager then says what is wrong with it.
func fieldsOf(entry metav1.ManagedFieldsEntry) *fieldpath.Set {
	fields := fieldpath.NewSet()
	if fields.FromJSON(bytes.NewReader(entry.FieldsV1.Raw)) != nil {
		return fieldpath.NewSet()
	}
	return fields
}

func specFieldsOf(entry metav1.ManagedFieldsEntry) int {
	return fieldsOf(entry).WithPrefix(fieldpath.FieldNameElement("spec")).Leaves().Size()
}

func ownsLastApplied(entry metav1.ManagedFieldsEntry) bool {
	return fieldsOf(entry).Has(fieldpath.MakePathOrDie("metadata", "annotations", corev1.LastAppliedConfigAnnotation))
}

// inherits reports whether the fields of an entry count as the applier's own.
func (a Applier) inherits(entry metav1.ManagedFieldsEntry) bool {
	applied := entry.Operation == metav1.ManagedFieldsOperationApply
	switch {
	case entry.Subresource != "":
		return false
	case a.Tool == Helm:
		return entry.Manager == a.Manager || isHelm(entry)
	case entry.Manager == a.Manager && applied:
		return true
	case a.Manager == fluxManager: // it undoes whatever was done with kubectl
		return strings.HasPrefix(entry.Manager, "kubectl") || entry.Manager == "before-first-apply" || entry.Manager == fluxManager
	default: // kubectl and Argo CD take over from a client-side apply
		return !applied && ownsLastApplied(entry) && !strings.HasPrefix(a.Manager, "helm")
	}
}

// takeOver returns the managed fields with all that the applier inherits as one apply of its own.
func (a Applier) takeOver(entries []metav1.ManagedFieldsEntry) ([]metav1.ManagedFieldsEntry, error) {
	var others []metav1.ManagedFieldsEntry
	var own metav1.ManagedFieldsEntry
	fields := fieldpath.NewSet()
	for _, entry := range entries {
		if a.inherits(entry) {
			own, fields = entry, fields.Union(fieldsOf(entry))
		} else {
			others = append(others, entry)
		}
	}
	if fields.Empty() {
		return others, nil
	}
	text, err := fields.ToJSON()
	if err != nil {
		return nil, fmt.Errorf("joining the fields of %s: %w", a.Manager, err)
	}
	own.Manager, own.Operation, own.FieldsV1 = a.Manager, metav1.ManagedFieldsOperationApply, &metav1.FieldsV1{Raw: text}
	return append(others, own), nil
}
