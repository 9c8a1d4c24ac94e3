package plugin_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/testcluster"
)

const clusterPatience = time.Minute

// useCluster makes the test's server the kubeconfig's cluster, and puts the plugin where kubectl finds it.
func useCluster(t *testing.T) *testcluster.Cluster {
	t.Helper()
	server := testcluster.Shared(t)
	self, err := os.Executable()
	require.NoError(t, err)
	folder := t.TempDir()
	require.NoError(t, os.Symlink(self, filepath.Join(folder, pluginName)))
	require.NoError(t, os.Symlink(testcluster.Program("kubectl"), filepath.Join(folder, "kubectl")))
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("KUBECONFIG", server.Kubeconfig)
	t.Setenv("KUBECACHEDIR", filepath.Join(filepath.Dir(server.Kubeconfig), "cache"))
	return server
}

// useStoredCluster also gives the server the objects that the offline tests read.
func useStoredCluster(t *testing.T) *testcluster.Cluster {
	t.Helper()
	server := useCluster(t)
	server.Create(t, fileText(t, storedObjects))
	return server
}

func runKubectl(t *testing.T, args ...string) ran {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(context.WithoutCancel(t.Context()), "kubectl", args...) // clean-ups use it too
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		require.NoError(t, err)
	}
	return ran{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func mustKubectl(t *testing.T, args ...string) string {
	t.Helper()
	got := runKubectl(t, args...)
	require.Equal(t, 0, got.code, got.stderr)
	return got.stdout
}

// allowReading lets the user "reader" read some resources, and nothing else.
func allowReading(t *testing.T, server *testcluster.Cluster, resources string) {
	t.Helper()
	server.Create(t, `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader}
rules: [{apiGroups: ["*"], resources: [`+resources+`], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}
subjects: [{kind: User, name: reader}]
`)
	require.Eventually(t, func() bool { return run(t, "get", "--as", "reader", "-o", "name").code == 0 }, clusterPatience, 20*time.Millisecond)
}

// clusterProxy stands before the server, and returns the flags that lead through it. A request for which intercept returns true is not passed on.
func clusterProxy(t *testing.T, server *testcluster.Cluster, intercept func(http.ResponseWriter, *http.Request) bool) (*httptest.Server, []string) {
	t.Helper()
	target, err := url.Parse(server.Config.Host)
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.Transport, err = rest.TransportFor(server.Config)
	require.NoError(t, err)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !intercept(w, r) {
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	return proxy, []string{"--kubeconfig", os.DevNull, "--server", proxy.URL}
}

// ongoing is a command that runs while the test acts. Its two streams are one text.
type ongoing struct {
	mu     sync.Mutex
	output strings.Builder
	read   int

	interrupt context.CancelFunc
	wait      func() int
}

func startCommand(t *testing.T, stdin io.Reader, args ...string) *ongoing {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	code := make(chan int, 1)
	o := &ongoing{interrupt: cancel, wait: sync.OnceValue(func() int { return <-code })}
	go func() { code <- plugin.Run(ctx, args, genericiooptions.IOStreams{In: stdin, Out: o, ErrOut: o}) }()
	t.Cleanup(func() { o.wait() })
	return o
}

func (o *ongoing) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.output.Write(text)
}

func (o *ongoing) text() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.output.String()
}

// await waits for a pattern in what was printed since the last call, and returns all that.
func (o *ongoing) await(t *testing.T, pattern string) string {
	t.Helper()
	var fresh string
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		fresh = o.text()[o.read:]
		assert.Regexp(c, pattern, fresh)
	}, clusterPatience, 10*time.Millisecond)
	o.read += len(fresh)
	return fresh
}
