package plugin_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSandboxUsage(t *testing.T) {
	sandboxHome(t)
	useDockerStandIn(t, "docker").set("fail-info", "no command here should get this far")
	for line, says := range map[string]string{
		"sandbox status":                          "there is no sandbox \"default\"; make it with `kubectl nodeclass sandbox up`",
		"sandbox env --name two":                  "sandbox up --name two",
		"sandbox up --name ../x":                  "must be at most 24 lower-case letters",
		"sandbox up two":                          "--name picks a sandbox",
		"sandbox up --region Ireland":             "must read like eu-west-1",
		"sandbox up --port 70000":                 "must be between 1 and 65535",
		"sandbox up --attach":                     "needs both --kubeconfig and --aws-endpoint-url",
		"sandbox up --attach --port 1":            "--port is not for --attach",
		"sandbox up --kubeconfig x":               "--kubeconfig is for --attach",
		"sandbox load":                            "give what to load",
		"sandbox load --demo --snapshot x":        "--demo and --snapshot each say",
		"sandbox start":                           `unknown command "start"`,
		"simulate --sandbox --demo":               "--demo and --sandbox each say",
		"plan --sandbox --live":                   "--live and --sandbox each say",
		"simulate --demo --watch":                 "--watch needs --sandbox",
		"simulate --demo --apply-resources":       "--apply-resources needs --sandbox",
		"simulate --sandbox --watch -o sarif":     "takes only -o text, json or yaml",
		"simulate --sandbox --watch --interval 0": "--interval must be at least",
		"edit web --sandbox= --set spec.role=x":   "the sandbox's name is empty",
		"get --sandbox --context prod":            "leave out --context",
	} {
		got := run(t, strings.Fields(line)...)
		assert.Equal(t, 1, got.code, line)
		assert.Contains(t, got.stderr, says, line)
	}
}

func TestSandboxEnv(t *testing.T) {
	t.Setenv("AWS_ENDPOINT_URL_EC2", "http://127.0.0.1:1")
	t.Setenv("AWS_PROFILE", "production")
	t.Setenv("AWS_SESSION_TOKEN", "real")
	home := filepath.Dir(filepath.Dir(sandboxOfFormat1(t, "http://127.0.0.1:1")))
	odd := filepath.Join(t.TempDir(), `it's "$HOME" here`)
	require.NoError(t, os.Symlink(home, odd))
	t.Setenv("KUBECTL_NODECLASS_HOME", odd)

	out, err := exec.CommandContext(t.Context(), "/bin/sh", "-c", sandboxRun(t, "sandbox", "env").stdout+"/usr/bin/env").Output()
	require.NoError(t, err)
	assert.Subset(t, strings.Split(string(out), "\n"), []string{
		"KUBECONFIG=" + filepath.Join(odd, "sandboxes/default/kubeconfig"), "AWS_ENDPOINT_URL=http://127.0.0.1:4566", "AWS_REGION=eu-west-1",
		"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_EC2_METADATA_DISABLED=true",
	})
	assert.NotRegexp(t, `AWS_PROFILE|AWS_SESSION_TOKEN|AWS_ENDPOINT_URL_EC2`, string(out))

	assert.Contains(t, sandboxRun(t, "sandbox", "env", "--shell", "fish").stdout, `it\'s "$HOME" here/sandboxes/default/kubeconfig';`)
	assert.Contains(t, sandboxRun(t, "sandbox", "env", "--shell", "powershell").stdout, `it''s "$HOME" here`)
	assert.Contains(t, run(t, "sandbox", "env", "--shell", "csh").stderr, "must be one of sh, fish, powershell")
}

func TestSandboxReadsFormat1AndNoLater(t *testing.T) {
	cluster := newMockCluster(t, nil)
	record := filepath.Join(sandboxOfFormat1(t, cluster.address), "sandbox.json")
	sandboxRewrite(t, record, "http://127.0.0.1:4566", cluster.address)
	status := run(t, "sandbox", "status", "--ids")
	assert.Equal(t, 2, status.code)
	assert.Regexp(t, `(?s)default \(attached\).*lacks this sandbox's mark.*neither LocalStack nor moto.*eu-west-1.*subnet-01a1 +subnet-\w+`, status.stdout)
	assert.Contains(t, run(t, "get", "--sandbox=other").stderr, `there is no sandbox "other", only default`)

	sandboxRewrite(t, record, `"format": 1`, `"format": 2`)
	for _, verb := range []string{"status", "up", "down"} {
		assert.Contains(t, run(t, "sandbox", verb).stderr, "has format 2, and this version reads up to format 1")
	}
	sandboxRewrite(t, record, `"format": 2`, `"format"`)
	assert.Contains(t, run(t, "sandbox", "status").stderr, "sandbox.json is damaged")
}
