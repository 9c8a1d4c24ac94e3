package plugin_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// forbidLookups fails the test if a name is resolved. The tests that use it give only names, so nothing can be dialled either.
func forbidLookups(t *testing.T) {
	t.Helper()
	for _, variable := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		t.Setenv(variable, "")
	}
	system := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = system })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		t.Error("a name was looked up")
		return nil, errors.New("no lookup is allowed")
	}}
}

// mockCluster answers lists from a table, and counts requests. A write fails the test.
type mockCluster struct {
	address  string
	requests atomic.Int32
}

func newMockCluster(t *testing.T, items map[string]string) *mockCluster {
	t.Helper()
	mock := &mockCluster{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mock.requests.Add(1)
		assert.Equal(t, http.MethodGet, r.Method, "a write to %s", r.URL.Path)
		w.Header().Set("Content-Type", "application/json")
		switch item, listed := items[filepath.Base(r.URL.Path)]; {
		case item == "forbidden":
			w.WriteHeader(http.StatusForbidden)
		case !strings.Contains(r.URL.Path, "/configmaps/"):
			_, _ = w.Write([]byte(`{"apiVersion": "v1", "kind": "List", "items": [` + item + `]}`))
		case listed:
			_, _ = w.Write([]byte(item))
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	mock.address = server.URL
	return mock
}

func sandboxKubeconfig(t *testing.T, server string) string {
	t.Helper()
	return writeFile(t, "kubeconfig", "apiVersion: v1\nkind: Config\ncurrent-context: c\ncontexts: [{name: c, context: {cluster: c}}]\nclusters: [{name: c, cluster: {server: '"+server+"'}}]\n")
}

func TestSandboxAttachRefusesAnAddressBeforeAnyConnection(t *testing.T) {
	for name, c := range map[string]struct{ server, endpoint, allow, says string }{
		"AWS":                 {endpoint: "https://ec2.eu-west-1.amazonaws.com", says: "is AWS's own"},
		"AWS, although named": {endpoint: "https://ec2.eu-west-1.amazonaws.com", allow: "ec2.eu-west-1.amazonaws.com", says: "is AWS's own"},
		"a remote emulator":   {endpoint: "http://moto.invalid:5000", says: "give --allow-host moto.invalid"},
		"another host named":  {endpoint: "http://moto.invalid:5000", allow: "other.invalid", says: "is not on loopback"},
		"EKS, although named": {server: "https://c.gr7.eu-west-1.eks.amazonaws.com", allow: "c.gr7.eu-west-1.eks.amazonaws.com", says: "is AWS's own"},
		"a remote cluster":    {server: "https://cluster.invalid", says: "give --allow-host cluster.invalid"},
	} {
		t.Run(name, func(t *testing.T) {
			forbidLookups(t)
			home, other := sandboxHome(t), newMockCluster(t, nil)
			if c.server == "" {
				c.server = other.address
			} else {
				c.endpoint = other.address
			}
			got := run(t, "sandbox", "up", "--attach", "--kubeconfig", sandboxKubeconfig(t, c.server), "--aws-endpoint-url", c.endpoint, "--allow-host", c.allow)
			assert.Equal(t, 1, got.code)
			assert.Contains(t, got.stderr, c.says)
			assert.Zero(t, other.requests.Load())
			assert.NoDirExists(t, home)
		})
	}
}

func TestSandboxAttachRefusesAClusterInUse(t *testing.T) {
	workload := func(kind, rest string) string { return `{"apiVersion": "v1", "kind": "` + kind + `", ` + rest + `}` }
	for name, c := range map[string]struct{ resource, item, says string }{
		"Karpenter": {"deployments", workload("Deployment", `"metadata": {"name": "karpenter", "namespace": "kube-system"}`), "it runs Karpenter (Deployment kube-system/karpenter)"},
		"Karpenter by label": {
			"deployments", workload("Deployment", `"metadata": {"name": "nodes", "labels": {"app.kubernetes.io/name": "karpenter"}}`), "it runs Karpenter",
		},
		"CAPA":          {"deployments", workload("Deployment", `"metadata": {"name": "capa-controller-manager"}`), "it runs Cluster API's AWS provider"},
		"CAPA by image": {"pods", workload("Pod", `"metadata": {"name": "m"}, "spec": {"containers": [{"image": "mirror/cluster-api-aws-controller:v2"}]}`), "AWS provider (Pod"},
		"a node":        {"nodes", workload("Node", `"metadata": {"name": "a"}, "spec": {"providerID": "aws:///eu-west-1a/i-01"}`), "its node a is on AWS"},
		"an EKS node":   {"nodes", workload("Node", `"metadata": {"name": "a", "labels": {"eks.amazonaws.com/compute-type": "fargate"}}`), "its node a is on AWS"},
		"no way to see": {"deployments", "forbidden", "cannot tell whether this cluster is in use"},
		"another's":     {"kubectl-nodeclass-sandbox", workload("ConfigMap", `"data": {"name": "other", "id": "x"}`), `already the sandbox "other"`},
	} {
		t.Run(name, func(t *testing.T) {
			home, cluster := sandboxHome(t), newMockCluster(t, map[string]string{c.resource: c.item})
			got := run(t, "sandbox", "up", "--attach", "--kubeconfig", sandboxKubeconfig(t, cluster.address), "--aws-endpoint-url", sandboxHealthPage(t).URL)
			assert.Equal(t, 1, got.code)
			assert.Contains(t, got.stderr, c.says)
			assert.NoDirExists(t, home)
		})
	}
}

func TestSandboxAttachRefusesWhatIsNoEmulator(t *testing.T) {
	sandboxHome(t)
	cluster := newMockCluster(t, nil)
	got := run(t, "sandbox", "up", "--attach", "--kubeconfig", sandboxKubeconfig(t, cluster.address), "--aws-endpoint-url", cluster.address)
	assert.Contains(t, got.stderr, "is neither LocalStack nor moto")
}

// sandboxOfFormat1 copies the kept state files, with a kubeconfig for the server.
func sandboxOfFormat1(t *testing.T, server string) string {
	t.Helper()
	folder := filepath.Join(sandboxHome(t), "default")
	require.NoError(t, os.CopyFS(folder, os.DirFS("../fixtures/sandbox/format-1")))
	require.NoError(t, os.Rename(sandboxKubeconfig(t, server), filepath.Join(folder, "kubeconfig")))
	return folder
}

func sandboxRewrite(t *testing.T, path, old, replacement string) {
	t.Helper()
	require.Contains(t, fileText(t, path), old)
	require.NoError(t, os.WriteFile(path, []byte(strings.Replace(fileText(t, path), old, replacement, 1)), 0o600))
}

func TestSandboxWritesOnlyToItsMarkedCluster(t *testing.T) {
	for name, mark := range map[string]map[string]string{
		"no mark":        nil,
		"another's mark": {"kubectl-nodeclass-sandbox": `{"apiVersion": "v1", "kind": "ConfigMap", "data": {"name": "default", "id": "other"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := newMockCluster(t, mark)
			sandboxRewrite(t, filepath.Join(sandboxOfFormat1(t, cluster.address), "sandbox.json"), "http://127.0.0.1:4566", sandboxHealthPage(t).URL)
			for _, args := range [][]string{
				{"sandbox", "load", "--demo"}, {"simulate", "--sandbox", "-f", demoManifests}, {"simulate", "--sandbox", "--watch"},
				{"edit", "--sandbox", "web", "--set", "spec.role=x", "--yes"}, {"get", "--sandbox"}, {"sandbox", "up"},
			} {
				got := run(t, args...)
				assert.Equal(t, 1, got.code, args)
				assert.Contains(t, got.stderr, "lacks this sandbox's mark", args)
			}
			assert.Contains(t, sandboxRun(t, "sandbox", "down").stdout, "removed nothing from its cluster")
		})
	}
}

func TestSandboxChecksItsStoredAddressesAgain(t *testing.T) {
	forbidLookups(t)
	record := filepath.Join(sandboxOfFormat1(t, "https://c.gr7.eu-west-1.eks.amazonaws.com"), "sandbox.json")
	assert.Contains(t, run(t, "sandbox", "load", "--demo").stderr, "the API server https://c.gr7.eu-west-1.eks.amazonaws.com is AWS's own")
	sandboxRewrite(t, record, "http://127.0.0.1:4566", "https://ec2.eu-west-1.amazonaws.com")
	for _, args := range [][]string{{"sandbox", "load", "--demo"}, {"sandbox", "env"}, {"plan", "--sandbox"}, {"snapshot", "--sandbox", "-"}} {
		assert.Contains(t, run(t, args...).stderr, "the AWS endpoint https://ec2.eu-west-1.amazonaws.com is AWS's own", args)
	}
}
