//go:build docker

package plugin_test

import (
	"context"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin"
)

// This test pulls two images and starts real containers, so only make test-docker builds it.
func TestDockerSandboxJourney(t *testing.T) {
	sandboxHome(t)
	containers := func() string {
		out, err := exec.CommandContext(t.Context(), "docker", "ps", "--all", "--quiet").Output()
		require.NoError(t, err)
		return string(out)
	}
	before, users := containers(), writeFile(t, "config", "# the user's own\n")
	t.Setenv("KUBECONFIG", users)
	t.Cleanup(func() {
		streams := genericiooptions.IOStreams{In: strings.NewReader(""), Out: io.Discard, ErrOut: t.Output()}
		assert.Zero(t, plugin.Run(context.WithoutCancel(t.Context()), []string{"sandbox", "down"}, streams))
	})

	sandboxRun(t, "sandbox", "up")
	made := containers()
	sandboxRun(t, "sandbox", "up")
	assert.Equal(t, made, containers())

	sandboxJourney(t)

	sandboxRun(t, "sandbox", "down")
	assert.Equal(t, before, containers())
	assert.Equal(t, "# the user's own\n", fileText(t, users))
}
