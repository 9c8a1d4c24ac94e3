package plugin_test

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/testcluster"
)

// Under this name the test binary is the plugin, so that kubectl can run it without a second build.
const pluginName = "kubectl-nodeclass"

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == pluginName {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		code := plugin.Run(ctx, os.Args[1:], genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr})
		stop()
		os.Exit(code)
	}
	os.Exit(testcluster.Main(m))
}
