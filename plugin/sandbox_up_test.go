package plugin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/testcluster"
)

func TestSandboxUpExplainsAFailureAndCleansUp(t *testing.T) {
	for name, c := range map[string]struct {
		script      map[string]string
		args        []string
		token, says string
	}{
		"no engine": {
			script: map[string]string{"fail-info": "Cannot connect to the Docker daemon"},
			says:   `(?s)the docker engine does not answer; start it.*Cannot connect to the Docker daemon.*--attach`,
		},
		"a failed pull of the node": {
			script: map[string]string{"fail-pull-node": "toomanyrequests"},
			says:   `(?s)cannot pull docker.io/kindest/node:.*docker login.*--node-image.*toomanyrequests`,
		},
		"a failed pull of LocalStack": {
			script: map[string]string{"fail-pull-localstack": "manifest unknown", "hang-kubeadm": ""},
			says:   `(?s)cannot pull docker.io/localstack/localstack:4.14.0.*--localstack-image.*manifest unknown`,
		},
		"a busy port": {
			script: map[string]string{"fail-run-localstack": "Bind for 127.0.0.1:4566 failed: port is already allocated", "hang-kubeadm": ""},
			args:   []string{"--port", "4566"}, says: `the port 4566 of 127.0.0.1 is busy; give another with --port`,
		},
		"no token": {
			script: map[string]string{"localstack-state": "exited 55", "hang-kubeadm": ""}, args: []string{"--localstack-image", "localstack/localstack:latest"},
			says: `code 55: localstack/localstack:latest needs a token; set LOCALSTACK_AUTH_TOKEN, or use docker.io/localstack/localstack:4.14.0`,
		},
		"a wrong token": {
			script: map[string]string{"localstack-state": "exited 55", "hang-kubeadm": ""}, token: "ls-hush", says: `code 55: it did not accept LOCALSTACK_AUTH_TOKEN`,
		},
		"another exit": {
			script: map[string]string{"localstack-state": "exited 3", "localstack-log": "no space left for ls-hush", "hang-kubeadm": ""}, token: "ls-hush",
			says: `(?s)LocalStack exited with code 3.*no space left for \(the token\)`,
		},
		"kind fails": {
			script: map[string]string{"fail-kubeadm": "the kubelet is not healthy"},
			says:   `(?s)kind could not make the cluster: failed to init node with kubeadm.*the kubelet is not healthy.*known-issues`,
		},
		"a flag for an image": {
			script: map[string]string{"hang-kubeadm": ""}, args: []string{"--localstack-image=--privileged"}, says: `"--privileged" is not the name of an image`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			home, docker := sandboxHome(t), useDockerStandIn(t, "docker")
			t.Setenv("LOCALSTACK_AUTH_TOKEN", c.token)
			for file, text := range c.script {
				docker.set(file, text)
			}
			got := run(t, append([]string{"sandbox", "up"}, c.args...)...)
			assert.Equal(t, 1, got.code)
			assert.Regexp(t, c.says, got.stderr)
			assert.NotContains(t, got.stderr+docker.calls(), "ls-hush")
			assert.Equal(t, []string{"somebody-elses"}, docker.containers())
			assert.NoDirExists(t, filepath.Join(home, "default"))
		})
	}
}

func TestSandboxUpWithoutDocker(t *testing.T) {
	sandboxHome(t)
	useDockerStandIn(t, "something-else")
	assert.Regexp(t, `(?s)docker is not on the PATH; install it.*--attach`, run(t, "sandbox", "up").stderr)
}

func TestSandboxUpTakesKindsRuntime(t *testing.T) {
	sandboxHome(t)
	useDockerStandIn(t, "podman").set("fail-info", "no machine is running")
	assert.Contains(t, run(t, "sandbox", "up").stderr, "the podman engine does not answer")
	t.Setenv("KIND_EXPERIMENTAL_PROVIDER", "nerdctl")
	assert.Contains(t, run(t, "sandbox", "up").stderr, "nerdctl is not on the PATH")
	t.Setenv("KIND_EXPERIMENTAL_PROVIDER", "rkt")
	assert.Contains(t, run(t, "sandbox", "up").stderr, `KIND_EXPERIMENTAL_PROVIDER is "rkt"`)
}

func TestSandboxUpCleansUpWhenInterrupted(t *testing.T) {
	for _, step := range []string{"pull-node", "kubeadm"} {
		t.Run(step, func(t *testing.T) {
			home, docker := sandboxHome(t), useDockerStandIn(t, "docker")
			docker.set("hang-"+step, "")
			up := startCommand(t, strings.NewReader(""), "sandbox", "up")
			up.await(t, "LocalStack: ready")
			require.Eventually(t, func() bool { return docker.has("hanging-" + step) }, clusterPatience, 10*time.Millisecond)
			assert.Contains(t, run(t, "sandbox", "status").stderr, "is only half made")

			up.interrupt()
			assert.Equal(t, 1, up.wait())
			assert.Contains(t, up.text(), "error: interrupted")
			assert.Equal(t, []string{"somebody-elses"}, docker.containers())
			assert.NoDirExists(t, filepath.Join(home, "default"))
		})
	}
}

