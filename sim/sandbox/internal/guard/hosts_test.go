package guard_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/guard"
)

// neverDialled has a dialer that fails the test. Names are looked up by the dialer, so none is.
func neverDialled(t *testing.T, allowed ...string) guard.Hosts {
	t.Helper()
	return guard.Hosts{Allowed: allowed, Dial: func(_ context.Context, _, address string) (net.Conn, error) {
		t.Errorf("%s was dialled", address)
		return nil, errors.New("no connection is allowed")
	}}
}

func assertRefused(t *testing.T, hosts guard.Hosts, address, says string) {
	t.Helper()
	_, err := hosts.Identify(t.Context(), address)
	require.ErrorContains(t, err, says, address)
	_, err = hosts.Cluster(&rest.Config{Host: address})
	require.Error(t, err, address)
}

func TestAWSIsRefusedEvenIfNamed(t *testing.T) {
	for _, host := range []string{
		"ec2.eu-west-1.amazonaws.com", "EC2.AMAZONAWS.COM.", "amazonaws.com", "ec2.cn-north-1.amazonaws.com.cn", "ec2.us-east-1.api.aws",
		"vpce-1.ec2.us-east-1.vpce.amazonaws.com", "ec2.eusc-de-east-1.amazonaws.eu", "ec2.us-iso-east-1.c2s.ic.gov", "169.254.0.1", "[fd00:ec2::1]",
	} {
		assertRefused(t, neverDialled(t, host), "https://"+host, "is AWS's own")
	}
}

func TestOtherHostsMustBeNamed(t *testing.T) {
	for _, host := range []string{"moto.invalid", "192.0.2.1", "[2001:db8::1]", "localhost.invalid", "127.0.0.1.invalid", "notamazonaws.com.invalid", "aws"} {
		assertRefused(t, neverDialled(t, "another.invalid"), "http://"+host+":4566", "is not on loopback")
		assert.NoError(t, neverDialled(t, host).Check("it", "http://"+host+":4566"))
	}
}

func TestLoopbackNeedsNoName(t *testing.T) {
	for _, address := range []string{"http://127.0.0.1:4566", "https://127.8.0.1", "http://[::1]:4566/", "http://LOCALHOST:4566"} {
		assert.NoError(t, neverDialled(t).Check("it", address))
	}
}

func TestAnUnclearAddressIsRefused(t *testing.T) {
	for _, address := range []string{"moto.invalid:4566", "ftp://moto.invalid", "http://", "http://localhost@moto.invalid", "http://ｍoto.invalid"} {
		_, err := neverDialled(t, "moto.invalid", "ｍoto.invalid").Identify(t.Context(), address)
		assert.ErrorContains(t, err, "must read like", address)
	}
}

func TestAClusterBehindAProxyIsRefused(t *testing.T) {
	_, err := neverDialled(t).Cluster(&rest.Config{Host: "https://127.0.0.1:6443", Proxy: http.ProxyURL(&url.URL{Host: "127.0.0.1:1080"})})
	assert.ErrorContains(t, err, "through a proxy")
}

func TestANamedHostIsReachedByTheDialerAndMayNotRedirect(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/moto-api/" {
			http.Redirect(w, r, "http://elsewhere.invalid/", http.StatusTemporaryRedirect)
			return
		}
		_, _ = w.Write([]byte("<title>Moto</title>"))
	}))
	defer server.Close()
	hosts := guard.Hosts{Allowed: []string{"moto.invalid"}, Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
		assert.Equal(t, "moto.invalid:5000", address)
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}}
	name, err := hosts.Identify(t.Context(), "http://moto.invalid:5000")
	require.NoError(t, err)
	assert.Equal(t, "moto", name)
}
