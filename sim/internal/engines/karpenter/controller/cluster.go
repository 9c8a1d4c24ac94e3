package controller

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	v1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	awsoptions "github.com/aws/karpenter-provider-aws/pkg/operator/options"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/log"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	coreoptions "sigs.k8s.io/karpenter/pkg/operator/options"

	"sync"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/cliform"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/joining"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// FeatureGates are Karpenter's. Only ReservedCapacity and the last two bear on a preview.
var FeatureGates = []string{"ReservedCapacity", "NodeRepair", "SpotToSpotConsolidation", "NodeOverlay", "StaticCapacity", "CapacityBuffer", gateExpressions, gateGPUSharing, gateTerminateFirst}

// What stands in user data for a detail of the cluster that is not known.
const (
	unknownName     = "CLUSTER-NAME"
	unknownEndpoint = "https://CLUSTER-ENDPOINT"
	unknownCIDR     = "SERVICE-CIDR"
	unknownCA       = "CLUSTER+CERTIFICATE+AUTHORITY+++" // it has to be base64
)

// Karpenter's main and its operator package set these globals, and neither is linked.
func init() {
	v1.CapacityReservationsEnabled = true
	karpv1.NormalizedLabels["topology.ebs.csi.aws.com/zone"] = corev1.LabelTopologyZone
}

// Cluster is what Karpenter knows from its settings and from EKS. A field that is not known is empty.
type Cluster struct {
	Run     *engine.Run
	Account *account.Account
	Clock   clock.Clock
	Install

	Name              string
	KubernetesVersion string
	CABundle          string
	// EKS is nil if the cluster was not described.
	EKS *ekstypes.Cluster
	// ReservedCapacity is the feature gate.
	ReservedCapacity bool
	Scheduling       Scheduling

	// Stale are the settings that override what EKS says of the cluster with something else.
	Stale []StaleSetting

	// elsewhere says why the AWS facts are not this cluster's. Account is empty then.
	elsewhere string
	region    string
	endpoint  string
	dns       net.IP
	options   awsoptions.Options
	awsGates  map[string]bool
	catalog   *catalog
	site      *joining.Site
	siteOnce  sync.Once
}

// NewCluster reads the settings from the flags, Karpenter's Deployment and the account, in that order.
func NewCluster(run *engine.Run) (*Cluster, error) {
	install, err := ReadInstall(run)
	if err != nil {
		return nil, err
	}
	container, err := install.Deployment.MainContainer()
	if err != nil {
		return nil, err
	}
	sighted := sightingsOf(run)
	c := &Cluster{Run: run, Account: run.Account, Clock: clocktesting.NewFakeClock(run.Now), region: run.Account.Region()}
	c.Install = install
	c.noteRelease()
	c.Name = cmp.Or(run.ClusterName, setting(container, clusterName))
	c.KubernetesVersion, c.endpoint, c.CABundle = run.KubernetesVersion, setting(container, clusterEndpoint), setting(container, clusterCABundle)
	if asksEKS, _ := strconv.ParseBool(setting(container, eksControlPlane)); !asksEKS {
		c.KubernetesVersion = cmp.Or(c.KubernetesVersion, run.ServerVersion)
	}
	if c.elsewhere = c.whyElsewhere(sighted); c.elsewhere != "" {
		c.Account = account.Elsewhere(c.elsewhere)
	} else {
		c.Account = run.Account.CrossChecked().Expecting(sighted.inUse()...)
	}
	if c.Name == "" {
		c.guessName(sighted)
	}
	if described, ok := c.Account.Clusters.Get(c.Name); ok {
		c.Stale = c.staleSettings(&described)
		c.takeDescription(&described)
	}
	c.KubernetesVersion = cmp.Or(c.KubernetesVersion, run.ServerVersion)
	if service := run.Get(ServiceKind, metav1.NamespaceSystem, "kube-dns"); service != nil {
		address := fieldpath.Text(service.Current.Object, "spec.clusterIP")
		c.dns = net.ParseIP(address)
	}
	c.takeOptions(container)
	c.noteUnreadSettings(container)
	c.catalog = newCatalog(c)
	return c, nil
}

