package cluster

import (
	"cmp"
	"fmt"
	"slices"

	infrav1 "sigs.k8s.io/cluster-api-provider-aws/v2/api/v1beta2"
	"sigs.k8s.io/cluster-api-provider-aws/v2/feature"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/capi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/capa/kinds"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/capa/overlay"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/joining"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Infrastructure is what a Cluster gives its machines. They only read it.
type Infrastructure struct {
	// Cluster is the Cluster, and Object its AWSCluster or AWSManagedControlPlane. Either is nil if it is not at hand.
	Cluster, Object *engine.Object
	Owner           *clusterv1.Cluster
	// Scope is nil if the facts to build it are missing, or if Failure is set.
	Scope Scope
	Layer *overlay.Layer
	// Failure is what keeps the cluster from coming up.
	Failure   *report.Finding
	Unchecked []report.Unchecked
	Facts     *account.Account
	// Site checks the launches of its nodes. It is nil if Object is.
	Site *joining.Site
	// LaunchDoubt has a reason if it is not known whether the controller launches any AWSMachine here.
	LaunchDoubt report.Unchecked
	// Elsewhere means that the run's facts are about another account or region, so that Facts has none.
	Elsewhere bool
}

// Absent is the infrastructure of a cluster that is not at hand.
func (c *Clusters) Absent(what, why string) *Infrastructure {
	return &Infrastructure{Facts: c.facts(), Layer: &overlay.Layer{}, Unchecked: []report.Unchecked{{What: what, Why: why}}}
}

// Of returns the infrastructure of the cluster that a source's machines join.
func (c *Clusters) Of(source capi.MachineSource) (*Infrastructure, error) {
	if source.ClusterName == "" {
		return c.Absent("the Cluster", fmt.Sprintf("none at hand names %s: add it with -f or --state", source)), nil
	}
	object := c.run.Get(capi.ClusterKind, source.Namespace, source.ClusterName)
	if object == nil {
		return c.Absent("the Cluster", c.run.WhyAbsent(capi.ClusterKind.GroupKind, source.Namespace, source.ClusterName)), nil
	}
	return c.infrastructure[object]()
}

func (c *Clusters) resolve(object *engine.Object) (*Infrastructure, error) {
	const what = "the cluster's network"
	cluster := capi.ReadCluster(object)
	kind, ref := kinds.Cluster.Kind, cluster.Infrastructure
	if cluster.ControlPlane.Is(kinds.ControlPlane.Kind) {
		kind, ref = kinds.ControlPlane.Kind, cluster.ControlPlane
	}
	target := c.follow(object, ref, kind)
	switch {
	case target != nil:
	case ref.Is(kind):
		return c.Absent(what, c.run.WhyAbsent(kind.GroupKind, object.Namespace, ref.Name)), nil
	case fieldpath.Get(object.Current.Object, "spec.topology") != nil:
		return c.Absent(what, object.String()+" comes from a ClusterClass that could not be rendered"), nil
	default:
		return c.Absent(what, object.String()+" names neither an AWSCluster nor an AWSManagedControlPlane"), nil
	}
	infra := &Infrastructure{Cluster: object, Object: target, Owner: typedCluster(object), Layer: &overlay.Layer{}}
	asItIs, err := c.scopeOf(infra)
	if err != nil {
		return nil, err
	}
	asItIs.AdditionalTags() // the first call writes to the object, and machines share it
	pass, err := c.newReconcile(target, asItIs)
	if err != nil {
		return nil, err
	}
	infra.Site = siteOf(target, pass)
	if infra.Facts, infra.Elsewhere, infra.Unchecked = pass.facts, pass.elsewhere, pass.unchecked; infra.Elsewhere {
		return infra, nil
	}
	if kind == kinds.Cluster.Kind && !annotations.IsExternallyManaged(target.Current) && !HasLoadBalancer(asItIs) && hostingOf(c.run, object) == hostingUnknown {
		infra.LaunchDoubt = unknownHosting
	}
	status, _ := target.Current.Object["status"].(map[string]any)
	switch {
	case kind == kinds.Cluster.Kind && annotations.IsExternallyManaged(target.Current):
		infra.Scope = asItIs
		infra.assume("the external "+target.String(), "something other than CAPA manages it; it is assumed to be ready")
		return infra, nil
	case len(status) > 0 && (cluster.InfrastructureReady || saysReady(target)):
		return infra, c.useStored(infra, asItIs)
	case len(status) > 0 && !target.Edited():
		infra.Failure = &report.Finding{Field: "status.ready", Message: "its stored status is not ready" + storedTrouble(status)}
		return infra, nil
	default:
		return infra, c.build(infra)
	}
}

// saysReady reads the status as it came in, since the schema's default makes a trimmed one say that it is not.
func saysReady(object *engine.Object) bool {
	ready := fieldpath.Get(object.State.Object, "status.ready")
	return ready == true || ready == nil && fieldpath.Get(object.State.Object, "status.networkStatus") != nil
}

func (i *Infrastructure) assume(what, why string) {
	i.Unchecked = append(i.Unchecked, report.Unchecked{What: what, Why: why})
}

func storedTrouble(status map[string]any) string {
	listed, _ := status["conditions"].([]any)
	for _, item := range listed {
		condition, _ := item.(map[string]any)
		if condition["severity"] != nil && condition["severity"] != "Info" && condition["type"] != "Ready" {
			return fmt.Sprintf(": %v is %v: %s", condition["type"], condition["status"], cmp.Or(fieldpath.Text(condition, "message"), fieldpath.Text(condition, "reason")))
		}
	}
	return ""
}

// scopeOf returns a scope over a fresh copy of the object.
func (c *Clusters) scopeOf(infra *Infrastructure) (Scope, error) {
	tagsAdopted, _ := c.gates.Enabled(feature.TagUnmanagedNetworkResources)
	if infra.Object.Kind == kinds.ControlPlane.Kind {
		plane, err := kinds.ControlPlane.Of(infra.Object)
		return newEKSScope(infra.Owner, plane, tagsAdopted), err
	}
	awsCluster, err := kinds.Cluster.Of(infra.Object)
	return newAWSClusterScope(infra.Owner, awsCluster, tagsAdopted), err
}

// useStored takes a cluster that is up as it is. Only the subnets may need work: an apply wipes what the controller wrote in their list.
func (c *Clusters) useStored(infra *Infrastructure, scope Scope) error {
	infra.Scope = scope
	if infra.Object.Kind == kinds.Cluster.Kind && !HasLoadBalancer(scope) && hostingOf(c.run, infra.Cluster) != onMachines {
		scope.Network().APIServerELB.DNSName = standInLoadBalancer
	}
	if !infra.Object.Edited() {
		return nil
	}
	before, err := c.scopeOf(&Infrastructure{Owner: infra.Owner, Object: &engine.Object{Kind: infra.Object.Kind, Current: infra.Object.Stored}})
	if err != nil {
		return err
	}
	subnets, added := scope.Subnets(), false
	for i := range subnets {
		if at := slices.IndexFunc(before.Subnets(), func(known infrav1.SubnetSpec) bool { return known.ID == subnets[i].ID }); at >= 0 {
			subnets[i] = before.Subnets()[at]
		} else {
			added = true
		}
	}
	if len(subnets) == 0 {
		scope.SetSubnets(before.Subnets())
	}
	if !added {
		return nil
	}
	rebuilt := *infra
	if err := c.build(&rebuilt); err != nil {
		return err
	}
	if rebuilt.Scope != nil {
		scope.SetSubnets(rebuilt.Scope.Subnets())
		infra.Layer = rebuilt.Layer
	} else {
		scope.SetSubnets(before.Subnets())
		infra.assume("the edit of the cluster's subnets", "the network could not be reconciled with it, so the stored list was used")
	}
	return nil
}

const standInLoadBalancer = "simulated.elb.invalid"

// build runs the cluster's controller.
func (c *Clusters) build(infra *Infrastructure) error {
	var done *reconcile
	var usable bool
	if infra.Object.Kind == kinds.ControlPlane.Kind {
		plane, err := c.controlPlanes[infra.Object]()
		if err != nil {
			return err
		}
		done, usable = &plane.reconcile, plane.Status.Ready
	} else {
		awsCluster, err := c.awsClusters[infra.Object]()
		if err != nil {
			return err
		}
		done, usable = &awsCluster.reconcile, awsCluster.usable
	}
	infra.Layer = done.ec2.Layer
	if usable {
		infra.Scope = done.scope
	} else if done.failure != nil {
		infra.Failure = &done.failure.Finding
	}
	if done.unknown || infra.Object.Kind == kinds.Cluster.Kind { // a control plane has its own result to say the rest in
		infra.Unchecked = slices.Concat(infra.Unchecked, done.allUnchecked())
	}
	return nil
}

// HasLoadBalancer reports whether CAPA puts one in front of the cluster's control plane machines.
func HasLoadBalancer(scope Scope) bool {
	return slices.ContainsFunc(scope.ControlPlaneLoadBalancers(), func(balancer *infrav1.AWSLoadBalancerSpec) bool {
		return balancer != nil && balancer.LoadBalancerType != infrav1.LoadBalancerTypeDisabled
	})
}

// SettingsOf returns a scope over an AWSCluster or a control plane as it is written, before or after the apply. No facts went into it.
func (c *Clusters) SettingsOf(kind *engine.Kind, content *unstructured.Unstructured) (Scope, error) {
	return c.scopeOf(&Infrastructure{Owner: &clusterv1.Cluster{}, Object: &engine.Object{Kind: kind, Current: content}})
}
