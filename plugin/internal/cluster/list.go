package cluster

import (
	"context"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/redact"
)

const pageSize = 500

// List answers one query. A name that does not exist gives no object and no error.
func (c *Client) List(ctx context.Context, query lookup.Query) ([]*manifest.Object, error) {
	objects, err := c.find(ctx, query)
	return objects, c.explain("reading "+query.Kind.Resource(), err)
}

// Namespaces returns the names of the namespaces, and none if they cannot be listed.
func (c *Client) Namespaces(ctx context.Context) (names []string) {
	found, _ := c.List(ctx, lookup.Query{Kind: inventory.Kind{GroupKind: schema.GroupKind{Kind: "Namespace"}, Plural: "namespaces"}})
	for _, namespace := range found {
		names = append(names, namespace.GetName())
	}
	return names
}

func (c *Client) find(ctx context.Context, query lookup.Query) ([]*manifest.Object, error) {
	version, err := c.resolve(ctx, query.Kind, query.Version)
	if err != nil {
		return nil, err
	}
	if query.Name == "" || query.Kind.Namespaced && query.Namespace == "" || query.Labels != "" {
		objects, _, err := c.list(ctx, version, query)
		return objects, err
	}
	if len(rest.IsValidPathSegmentName(query.Name)) > 0 {
		return nil, nil // nothing can have such a name
	}
	// A get, since RBAC often allows it where it allows no list.
	object, err := decode(at(c.rest.Get(), version, query.Kind, query.Namespace).Name(query.Name).Do(ctx))
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return []*manifest.Object{object}, nil
}

// list pages to the end, and returns the resource version from which a watch can go on.
func (c *Client) list(ctx context.Context, version schema.GroupVersion, query lookup.Query) ([]*manifest.Object, string, error) {
	var objects []*manifest.Object
	limit, next := pageSize, ""
	for {
		request := c.selecting(version, query).Param("limit", strconv.Itoa(limit))
		if next != "" {
			request.Param("continue", next)
		} else if query.Cached {
			request.Param("resourceVersion", "0")
		}
		text, err := body(request.Do(ctx))
		if apierrors.IsResourceExpired(err) && next != "" {
			objects, limit, next = nil, 0, "" // the pages' version is gone, so take all at once
			continue
		} else if err != nil {
			return nil, "", err
		}
		var page struct {
			Metadata metav1.ListMeta  `json:"metadata"`
			Items    []map[string]any `json:"items"`
		}
		if err := utiljson.Unmarshal(text, &page); err != nil {
			return nil, "", errNotKubernetes
		}
		for _, item := range page.Items {
			object := &manifest.Object{Unstructured: unstructured.Unstructured{Object: item}}
			object.SetGroupVersionKind(version.WithKind(query.Kind.Kind)) // lists of built-in kinds leave it out
			if query.Keeps(&object.Unstructured) {
				redact.TrimNumerous(&object.Unstructured)
				objects = append(objects, object)
			}
		}
		if next = page.Metadata.Continue; next == "" {
			return objects, page.Metadata.ResourceVersion, nil
		}
		if c.Progress != nil {
			c.Progress(len(objects), query.Kind.Plural)
		}
	}
}

func (c *Client) selecting(version schema.GroupVersion, query lookup.Query) *rest.Request {
	request := at(c.rest.Get(), version, query.Kind, query.Namespace)
	selector := query.Fields
	if query.Name != "" {
		selector = strings.TrimPrefix(selector+","+fields.OneTermEqualSelector("metadata.name", query.Name).String(), ",")
	}
	if selector != "" {
		request.Param("fieldSelector", selector)
	}
	if query.Labels != "" {
		request.Param("labelSelector", query.Labels)
	}
	return request
}

func decode(result rest.Result) (*manifest.Object, error) {
	text, err := body(result)
	if err != nil {
		return nil, err
	}
	object := &manifest.Object{}
	if err := utiljson.Unmarshal(text, &object.Object); err != nil {
		return nil, errNotKubernetes
	}
	return object, nil
}
