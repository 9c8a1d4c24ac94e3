// Package cluster reads, watches and patches the objects of a Kubernetes API server.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/dynamic"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // OIDC
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
)

// With nothing configured, client-go would try this address.
const fallbackServer = "http://localhost:8080"

// ErrNoKubeconfig means that neither a kubeconfig nor a flag names a cluster.
var ErrNoKubeconfig = errors.New("no kubeconfig names a current cluster")

// Client talks to one API server. It is safe for use side by side.
type Client struct {
	// Context is the kubeconfig's, and Server its address.
	Context, Server string
	// Namespace is that of -n, else the context's, else "default".
	Namespace string
	// Progress, if set, hears of each page of a list but the last. It is called side by side.
	Progress func(count int, plural string)

	rest *rest.RESTClient
	// discovered holds a func() ([]byte, error) for each path of discovery.
	discovered sync.Map
}

// Connect makes a client from kubectl's flags, without sending a request. warn gets the server's warnings.
func Connect(flags *genericclioptions.ConfigFlags, warn func(message string)) (*Client, error) {
	loader := flags.ToRawKubeConfigLoader()
	config, err := flags.ToRESTConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, ErrNoKubeconfig
	} else if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	raw, err := loader.RawConfig()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	c := &Client{Context: cmp.Or(*flags.Context, raw.CurrentContext), Server: config.Host}
	if config.Host == fallbackServer && raw.Contexts[c.Context] == nil && *flags.APIServer+*flags.ClusterName == "" {
		return nil, ErrNoKubeconfig
	}
	if c.Namespace, _, err = loader.Namespace(); err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config = dynamic.ConfigFor(config)
	config.QPS = -1 // Read bounds the requests in flight instead
	config.WarningHandler = warningHandler(warn)
	if c.rest, err = rest.UnversionedRESTClientFor(config); err != nil {
		return nil, fmt.Errorf("setting up the connection to %s: %w", c.Server, err)
	}
	return c, nil
}

type warningHandler func(message string)

func (warn warningHandler) HandleWarningHeader(_ int, _, message string) { warn(message) }

// Name is what to call the cluster in a message.
func (c *Client) Name() string {
	return cmp.Or(c.Context, c.Server)
}

// resolve picks the version to read a kind in: the one wished for if it is served, else the server's favourite.
// It asks about the kind's own group only, which costs less than kubectl's discovery of every group.
func (c *Client) resolve(ctx context.Context, kind inventory.Kind, wished string) (schema.GroupVersion, error) {
	var groups metav1.APIGroupList
	if err := c.discover(ctx, "/apis", &groups); err != nil {
		return schema.GroupVersion{}, err
	}
	if kind.Group == "" {
		return schema.GroupVersion{Version: "v1"}, nil
	}
	for _, version := range versionsOf(groups, kind.Group, wished) {
		var resources metav1.APIResourceList
		candidate := schema.GroupVersion{Group: kind.Group, Version: version}
		if err := c.discover(ctx, "/apis/"+candidate.String(), &resources); err != nil {
			return candidate, err
		}
		if slices.ContainsFunc(resources.APIResources, func(r metav1.APIResource) bool { return r.Name == kind.Plural }) {
			return candidate, nil
		}
	}
	return schema.GroupVersion{}, &notServedError{cluster: c.Name(), kind: kind}
}

func versionsOf(groups metav1.APIGroupList, name, wished string) []string {
	var versions []string
	for _, group := range groups.Groups {
		for _, version := range group.Versions { // the server lists its favourite first
			if group.Name == name && version.Version == wished {
				versions = slices.Insert(versions, 0, wished)
			} else if group.Name == name {
				versions = append(versions, version.Version)
			}
		}
	}
	return versions
}

func (c *Client) discover(ctx context.Context, path string, into any) error {
	once, _ := c.discovered.LoadOrStore(path, sync.OnceValues(func() ([]byte, error) {
		return body(c.rest.Get().AbsPath(path).Do(ctx))
	}))
	text, err := once.(func() ([]byte, error))()
	if err != nil {
		c.discovered.Delete(path)
		return err
	}
	if err := utiljson.Unmarshal(text, into); err != nil {
		return errNotKubernetes
	}
	return nil
}

// at points a request at a kind's objects in one namespace, or in all.
func at(request *rest.Request, version schema.GroupVersion, kind inventory.Kind, namespace string) *rest.Request {
	root := "/apis"
	if version.Group == "" {
		root = "/api"
	}
	return request.AbsPath(root, version.String()).NamespaceIfScoped(namespace, kind.Namespaced && namespace != "").Resource(kind.Plural)
}

func body(result rest.Result) ([]byte, error) {
	text, _ := result.Raw()
	return text, result.Error() // unlike Raw's, this error holds the server's own words
}

// Served returns the kinds that the cluster can list, of the groups in which a kind may bear on nodes.
func (c *Client) Served(ctx context.Context) ([]inventory.Kind, error) {
	var groups metav1.APIGroupList
	if err := c.discover(ctx, "/apis", &groups); err != nil {
		return nil, c.explain("connecting to "+c.Name(), err)
	}
	var kinds []inventory.Kind
	for _, group := range groups.Groups {
		if !lookup.MayHoldUndeclared(group.Name) {
			continue
		}
		for _, version := range group.Versions {
			var resources metav1.APIResourceList
			if err := c.discover(ctx, "/apis/"+version.GroupVersion, &resources); err != nil {
				return nil, c.explain("asking for the kinds of "+version.GroupVersion, err)
			}
			for _, resource := range resources.APIResources {
				kind := inventory.Kind{GroupKind: schema.GroupKind{Group: group.Name, Kind: resource.Kind}, Plural: resource.Name, Namespaced: resource.Namespaced}
				isSubresource := strings.Contains(resource.Name, "/")
				if !isSubresource && slices.Contains(resource.Verbs, "list") && !slices.Contains(kinds, kind) {
					kinds = append(kinds, kind)
				}
			}
		}
	}
	return kinds, nil
}
