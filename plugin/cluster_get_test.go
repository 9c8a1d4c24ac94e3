package plugin_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClusterEveryCommandAndKindThroughKubectl(t *testing.T) {
	useStoredCluster(t)
	for _, c := range []struct{ target, row, related, set, field, value string }{
		{"ec2nodeclass/api", `api +True +<none> +3 +2 +1 +1 +serving +1/2`, "NodeClaim/serving-2", "spec.tags.team=maps", ".spec.tags.team", "maps"},
		{"awsmanagedcontrolplane/loans-eks", `loans +True +<none> +v1.33->v1.34 +vpc-0000aaaa`, "Cluster/loans", "spec.logging.audit=true", ".spec.logging.audit", "true"},
		{"awsmachine/workers-a", `running +m6i.large +ami-0000aaaa +true`, "MachineDeployment/workers", "spec.additionalTags.cost=7", ".spec.additionalTags.cost", "7"},
		{"microk8sconfig/workers-a", `worker +1.33-strict/candidate +workers-a`, "AWSMachine/workers-a", "spec.initConfiguration.riskLevel=edge", ".spec.initConfiguration.riskLevel", "edge"},
		{"clusterresourcesetbinding/loans", `loans +1/2 +basics`, "ConfigMap/gone  not found", "spec.bindings[0].resources[0].applied=false", ".spec.bindings[0].resources[0].applied", "false"},
	} {
		t.Run(c.target, func(t *testing.T) {
			assert.Regexp(t, c.row, mustKubectl(t, "nodeclass", "get", c.target, "-n", "library"))
			assert.Contains(t, mustKubectl(t, "nodeclass", "describe", c.target, "-n", "library"), c.related)
			assert.Len(t, runKubectl(t, "nodeclass", "why", c.target, "-n", "library", "-o", "json").report(t).Results, 1)

			assert.Contains(t, mustKubectl(t, "nodeclass", "edit", c.target, "-n", "library", "--set", c.set, "--yes", "--fail-on="), c.target+" edited")

			assert.Equal(t, c.value, mustKubectl(t, "get", c.target, "-n", "library", "-o", "jsonpath={"+c.field+"}"))
		})
	}
}

func TestClusterGetPrintsKubectlsBytes(t *testing.T) {
	useStoredCluster(t)
	for _, line := range []string{
		"get ec2nodeclasses -o json", "get ec2nodeclass api -o yaml", "get awsmachines,microk8sconfigs -A -o name", "get awsmachines -o yaml",
		"get ec2nodeclasses --sort-by=.metadata.labels.team -o custom-columns=N:metadata.name,S:{.status.subnets[*].id},T:.spec.tags",
	} {
		assert.Equal(t, mustKubectl(t, strings.Fields(line)...), run(t, strings.Fields(line)...).stdout, line)
	}
	assert.Equal(t, "No resources found in default namespace.\n", run(t, "get", "awsmachines").stderr)
	assert.Contains(t, run(t, "describe", "batch").stdout, "NoSubnets")
	assert.Contains(t, run(t, "describe", "awsmachines", "-A").stdout, "AWSMachine/workers-a in library")
	assert.Contains(t, run(t, "get", "--uses", "subnet-0000aaaa").stdout, "awsmachine/workers-a")
}

func TestClusterCompletesThroughKubectl(t *testing.T) {
	useStoredCluster(t)
	completer := filepath.Join(filepath.SplitList(os.Getenv("PATH"))[0], "kubectl_complete-nodeclass")
	require.NoError(t, os.WriteFile(completer, []byte(run(t, "completion", "kubectl").stdout), 0o700))

	assert.Equal(t, "workers-a\n:4\n", mustKubectl(t, "__complete", "nodeclass", "edit", "-n", "library", "awsmachine", ""))
	assert.Contains(t, mustKubectl(t, "__complete", "nodeclass", "get", "-n", ""), "library\n")
}

