package plugin_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/testaws"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/capture"
)

func TestCaptureThatFailsKeepsTheOldFile(t *testing.T) {
	for mention, reply := range map[string]testaws.Reply{
		"RequestExpired":          {Code: "RequestExpired"},
		"HTTP 200 with no answer": {Raw: "<html><body>Please log in</body></html>"},
	} {
		t.Run(mention, func(t *testing.T) {
			mock := captureAccount(t)
			file, _ := captured(t, "--no-cluster")
			before := captureText(t, file)
			mock.Reply("ec2:DescribeSubnets", reply)

			got := run(t, "snapshot", file, "--no-cluster")

			assert.Equal(t, 1, got.code)
			assert.Contains(t, got.stderr, "ec2:DescribeSubnets ("+mention)
			assert.Equal(t, before, captureText(t, file))
		})
	}
}

func TestClusterCaptureThatFailsKeepsTheOldFile(t *testing.T) {
	_, flags := clusterProxy(t, useStoredCluster(t), func(w http.ResponseWriter, r *http.Request) bool {
		fails := strings.HasSuffix(r.URL.Path, "/nodeclaims")
		if fails {
			w.WriteHeader(http.StatusBadGateway)
		}
		return fails
	})
	file, _ := captured(t, "--no-aws")
	before := captureText(t, file)
	assert.Contains(t, before, `"serverVersion": "1.`)

	got := run(t, append([]string{"snapshot", file, "--no-aws"}, flags...)...)

	assert.Equal(t, 1, got.code)
	assert.Contains(t, got.stderr, "nothing was written")
	assert.Equal(t, before, captureText(t, file))
}

func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	if host, _, _ := net.SplitHostPort(address); !net.ParseIP(host).IsLoopback() {
		return nil, fmt.Errorf("%s is not on loopback", address)
	}
	return (&net.Dialer{}).DialContext(ctx, network, address)
}

// useRoleProfile sets up the profile "role", with more lines of its own, and leaves no endpoint in the environment.
func useRoleProfile(t *testing.T, more string) *testaws.Mock {
	t.Helper()
	mock := testaws.StartMock(t)
	mock.Reply("sts:AssumeRole", testaws.Reply{Body: "<Credentials><AccessKeyId>assumed</AccessKeyId><SecretAccessKey>dummy</SecretAccessKey>" +
		"<SessionToken>dummy</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration></Credentials>"})
	require.NoError(t, os.Unsetenv("AWS_ENDPOINT_URL")) // StartMock puts it back
	t.Setenv("AWS_CONFIG_FILE", writeFile(t, "config", "[profile base]\naws_access_key_id = base\naws_secret_access_key = dummy\n"+
		"[profile role]\nsource_profile = base\nrole_arn = arn:aws:iam::111122223333:role/reader\n"+strings.ReplaceAll(more, "ENDPOINT", mock.Endpoint)))
	return mock
}

func TestARoleIsAssumedAtTheEndpointThatWasSet(t *testing.T) {
	for _, setBy := range []string{"flag", "environment", "profile"} {
		t.Run(setBy, func(t *testing.T) {
			mock := useRoleProfile(t, map[string]string{"profile": "endpoint_url = ENDPOINT"}[setBy])
			options := capture.Options{Profile: "role", Dial: dialLoopback}
			switch setBy {
			case "flag":
				options.Endpoint = mock.Endpoint
			case "environment":
				t.Setenv("AWS_ENDPOINT_URL", mock.Endpoint)
			}

			_, err := capture.Connect(t.Context(), options, account.New())

			require.NoError(t, err)
			assert.Len(t, mock.Calls("sts:AssumeRole"), 1)
		})
	}
}

func TestAProfileWithMFAAsksForItsCode(t *testing.T) {
	mock := useRoleProfile(t, "mfa_serial = arn:aws:iam::111122223333:mfa/key")
	options := capture.Options{Profile: "role", Endpoint: mock.Endpoint, Dial: dialLoopback}
	_, err := capture.Connect(t.Context(), options, account.New())
	require.ErrorContains(t, err, "needs the code of arn:aws:iam::111122223333:mfa/key")

	options.MFACode = func(context.Context, string) (string, error) { return "123456", nil }
	_, err = capture.Connect(t.Context(), options, account.New())

	require.NoError(t, err)
	assert.Equal(t, "123456", mock.Calls("sts:AssumeRole")[0].Form.Get("TokenCode"))
}

func TestThePolicyIsForTheConfiguredPartition(t *testing.T) {
	testaws.StartMock(t)
	t.Setenv("AWS_REGION", "cn-north-1")
	assert.Contains(t, run(t, "snapshot", "--print-policy=iam").stdout, "arn:aws-cn:ssm")
	assert.Contains(t, run(t, "snapshot", "--print-policy=iam", "--region", "us-gov-west-1").stdout, "arn:aws-us-gov:ssm")
}
