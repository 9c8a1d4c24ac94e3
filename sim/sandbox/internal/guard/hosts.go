// Package guard keeps a sandbox away from production. Its connections all start here.
package guard

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/rest"
)

const patience = time.Minute

// awsDomains are those of AWS's partitions.
var awsDomains = []string{
	"aws", "amazonaws.com", "amazonaws.com.cn", "amazonaws.eu", "amazonwebservices.com.cn", "amazonwebservices.eu",
	"c2s.ic.gov", "sc2s.sgov.gov", "cloud.adc-e.uk", "csp.hci.ic.gov",
}

var (
	// Other characters could be mapped to those of another name on the way out.
	plainHost    = regexp.MustCompile(`^[a-z0-9._:-]+$`)
	metadataIPv6 = netip.MustParsePrefix("fd00:ec2::/32")
)

// Hosts says where a sandbox may be: on loopback, and on the hosts that the user named.
type Hosts struct {
	Allowed []string
	// Dial replaces the system's dialer. It may be nil.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Check judges an address by its text alone: it looks nothing up.
func (h Hosts) Check(what, address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User != nil {
		return fmt.Errorf("%s must read like http://127.0.0.1:4566, with no user or password", what)
	}
	host := normalized(parsed.Hostname())
	ip, _ := netip.ParseAddr(host)
	switch {
	case parsed.Scheme != "http" && parsed.Scheme != "https" || !plainHost.MatchString(host):
		return fmt.Errorf("%s %q must read like http://127.0.0.1:4566", what, address)
	case isAWS(host) || ip.IsLinkLocalUnicast() || metadataIPv6.Contains(ip):
		return fmt.Errorf("%s %s is AWS's own, which a sandbox never uses", what, address)
	case host == "localhost" || ip.IsLoopback() || slices.ContainsFunc(h.Allowed, func(named string) bool { return normalized(named) == host }):
		return nil
	default:
		return fmt.Errorf("%s %s is not on loopback; if it is yours to rehearse on, give --allow-host %s to sandbox up", what, address, host)
	}
}

func normalized(host string) string {
	return strings.TrimRight(strings.ToLower(strings.Trim(host, "[]")), ".")
}

func isAWS(host string) bool {
	return slices.ContainsFunc(awsDomains, func(domain string) bool {
		return strings.HasSuffix(host, "."+domain) || host == domain && domain != "aws"
	})
}

// Emulator returns a client for an emulator's endpoint. It takes no proxy and follows no redirect.
func (h Hosts) Emulator(endpoint string) (*http.Client, error) {
	if err := h.Check("the AWS endpoint", endpoint); err != nil {
		return nil, err
	}
	return &http.Client{
		Timeout:       patience,
		Transport:     &http.Transport{DialContext: h.Dial, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}

// Cluster returns the settings with which to reach a sandbox's API server.
func (h Hosts) Cluster(config *rest.Config) (*rest.Config, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("reading the API server's address: %w", err)
	}
	if err := h.Check("the API server", server.String()); err != nil {
		return nil, err
	}
	if config.Proxy != nil {
		return nil, fmt.Errorf("the API server %s is reached through a proxy, so it could be anywhere; give a kubeconfig with no proxy-url", server)
	}
	config = rest.CopyConfig(config)
	config.Dial, config.Timeout, config.QPS, config.WarningHandler = h.Dial, patience, -1, rest.NoWarnings{}
	return config, nil
}