func TestClusterIsAskedOnlyForWhatIsNeeded(t *testing.T) {
	server := useStoredCluster(t)
	var mu sync.Mutex
	var asked []string
	_, flags := clusterProxy(t, server, func(_ http.ResponseWriter, r *http.Request) bool {
		mu.Lock()
		defer mu.Unlock()
		assert.Equal(t, http.MethodGet, r.Method)
		if steps := strings.Split(r.URL.Path, "/"); len(steps) > 4 || len(steps) == 4 && steps[1] == "api" {
			asked = append(asked, r.URL.Path)
		}
		return false
	})
	pathsOf := func(args ...string) []string {
		asked = nil
		run(t, append(args, flags...)...)
		return asked
	}

	assert.ElementsMatch(t, []string{"/apis/karpenter.k8s.aws/v1/ec2nodeclasses", "/apis/karpenter.sh/v1/nodepools", "/apis/karpenter.sh/v1/nodeclaims"}, pathsOf("get"))
	assert.Equal(t, []string{"/apis/karpenter.k8s.aws/v1/ec2nodeclasses/api"}, pathsOf("get", "api", "-o", "name"))
	assert.Contains(t, pathsOf("why", "api"), "/api/v1/pods", "they tell which nodes are stuck")
	assert.NotContains(t, pathsOf("describe", "api"), "/api/v1/pods")
	assert.NotContains(t, pathsOf("describe", "api"), "/apis/karpenter.k8s.aws/v1/ec2nodeclasses")
	assert.Contains(t, run(t, "why", "apii").stderr, `did you mean "api"?`)
	assert.Contains(t, pathsOf("plan"), "/api/v1/pods")
	assert.Equal(t, []string{"/api/v1/namespaces/library/secrets/pull-key"},
		slices.DeleteFunc(pathsOf("why", "clusterresourceset/basics", "-n", "library"), func(path string) bool { return !strings.Contains(path, "secrets") }))
}

func TestClusterAnswersFromItsCacheOnlyForContext(t *testing.T) {
	server := useCluster(t)
	server.Create(t, uiClass)
	var mutex sync.Mutex
	var cached []string
	_, flags := clusterProxy(t, server, func(_ http.ResponseWriter, r *http.Request) bool {
		mutex.Lock()
		defer mutex.Unlock()
		if r.URL.Query().Get("resourceVersion") == "0" {
			cached = append(cached, path.Base(r.URL.Path))
		}
		return false
	})
	cachedBy := func(args ...string) []string {
		cached = nil
		run(t, append(args, flags...)...)
		return cached
	}

	assert.ElementsMatch(t, []string{"nodepools", "nodeclaims"}, cachedBy("get"))
	assert.ElementsMatch(t, []string{"nodeclaims"}, cachedBy("get", "nodepools"))
	assert.ElementsMatch(t, []string{"nodepools", "nodeclaims"}, cachedBy("describe", "lantern"))
	for _, command := range []string{"plan", "why", "verify"} {
		assert.Empty(t, cachedBy(command), command)
	}
}

func TestClusterShowsAReaderWhatItCan(t *testing.T) {
	allowReading(t, useStoredCluster(t), "ec2nodeclasses, nodepools, clusterresourcesets, clusters")

	classes := run(t, "get", "--as", "reader")
	assert.Equal(t, 0, classes.code)
	assert.Regexp(t, `api .* serving +<unknown>`, classes.stdout)
	assert.Contains(t, classes.stderr, "forbidden to read nodeclaims.karpenter.sh")

	all := run(t, "get", "all", "-A", "--as", "reader")
	assert.Equal(t, 1, all.code)
	assert.Contains(t, all.stdout, "ec2nodeclass.karpenter.k8s.aws/api")
	assert.Contains(t, all.stderr, `cannot list resource "awsmachines"`)

	uses := run(t, "get", "--uses", "ami-0000ffff", "--as", "reader")
	assert.Equal(t, 1, uses.code)
	assert.NotContains(t, uses.stderr, "No stored spec")

	assert.Contains(t, run(t, "describe", "clusterresourceset/basics", "-n", "library").stdout, "not found")
	assert.NotContains(t, run(t, "describe", "clusterresourceset/basics", "-n", "library", "--as", "reader").stdout, "not found")

	plan := run(t, "plan", "-f", storedObjects, "--as", "reader")
	assert.Equal(t, 1, plan.code)
	assert.Contains(t, plan.stderr, "nothing to compare with")
}

