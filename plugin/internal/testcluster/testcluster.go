// Package testcluster runs a real kube-apiserver and etcd on 127.0.0.1 for tests.
// No controller and no webhook runs, so tests write statuses themselves.
package testcluster

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const (
	assetsVariable = "KUBEBUILDER_ASSETS"
	loopback       = "127.0.0.1"
	patience       = 3 * time.Minute
)

// Cluster is a running API server with the CRDs of every engine.
type Cluster struct {
	// Kubeconfig is the path of an administrator's kubeconfig. RBAC is on, so --as works.
	Kubeconfig string
	Config     *rest.Config
	Client     client.Client

	environment *envtest.Environment
}

var (
	running *Cluster
	shared  = sync.OnceValue(func() error {
		definitions, err := definitionFiles()
		if err == nil {
			running, err = start(definitions)
		}
		return err
	})
)

// Main is for TestMain. It hides the user's own cluster from the tests, and stops the shared server after them.
func Main(m *testing.M) int {
	if err := errors.Join(os.Setenv("KUBECONFIG", os.DevNull), os.Unsetenv("KUBERNETES_SERVICE_HOST"), os.Unsetenv("KUBERNETES_MASTER")); err != nil {
		panic(err)
	}
	code := m.Run()
	if running != nil {
		if err := running.stop(); err != nil {
			fmt.Fprintln(os.Stderr, "stopping the API server:", err)
			return 1
		}
	}
	return code
}

// Shared returns the one server of the test binary, started at the first call.
// Without the programs it skips the test, or in CI fails it.
func Shared(t testing.TB) *Cluster {
	t.Helper()
	needPrograms(t)
	require.NoError(t, shared())
	return running
}

// Empty starts a server with no CRD, for this test alone.
func Empty(t testing.TB) *Cluster {
	t.Helper()
	needPrograms(t)
	c, err := start(nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, c.stop()) })
	return c
}

func needPrograms(t testing.TB) {
	t.Helper()
	if os.Getenv(assetsVariable) == "" {
		const message = "this test needs kube-apiserver and etcd in " + assetsVariable + "; make test-cluster installs them and runs it"
		if os.Getenv("CI") == "true" {
			t.Fatal(message)
		}
		t.Skip(message)
	}
}

// Program returns the path of a program that is installed beside the server, such as kubectl, or else its bare name.
func Program(name string) string {
	if path, err := exec.LookPath(filepath.Join(os.Getenv(assetsVariable), name)); err == nil {
		return path
	}
	return name
}

func start(definitions []string) (*Cluster, error) {
	c := &Cluster{environment: &envtest.Environment{
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
		CRDInstallOptions:        envtest.CRDInstallOptions{Paths: definitions, MaxTime: patience},
		ErrorIfCRDPathMissing:    true,
	}}
	// envtest itself binds both programs to localhost. The server would still advertise another address.
	c.environment.ControlPlane.GetAPIServer().Configure().
		Set("bind-address", loopback).Set("advertise-address", loopback).Set("endpoint-reconciler-type", "none").
		Set("shutdown-watch-termination-grace-period", "1s")
	if err := c.connect(); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the API server: %w", err), c.stop())
	}
	return c, nil
}

func (c *Cluster) connect() (err error) {
	if c.Config, err = c.environment.Start(); err != nil {
		return err
	}
	if c.Client, err = client.New(c.Config, client.Options{}); err != nil {
		return err
	}
	// The server's folder goes when it stops.
	c.Kubeconfig = filepath.Join(c.environment.ControlPlane.GetAPIServer().CertDir, "admin.kubeconfig")
	return os.WriteFile(c.Kubeconfig, c.environment.KubeConfig, 0o600)
}

func (c *Cluster) stop() error {
	return c.environment.Stop()
}
