// Package karpenter is the engine for EC2NodeClass and NodePool. The package controller below it runs upstream's code,
// findings holds the rules of classes, drift says which nodes get replaced, and schedule where pods go.
package karpenter

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/drift"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/findings"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/schedule"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/joining"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/near"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Engine simulates Karpenter.
var Engine = &engine.Engine{
	Versions: map[string]string{"karpenter": controller.Version},
	Kinds: []*engine.Kind{
		controller.ClassKind, controller.PoolKind, controller.ClaimKind, controller.NodeKind, controller.PodKind, controller.PDBKind,
		controller.VolumeClaimKind, controller.VolumeKind, controller.StorageClassKind,
		controller.ServiceKind, controller.DaemonSetKind, engine.Deployment, engine.ConfigMap, joining.ServiceAccount,
	},
	Rules:        slices.Concat(findings.Rules, joining.Rules, poolRules, installRules, workloadRules, drift.Rules),
	Workloads:    controller.WorkloadKinds,
	FeatureGates: controller.FeatureGates,
	Definitions:  controller.Definitions,
	Unserved:     unserved,
	Locate:       drift.ClaimOfNode,
	Stamps:       drift.Stamps,
	Gaps:         findGaps,
	FollowUps:    followUps,
	FollowsAWS:   true,
	Reach:        drift.Reach,
	Simulate:     simulate,
}

func init() {
	controller.ClassKind.Render = render
	controller.ClassKind.KnownLag = imageCacheLag
	controller.ClassKind.Near = nearClass
	controller.ClassKind.View = nodeClassView()
	controller.PoolKind.View = nodePoolView()
	controller.ClaimKind.View = nodeClaimView()
	controller.NodeKind.View = nodeView()
	controller.PodKind.View = podView()
}

func simulate(ctx context.Context, run *engine.Run) error {
	explaining := run.Focus != nil && run.Focus.Kind.Explained
	if !run.Planning && !explaining && len(run.Subjects(controller.ClassKind))+len(run.Subjects(controller.PoolKind))+len(workloads(run)) == 0 {
		return nil
	}
	cluster, err := controller.NewCluster(run)
	if err != nil {
		return err
	}
	includeUpgraded(cluster)
	pools, err := readPools(run)
	if err != nil {
		return err
	}
	world := schedule.New(cluster, pools)
	links := newChain(cluster, world, pools)
	if err := engine.Each(ctx, run.Subjects(controller.ClassKind), func(object *engine.Object) error {
		return simulateClass(ctx, cluster, object, pools[object.Name])
	}); err != nil {
		return err
	}
	if run.Planning {
		if err := drift.Plan(ctx, cluster, world, pools); err != nil {
			return fmt.Errorf("checking nodes for drift: %w", err)
		}
		checkSurges(cluster)
	}
	if err := checkInstall(ctx, cluster, pools); err != nil {
		return err
	}
	if run.Focus != nil {
		return links.follow(ctx)
	}
	if err := examinePools(ctx, cluster, world); err != nil {
		return err
	}
	if err := placeWorkloads(ctx, run, world); err != nil || !run.Explaining {
		return err
	}
	if err := drift.ExplainTroubled(ctx, cluster, world); err != nil {
		return err
	}
	return placePending(ctx, run, world)
}

// followUps asks for the ConfigMap that may be what lets the nodes' role join, for the service accounts that name roles, and for Cilium's settings.
func followUps(objects []*manifest.Object, namespaceOf func(*manifest.Object) string) []engine.Named {
	named := slices.Concat(joining.FollowUps(objects, namespaceOf), ciliumConfigs(objects, namespaceOf))
	return append(named, engine.Named{Kind: engine.ConfigMap, Namespace: "kube-system", Name: "aws-auth"})
}

// successors are the kinds that took over from those of Karpenter's alpha API.
var successors = map[string]*engine.Kind{"AWSNodeTemplate": controller.ClassKind, "Provisioner": controller.PoolKind, "Machine": controller.ClaimKind}

func unserved(gvk schema.GroupVersionKind) (report.Rejection, bool) {
	if gvk.Group != controller.AWSGroup && gvk.Group != controller.CoreGroup || gvk.GroupKind() == (schema.GroupKind{Group: controller.CoreGroup, Kind: "NodeOverlay"}) {
		return report.Rejection{}, false
	}
	if successor := successors[gvk.Kind]; successor != nil {
		return successor.NoMatch(gvk), true
	}
	for _, kind := range []*engine.Kind{controller.ClassKind, controller.PoolKind, controller.ClaimKind} {
		if _, similar := near.Distance(gvk.Kind, kind.Kind); similar {
			return kind.NoMatch(gvk), true
		}
	}
	if gvk.Group == controller.AWSGroup {
		return controller.ClassKind.NoMatch(gvk), true
	}
	return controller.PoolKind.NoMatch(gvk), true
}
