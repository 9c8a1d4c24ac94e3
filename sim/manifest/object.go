// Package manifest reads Kubernetes objects as kubectl does, and remembers where each field was written.
package manifest

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/document"
)

// Object is a Kubernetes object as it was read. One that came from no file has no source.
type Object struct {
	unstructured.Unstructured

	file  string
	place document.Place
}

// Source returns the file and line of the object's first key.
func (o *Object) Source() string {
	return o.SourceOf("")
}

// SourceOf returns the file and line of a field, such as spec.tags.team, or of its nearest parent that was written.
func (o *Object) SourceOf(field string) string {
	return document.Source(o.file, o.place.At(field).Line)
}

// Parse returns the objects in UTF-8 text, YAML or JSON, with lists taken apart. file names the text in sources and errors.
func Parse(ctx context.Context, file string, text []byte) ([]*Object, error) {
	documents, err := document.Parse(ctx, file, text)
	if err != nil {
		return nil, err
	}
	var objects []*Object
	for _, doc := range documents {
		if objects, err = appendObjects(objects, file, doc.Value, doc.Place); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func appendObjects(objects []*Object, file string, value any, place document.Place) ([]*Object, error) {
	fields, ok := value.(map[string]any)
	if _, isList := value.([]any); isList {
		return nil, document.Errorf(file, place.Line, "a bare array is not a Kubernetes object; put its items in a List, or one after another")
	} else if !ok {
		return nil, document.Errorf(file, place.Line, "this is not a Kubernetes object: it needs apiVersion, kind and metadata")
	}
	if fields["snapshotFormat"] != nil {
		return nil, document.Errorf(file, 0, "this is a snapshot; give it to --snapshot, as the JSON that it was written in")
	}
	object := &Object{Unstructured: unstructured.Unstructured{Object: fields}, file: file, place: place}
	if err := object.checkType(); err != nil {
		return nil, err
	}
	if _, hasItems := fields["items"]; hasItems && strings.HasSuffix(object.GetKind(), "List") {
		return appendItems(objects, object)
	}
	switch {
	case place.Size > document.MaxObjectBytes:
		return nil, document.Errorf(file, place.Line, "this object, with aliases expanded, is larger than the limit of 4 MiB")
	case len(objects) >= document.MaxItems:
		return nil, document.TooMany(file)
	}
	return append(objects, object), nil
}

func (o *Object) checkType() error {
	for _, key := range []string{"kind", "apiVersion"} {
		if text, _ := o.Object[key].(string); text == "" {
			return document.Errorf(o.file, o.place.Line, "this document has no %s, so it is not a Kubernetes object", key)
		}
	}
	if _, err := schema.ParseGroupVersion(o.GetAPIVersion()); err != nil {
		return document.Errorf(o.file, o.place.Key("apiVersion").Line, "apiVersion must read GROUP/VERSION")
	}
	return nil
}

func appendItems(objects []*Object, list *Object) ([]*Object, error) {
	items, ok := list.Object["items"].([]any)
	place := list.place.Key("items")
	if !ok && list.Object["items"] != nil {
		return nil, document.Errorf(list.file, place.Line, "the items of a %s must be a list", list.GetKind())
	}
	itemKind := strings.TrimSuffix(list.GetKind(), "List")
	for i, item := range items {
		// The API server leaves the type out of the items of a typed list.
		if fields, ok := item.(map[string]any); ok && itemKind != "" && fields["kind"] == nil && fields["apiVersion"] == nil {
			fields["kind"], fields["apiVersion"] = itemKind, list.GetAPIVersion()
		}
		var err error
		if objects, err = appendObjects(objects, list.file, item, place.Index(i)); err != nil {
			return nil, err
		}
	}
	return objects, nil
}
