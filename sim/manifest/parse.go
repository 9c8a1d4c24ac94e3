package manifest

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/document"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
)

// Parse returns the objects in UTF-8 text, YAML or JSON, with lists taken apart. file names the text in sources and errors.
func Parse(ctx context.Context, file string, content []byte) ([]*Object, error) {
	parsed, err := text{name: file, content: content}.parse(ctx, nil)
	return parsed.objects, err
}

// contents are what one text holds.
type contents struct {
	objects []*Object
	// lists are the kinds of the typed lists that have no more pages.
	lists []schema.GroupKind
	// empty means no document at all, not even a List with no items.
	empty bool
}

func (t text) parse(ctx context.Context, trim func(*unstructured.Unstructured) bool) (contents, error) {
	documents, err := document.ParseTrimmed(ctx, t.name, t.content, trimming(trim))
	if err != nil {
		return contents{}, err
	}
	c := contents{empty: len(documents) == 0}
	for _, doc := range documents {
		object, err := newObject(t.name, doc.Value, doc.Place)
		if err != nil {
			return contents{}, err
		}
		// kubectl prints a bare object only when it was asked for by name.
		if !object.isList() && (object.GetResourceVersion() != "" || len(documents) == 1 && object.isStored()) {
			object.extent = ByName
		}
		if err := c.add(object); err != nil {
			return contents{}, err
		}
	}
	if t.generated {
		for _, object := range c.objects {
			object.place = document.Place{}
		}
	}
	return c, nil
}

func trimming(trim func(*unstructured.Unstructured) bool) document.Trim {
	if trim == nil {
		return nil
	}
	return func(fields map[string]any, listKind string) map[string]any {
		// The API server leaves the type out of the items of its own lists.
		if listKind == "PodList" || listKind == "NodeList" {
			giveType(fields, "v1", strings.TrimSuffix(listKind, "List"))
		}
		object := &unstructured.Unstructured{Object: fields}
		if !trim(object) {
			return nil
		}
		return object.Object
	}
}

func giveType(fields map[string]any, apiVersion, kind string) {
	if fields["kind"] == nil && fields["apiVersion"] == nil {
		fields["kind"], fields["apiVersion"] = kind, apiVersion
	}
}

func newObject(file string, value any, place document.Place) (*Object, error) {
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
	return object, object.checkType()
}

func (o *Object) checkType() error {
	if o.Object["items"] != nil && o.Object["kind"] == nil {
		return document.Errorf(o.file, o.place.Line, "this list has no kind; kubectl writes it after the items, so is the file cut off?")
	}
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

func (o *Object) isList() bool {
	_, hasItems := o.Object["items"]
	return hasItems && strings.HasSuffix(o.GetKind(), "List")
}

func (c *contents) add(object *Object) error {
	switch {
	case object.isList():
		return c.addItems(object)
	case object.place.Size > document.MaxObjectBytes:
		return document.Errorf(object.file, object.place.Line, "this object, with aliases expanded, is larger than the limit of 4 MiB")
	case len(c.objects) >= document.MaxItems:
		return document.TooMany(object.file)
	}
	c.objects = append(c.objects, object)
	return nil
}

func (c *contents) addItems(list *Object) error {
	items, ok := list.Object["items"].([]any)
	place := list.place.Key("items")
	if !ok && list.Object["items"] != nil {
		return document.Errorf(list.file, place.Line, "the items of a %s must be a list", list.GetKind())
	}
	if fieldpath.Text(list.Object, "metadata.continue") != "" {
		list.extent = OnePage
	}
	itemKind := strings.TrimSuffix(list.GetKind(), "List")
	if itemKind != "" && list.extent == Whole {
		c.lists = append(c.lists, schema.GroupKind{Group: list.GroupVersionKind().Group, Kind: itemKind})
	}
	for i, item := range items {
		if fields, ok := item.(map[string]any); ok && itemKind != "" {
			giveType(fields, list.GetAPIVersion(), itemKind)
		}
		object, err := newObject(list.file, item, place.Index(i))
		if err != nil {
			return err
		}
		object.extent = list.extent
		if err := c.add(object); err != nil {
			return err
		}
	}
	return nil
}
