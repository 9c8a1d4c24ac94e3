// Package testaws stands in for AWS in tests, on 127.0.0.1: with moto, or with a mock for what moto cannot show.
package testaws

import (
	"bytes"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The account and region of both stand-ins.
const (
	Account = "111122223333"
	Region  = "us-west-2"
)

const (
	assetsVariable = "AWS_TEST_ASSETS"
	patience       = 3 * time.Minute
)

// Isolate hides the user's AWS configuration and instance metadata until the test ends, and sets dummy credentials
// for an endpoint. It changes the environment, so the test cannot run in parallel.
func Isolate(t testing.TB, endpoint string) {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") && name != assetsVariable {
			t.Setenv(name, "") // so that it is put back
			require.NoError(t, os.Unsetenv(name))
		}
	}
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": endpoint, "AWS_REGION": Region, "AWS_ACCESS_KEY_ID": "testing", "AWS_SECRET_ACCESS_KEY": "dummy-secret-key",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true",
	} {
		t.Setenv(name, value)
	}
}

// Moto is a running emulator, with moto's default VPC and images.
type Moto struct {
	Endpoint string
}

// StartMoto runs an emulator until the test ends, and calls Isolate. Without the programs it skips the test, or in CI fails it.
func StartMoto(t testing.TB) *Moto {
	t.Helper()
	if os.Getenv(assetsVariable) == "" {
		const message = "this test needs moto_server and aws in " + assetsVariable + "; make test-aws installs them and runs it"
		if os.Getenv("CI") == "true" {
			t.Fatal(message)
		}
		t.Skip(message)
	}
	host, port := freeAddress(t)
	m := &Moto{Endpoint: "http://" + net.JoinHostPort(host, port)}
	Isolate(t, m.Endpoint)
	server := exec.CommandContext(t.Context(), program("moto_server"), "--host", host, "--port", port)
	server.Env = append(os.Environ(), "MOTO_ACCOUNT_ID="+Account)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the end of the test has killed it
	require.Eventually(t, func() bool { return m.answers(t) }, patience, 100*time.Millisecond, "moto did not start")
	return m
}

func program(name string) string {
	return filepath.Join(os.Getenv(assetsVariable), name)
}

func freeAddress(t testing.TB) (host, port string) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	host, port, err = net.SplitHostPort(listener.Addr().String())
	require.NoError(t, err)
	return host, port
}

func (m *Moto) answers(t testing.TB) bool {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, m.Endpoint+"/moto-api/", nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	return err == nil && response.Body.Close() == nil
}

// CLI runs the AWS CLI against the emulator, and returns what it prints.
func (m *Moto) CLI(t testing.TB, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), program("aws"), append([]string{"--endpoint-url", m.Endpoint}, args...)...)
	command.Stderr = &stderr
	out, err := command.Output()
	require.NoError(t, err, "aws %s: %s", strings.Join(args, " "), &stderr)
	return strings.TrimSpace(string(out))
}

// Field runs the AWS CLI, and returns one field of the reply, such as Vpc.VpcId.
func (m *Moto) Field(t testing.TB, query string, args ...string) string {
	t.Helper()
	return m.CLI(t, append(args, "--output", "text", "--query", query)...)
}