func TestSandboxUpIsLeftAloneWhileItRuns(t *testing.T) {
	sandboxHome(t)
	docker := useDockerStandIn(t, "docker")
	docker.set("hang-kubeadm", "")
	up := startCommand(t, strings.NewReader(""), "sandbox", "up")
	up.await(t, "LocalStack: ready")
	require.Eventually(t, func() bool { return docker.has("hanging-kubeadm") }, clusterPatience, 10*time.Millisecond)
	made := docker.containers()

	for _, verb := range []string{"down", "up"} {
		got := run(t, "sandbox", verb)
		require.Equal(t, 1, got.code, verb)
		assert.Contains(t, got.stderr, `another sandbox up, load or down is at work on the sandbox "default"`)
	}
	assert.Equal(t, made, docker.containers())
	sandboxRun(t, "sandbox", "down", "--name", "other")

	up.interrupt()
	up.wait()
	sandboxRun(t, "sandbox", "down")
}

func TestSandboxDownClearsWhatAFailedCleanUpLeft(t *testing.T) {
	home, docker := sandboxHome(t), useDockerStandIn(t, "docker")
	docker.set("fail-kubeadm", "out of memory")
	docker.set("fail-rm", "the engine is shutting down")
	assert.Contains(t, run(t, "sandbox", "up", "--name", "two").stderr, "the clean-up failed too, so run `kubectl nodeclass sandbox down --name two`")
	assert.Equal(t, 1, run(t, "sandbox", "down", "--name", "two").code)
	assert.Greater(t, len(docker.containers()), 1)

	docker.unset("fail-rm")
	sandboxRun(t, "sandbox", "down", "--name", "two")
	assert.Equal(t, []string{"somebody-elses"}, docker.containers())
	assert.NoDirExists(t, filepath.Join(home, "two"))
	assert.Contains(t, sandboxRun(t, "sandbox", "down", "--name", "two").stdout, "nothing was removed")
}

// kind's own code runs to its end here, and the stand-in hands it a real API server for its node.
func TestClusterSandboxUpThroughKind(t *testing.T) {
	home, server := sandboxHome(t), testcluster.Empty(t)
	docker := useDockerStandIn(t, "docker")
	docker.set("admin.conf", fileText(t, server.Kubeconfig))
	docker.set("api-server-address", strings.Trim(strings.TrimPrefix(server.Config.Host, "https://"), "/"))
	users := writeFile(t, "config", "# the user's own\n")
	t.Setenv("KUBECONFIG", users)
	t.Setenv("LOCALSTACK_AUTH_TOKEN", "ls-hush")

	up := sandboxRun(t, "sandbox", "up")
	assert.Contains(t, up.stderr, "kind:       starting control-plane")
	assert.Regexp(t, `run --detach --name \S+-localstack --label kubectl-nodeclass.sandbox=\S+ --publish 127.0.0.1::4566 --env LOCALSTACK_AUTH_TOKEN docker.io/localstack/localstack:4.14.0\n`, docker.calls())
	assert.Contains(t, sandboxTool(t, "kubectl", "api-resources"), "microk8sconfigs")
	made := docker.containers()
	require.Len(t, made, 3)
	private, err := os.Stat(filepath.Join(home, "default", "kubeconfig"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), private.Mode().Perm())

	sandboxRun(t, "sandbox", "up", "--localstack-image", "localstack/localstack:4.14.0")
	assert.Contains(t, docker.calls(), "start "+made[0]+" "+made[1])
	assert.Contains(t, run(t, "sandbox", "up", "--node-image", "kindest/node:v1.35.0").stderr, "exists, with other images")
	docker.set("fail-start", "no space left")
	assert.Equal(t, 1, run(t, "sandbox", "up").code)
	assert.Equal(t, made, docker.containers(), "a second up neither makes nor removes anything")

	sandboxRun(t, "sandbox", "down")
	assert.Equal(t, []string{"somebody-elses"}, docker.containers())
	assert.Equal(t, "# the user's own\n", fileText(t, users))
}

func TestSandboxUpSeesThroughPodmansDockerCommand(t *testing.T) {
	sandboxHome(t)
	docker := useDockerStandIn(t, "docker")
	docker.set("version", "podman version 5.2.0")
	docker.set("fail-info", "no machine is running")
	require.NoError(t, os.Symlink("docker", filepath.Join(os.Getenv("PATH"), "podman")))

	assert.Contains(t, run(t, "sandbox", "up").stderr, "the podman engine does not answer")
}
