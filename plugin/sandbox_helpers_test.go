package plugin_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/testaws"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/testcluster"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox"
)

const (
	demoManifests = "../fixtures/demo/manifests"
	demoNow       = "--now=2026-12-01T12:00:00Z"
)

// sandboxHome gives the test a folder of its own for sandboxes.
func sandboxHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	t.Setenv("KUBECTL_NODECLASS_HOME", home)
	return filepath.Join(home, "sandboxes")
}

func sandboxRun(t *testing.T, args ...string) ran {
	t.Helper()
	got := run(t, args...)
	require.Equal(t, 0, got.code, "%s\n%s", got.stdout, got.stderr)
	return got
}

// sandboxAttached attaches an API server and a moto of the test's own.
func sandboxAttached(t *testing.T) (*testcluster.Cluster, *testaws.Moto) {
	t.Helper()
	sandboxHome(t)
	moto, server := testaws.StartMoto(t), testcluster.Empty(t)
	sandboxRun(t, "sandbox", "up", "--attach", "--kubeconfig", server.Kubeconfig, "--aws-endpoint-url", moto.Endpoint)
	return server, moto
}

// sandboxShell runs kubectl or aws as a user would: in a shell that has taken the sandbox's exports.
func sandboxShell(t *testing.T, program string, args ...string) (string, error) {
	t.Helper()
	path := testcluster.Program(program)
	if program == "aws" {
		path = filepath.Join(os.Getenv("AWS_TEST_ASSETS"), program)
	}
	script := sandboxRun(t, "sandbox", "env").stdout + `exec "$@"`
	command := exec.CommandContext(t.Context(), "/bin/sh", append([]string{"-c", script, "sh", path}, args...)...)
	command.Env = append(os.Environ(), "KUBECACHEDIR="+filepath.Join(os.Getenv("KUBECTL_NODECLASS_HOME"), "cache"))
	out, err := command.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func sandboxTool(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := sandboxShell(t, program, args...)
	require.NoError(t, err, out)
	return out
}

func sandboxField(t *testing.T, object, path string) string {
	t.Helper()
	return sandboxTool(t, "kubectl", "get", object, "-o", "jsonpath={"+path+"}")
}

func sandboxCondition(t *testing.T, object, condition string) string {
	t.Helper()
	return sandboxField(t, object, `.status.conditions[?(@.type=="`+condition+`")].status`)
}

func sandboxIDs(t *testing.T) map[string]string {
	t.Helper()
	var status sandbox.Status
	require.NoError(t, json.Unmarshal([]byte(sandboxRun(t, "sandbox", "status", "-o", "json").stdout), &status))
	return status.IDs
}

// sandboxVerdicts are each object's verdict, followed by the rules of its findings.
func sandboxVerdicts(rep report.Report) map[string]string {
	verdicts := map[string]string{}
	for _, result := range rep.Results {
		words := []string{string(result.Verdict)}
		for _, finding := range result.Findings {
			words = append(words, finding.Rule)
		}
		verdicts[result.Kind+"/"+result.Name] = strings.Join(words, " ")
	}
	return verdicts
}

// sandboxHealthPage is as much of LocalStack as sandbox up looks at.
func sandboxHealthPage(t *testing.T) *httptest.Server {
	t.Helper()
	pages := http.NewServeMux()
	pages.HandleFunc("GET /_localstack/health", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"services": {}}`)) })
	server := httptest.NewServer(pages)
	t.Cleanup(server.Close)
	return server
}

// dockerStandIn scripts testdata/sandbox-docker.sh.
type dockerStandIn struct {
	t      *testing.T
	folder string
}

// useDockerStandIn leaves nothing else on the PATH, so no real engine can be reached.
func useDockerStandIn(t *testing.T, program string) dockerStandIn {
	t.Helper()
	d, bin := dockerStandIn{t, t.TempDir()}, t.TempDir()
	script, err := os.ReadFile("testdata/sandbox-docker.sh")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(bin, program), script, 0o700))
	require.NoError(t, os.Mkdir(filepath.Join(d.folder, "containers"), 0o700))
	for name, value := range map[string]string{"PATH": bin, "STANDIN": d.folder, "KIND_EXPERIMENTAL_PROVIDER": "", "LOCALSTACK_AUTH_TOKEN": ""} {
		t.Setenv(name, value)
	}
	d.set("localstack-state", "running 0")
	d.set("localstack-address", sandboxHealthPage(t).Listener.Addr().String())
	d.set("containers/somebody-elses", "run --label io.x-k8s.kind.cluster=kind --label kubectl-nodeclass.sandbox=nodeclass-default-other ")
	return d
}

func (d dockerStandIn) set(file, text string) {
	require.NoError(d.t, os.WriteFile(filepath.Join(d.folder, file), []byte(text+"\n"), 0o600))
}

func (d dockerStandIn) unset(file string) {
	require.NoError(d.t, os.Remove(filepath.Join(d.folder, file)))
}

func (d dockerStandIn) has(file string) bool {
	_, err := os.Stat(filepath.Join(d.folder, file))
	return err == nil
}

func (d dockerStandIn) calls() string { return fileText(d.t, filepath.Join(d.folder, "calls")) }

func (d dockerStandIn) containers() []string {
	entries, err := os.ReadDir(filepath.Join(d.folder, "containers"))
	require.NoError(d.t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