func TestClusterWithoutACRD(t *testing.T) {
	useCluster(t)
	const crd = "crd/awsmachinetemplates.infrastructure.cluster.x-k8s.io"
	definition := writeFile(t, "crd.json", mustKubectl(t, "get", crd, "-o", "json"))
	mustKubectl(t, "delete", crd)
	t.Cleanup(func() {
		mustKubectl(t, "create", "-f", definition)
		mustKubectl(t, "wait", "--for=condition=Established", crd)
	})
	const missing = "the CRD awsmachinetemplates.infrastructure.cluster.x-k8s.io is not installed"

	for _, command := range []string{"get", "describe", "why"} {
		got := run(t, command, "awsmachinetemplate/worker")
		assert.Equal(t, 1, got.code, command)
		assert.Contains(t, got.stderr, missing, command)
	}
	assert.Equal(t, ran{stderr: "No resources found\n"}, run(t, "get", "all", "-A"))
	assert.Contains(t, run(t, "plan", "-f", storedObjects).stderr, missing+", so applying its manifests would fail")
}

func TestClusterWatchShowsADriftAndOutlivesItsExpiry(t *testing.T) {
	server := useStoredCluster(t)
	var away, expire atomic.Bool
	var lists atomic.Int32
	proxy, flags := clusterProxy(t, server, func(w http.ResponseWriter, r *http.Request) bool {
		query := r.URL.Query()
		switch {
		case away.Load():
			http.Error(w, "away", http.StatusServiceUnavailable)
			return true
		case !strings.HasSuffix(r.URL.Path, "/ec2nodeclasses"):
		case query.Get("watch") == "":
			lists.Add(1)
		case expire.Swap(false):
			query.Set("resourceVersion", "1") // which the server has long forgotten
			r.URL.RawQuery = query.Encode()
		}
		return false
	})
	expire.Store(true)
	watch := startCommand(t, nil, append([]string{"get", "-w", "--output-watch-events"}, flags...)...)
	watch.await(t, `(?s)EVENT .*ADDED +api .* 1/2 .*ADDED +batch`)

	mustKubectl(t, "delete", "nodeclaim", "serving-2")
	watch.await(t, `MODIFIED +api .* 0/1 `)
	mustKubectl(t, "patch", "ec2nodeclass", "api", "--type=merge", "-p", `{"spec":{"role":"other"}}`)
	watch.await(t, `MODIFIED +api +True +StaleStatus`)
	assert.EqualValues(t, 2, lists.Load(), "an expired watch starts over from a list")
	assert.NotContains(t, watch.text(), "Warning")

	away.Store(true)
	proxy.CloseClientConnections()
	watch.await(t, "trying again")
	mustKubectl(t, "delete", "ec2nodeclass", "batch")
	away.Store(false)
	watch.await(t, `(?s)Watching again.*DELETED +batch`)

	watch.interrupt()
	assert.Equal(t, 0, watch.wait())
	assert.Equal(t, 1, strings.Count(watch.text(), "NAME"))
}

func TestServerThatCannotBeUsed(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"did not answer in time":          func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"did not accept your credentials": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"not that of a Kubernetes API":    func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) },
		"cannot reach the cluster at":     func(http.ResponseWriter, *http.Request) {},
	} {
		t.Run(want, func(t *testing.T) {
			server := httptest.NewServer(handler)
			defer server.Close()
			address, timeout := server.URL, "1m"
			if strings.HasPrefix(want, "cannot reach") {
				address = strings.Replace(address, "http:", "https:", 1)
			} else if strings.HasSuffix(want, "in time") {
				timeout = "50ms"
			}

			got := run(t, "get", "--server", address, "--token", "none", "--request-timeout", timeout)

			assert.Equal(t, 1, got.code)
			assert.Contains(t, got.stderr, want)
		})
	}
}

func TestExecCredentialsAreUsed(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer from-exec", r.Header.Get("Authorization"))
		_, _ = w.Write([]byte(`{"kind": "APIGroupList", "apiVersion": "v1", "groups": []}`))
	}))
	defer server.Close()
	kubeconfig := writeFile(t, "config", `
clusters: [{name: c, cluster: {server: "`+server.URL+`", insecure-skip-tls-verify: true}}]
contexts: [{name: staging, context: {cluster: c, user: u}}]
users:
- name: u
  user:
    exec:
      apiVersion: client.authentication.k8s.io/v1
      interactiveMode: Never
      command: echo
      args: ['{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "from-exec"}}']
`)

	got := run(t, "get", "--kubeconfig", kubeconfig, "--context", "staging")

	assert.Contains(t, got.stderr, "the cluster staging has no EC2NodeClass")
}
