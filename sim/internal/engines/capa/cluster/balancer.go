package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	infrav1 "sigs.k8s.io/cluster-api-provider-aws/v2/api/v1beta2"
	elbservice "sigs.k8s.io/cluster-api-provider-aws/v2/pkg/cloud/services/elb"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/awsapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/capa/overlay"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/iampolicy"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/rights"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const balancerField = "spec.controlPlaneLoadBalancer"

var (
	balancerRefused = &report.Rule{
		ID: "load-balancer-refused", Severity: report.Error, Kinds: []string{"AWSCluster"},
		Summary: "AWS refuses to create the API server's load balancer",
		When: "It would have no subnet, two in one zone, or one of another VPC. It is a warning if the spec names a load balancer or an endpoint, " +
			"since that may exist. Silent for a cluster that is up.",
		Fix: "List a public subnet in each zone, or set controlPlaneLoadBalancer.scheme to internal.",
	}
	noEndpointGiven = &report.Rule{
		ID: "no-control-plane-endpoint", Severity: report.Warning, Kinds: []string{"AWSCluster"},
		Summary: "The cluster has neither a load balancer nor an endpoint",
		When:    "The load balancer is `disabled` and `controlPlaneEndpoint` is incomplete. The cluster waits until something else fills it in.",
		Fix:     "Set controlPlaneEndpoint to the host and port of your own load balancer.",
	}
)

// BalancerRules are those of an AWSCluster's load balancer.
var BalancerRules = []*report.Rule{balancerRefused, noEndpointGiven}

// balancerScope has CAPA's service create each load balancer anew, since the account shows none.
type balancerScope struct {
	awsClusterScope
}

func (balancerScope) ControlPlaneEndpoint() clusterv1.APIEndpoint { return clusterv1.APIEndpoint{} }

// VPC leaves out the address pool, from which the service would allocate through a client that cannot be replaced.
func (s balancerScope) VPC() *infrav1.VPCSpec {
	vpc := s.awsClusterScope.VPC().DeepCopy()
	vpc.ElasticIPPool = nil
	return vpc
}

func (a *awsCluster) loadBalancers(ctx context.Context, own awsClusterScope) bool {
	if !HasLoadBalancer(own) {
		return a.awaitEndpoint()
	}
	network := &a.Status.Network
	stored := network.DeepCopy()
	balancers := &balancers{cluster: a}
	service := elbservice.NewService(balancerScope{own})
	service.EC2Client = a.ec2
	service.ELBClient = classicAPI{balancers: balancers}
	service.ELBV2Client = v2API{balancers: balancers}
	misses := a.ec2.Facts.Misses()
	err := a.guard(func() error { return service.ReconcileLoadbalancers(ctx) })
	if a.ec2.Facts.Misses() > misses { // upstream joins the errors in a way that hides their types
		err = &awsapi.UnknownError{What: "the load balancer"}
	} else if err != nil {
		err = failed(err, balancerRefused, report.Finding{Field: balancerField})
	}
	if !a.settle(infrav1.LoadBalancerReadyCondition, infrav1.LoadBalancerFailedReason, err) {
		return false
	}
	network.APIServerELB.ELBListeners = nil // their target groups have random names
	network.SecondaryAPIServerELB.ELBListeners = nil
	if stored.APIServerELB.DNSName != "" {
		network.APIServerELB.DNSName = stored.APIServerELB.DNSName
	}
	if a.mayHaveBalancer() && !a.wasUp() {
		a.assume("the load balancer", "the spec names one or its endpoint, and the account shows no load balancers; it is assumed to be as CAPA would make it")
	}
	return true
}

func (a *awsCluster) awaitEndpoint() bool {
	if endpoint := a.Spec.ControlPlaneEndpoint; endpoint.Host == "" || endpoint.Port == 0 {
		a.find(noEndpointGiven, "spec.controlPlaneEndpoint", "the load balancer is disabled, and the cluster is not ready until something sets its endpoint")
		a.assume("the control plane's endpoint", "it is assumed to be set by the control plane's provider")
	}
	if hostingOf(a.run, a.owner) != onMachines {
		a.Status.Network.APIServerELB.DNSName = cmp.Or(a.Status.Network.APIServerELB.DNSName, standInLoadBalancer)
	}
	return a.settle(infrav1.LoadBalancerReadyCondition, "", nil)
}

// mayHaveBalancer reports whether the controller may find a load balancer, and so never ask for a new one.
func (a *awsCluster) mayHaveBalancer() bool {
	return a.wasUp() || a.Spec.ControlPlaneEndpoint.Host != "" || a.Spec.ControlPlaneLoadBalancer.Name != nil
}

// balancers is the side of Elastic Load Balancing that both its APIs share.
type balancers struct {
	cluster *awsCluster
}

func (b *balancers) create(name, scheme string, subnetIDs []string) error {
	a := b.cluster
	zones, fault := b.zonesOf(scheme, subnetIDs)
	switch {
	case a.wasUp():
	case fault != "" && a.mayHaveBalancer():
		a.findings = append(a.findings, ruled{balancerRefused, report.Finding{
			Severity: report.Warning, Field: balancerField, Message: fmt.Sprintf("unless the load balancer %s exists already, it cannot be made: %s", name, fault),
		}})
	case fault != "":
		return awsapi.APIError("ValidationError", "%s", fault)
	default:
		if err := b.authorize(); err != nil {
			return err
		}
		a.ec2.Record(report.Create, overlay.TypeLoadBalancer, name, scheme+" in "+engine.Listed(zones))
	}
	return nil
}

// authorize is IAM's side of creating a load balancer that cannot be there already.
func (b *balancers) authorize() error {
	audit := b.cluster.audit
	if b.cluster.mayHaveBalancer() {
		return nil
	}
	return audit.Authorize("", func() rights.Call {
		return audit.On("elasticloadbalancing:CreateLoadBalancer", audit.Regional("elasticloadbalancing", "loadbalancer/"+iampolicy.Open))
	})
}

func (b *balancers) zonesOf(scheme string, subnetIDs []string) (zones []string, fault string) {
	if len(subnetIDs) == 0 {
		return nil, fmt.Sprintf("the load balancer is %s, and the cluster lists no subnet for it: it takes a public one in each zone", scheme)
	}
	vpc := b.cluster.scope.VPC().ID
	for _, id := range subnetIDs {
		subnet, found := b.cluster.ec2.Subnet(id)
		zone := aws.ToString(subnet.AvailabilityZone)
		switch {
		case !found:
		case aws.ToString(subnet.VpcId) != vpc:
			return nil, fmt.Sprintf("the subnet %s is in %s, and the load balancer's security group in %s", id, aws.ToString(subnet.VpcId), vpc)
		case slices.Contains(zones, zone):
			return nil, "a load balancer takes one subnet in a zone, and it is given two in " + zone
		default:
			zones = append(zones, zone)
		}
	}
	return zones, ""
}