// candidates are the EKS clusters that may be Karpenter's. One that a user listed and chose not to describe is
// not among them, unless none is described; one that a capture failed to describe is.
func (c *Cluster) candidates() []string {
	var names []string
	described := c.Account.Clusters.Items()
	for _, cluster := range described {
		names = append(names, aws.ToString(cluster.Name))
	}
	for _, name := range c.Account.ClusterNames.Items() {
		if !slices.Contains(names, name) && (len(described) == 0 || c.Account.Clusters.Asked(account.Query{ID: name})) {
			names = append(names, name)
		}
	}
	return names
}

func (c *Cluster) takeDescription(described *ekstypes.Cluster) {
	c.EKS = described
	c.KubernetesVersion = cmp.Or(c.KubernetesVersion, aws.ToString(described.Version))
	c.endpoint = cmp.Or(c.endpoint, aws.ToString(described.Endpoint))
	if described.CertificateAuthority != nil {
		c.CABundle = cmp.Or(c.CABundle, aws.ToString(described.CertificateAuthority.Data))
	}
}

// context carries what upstream takes from its context: its options, and a logger that says nothing.
func (c *Cluster) context(ctx context.Context) context.Context {
	ctx = coreoptions.ToContext(ctx, &coreoptions.Options{FeatureGates: coreoptions.FeatureGates{ReservedCapacity: c.ReservedCapacity}})
	return log.IntoContext(awsoptions.ToContext(ctx, &c.options), logr.Discard())
}

// bootCA is the CA bundle for user data. An emulator's may not be base64, which would fail a class that is sound.
func (c *Cluster) bootCA() *string {
	if _, err := base64.StdEncoding.DecodeString(c.CABundle); c.CABundle == "" || err != nil {
		return aws.String(unknownCA)
	}
	return &c.CABundle
}

func (c *Cluster) serviceCIDR() string {
	if c.EKS == nil || c.EKS.KubernetesNetworkConfig == nil {
		return ""
	}
	network := c.EKS.KubernetesNetworkConfig
	return cmp.Or(aws.ToString(network.ServiceIpv4Cidr), aws.ToString(network.ServiceIpv6Cidr))
}

// RehearsesKubernetes reports whether the user has set another version than the cluster is known to have.
func (c *Cluster) RehearsesKubernetes() bool {
	running := c.Run.ServerVersion
	if running == "" && c.EKS != nil {
		running = aws.ToString(c.EKS.Version)
	}
	return c.Run.KubernetesVersion != "" && c.Run.KubernetesVersion != running
}

// IPv6 reports whether pods get IPv6 addresses.
func (c *Cluster) IPv6() bool {
	return c.dns != nil && c.dns.To4() == nil || strings.Contains(c.serviceCIDR(), ":")
}

// VPC returns the cluster's VPC, or "".
func (c *Cluster) VPC() string {
	if c.EKS == nil || c.EKS.ResourcesVpcConfig == nil {
		return ""
	}
	return aws.ToString(c.EKS.ResourcesVpcConfig.VpcId)
}

// Absent reports whether EKS is known to have no cluster of Karpenter's cluster name.
func (c *Cluster) Absent() bool {
	_, listed := c.Account.ClusterNames.Get(c.Name)
	return c.Name != "" && c.EKS == nil && c.Account.ClusterNames.Complete() && !listed
}

// Lack says that something could not be checked since the cluster's details are not known, and what would settle it.
func (c *Cluster) Lack(what string) report.Unchecked {
	entry := report.Unchecked{What: what}
	switch query := (account.Query{ID: c.Name}); {
	case c.elsewhere != "":
		entry.Why = c.elsewhere
	case c.Name == "" && len(c.candidates()) > 1:
		entry.Why = "the account has several EKS clusters: name Karpenter's with --cluster-name"
	case c.EKS != nil:
		entry.Why = fmt.Sprintf("the description of the cluster %s lacks it", c.Name)
	case c.Name != "" && c.Account.Clusters.Asked(query):
		return c.Account.Clusters.LackOf(what, query)
	default:
		return account.NotCaptured(what, "the cluster", "aws eks describe-cluster --name "+cliform.Argument(c.Name))
	}
	return entry
}
