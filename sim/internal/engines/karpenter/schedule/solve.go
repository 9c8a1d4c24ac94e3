package schedule

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	provisioning "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	"sigs.k8s.io/karpenter/pkg/controllers/state"
	coreoptions "sigs.k8s.io/karpenter/pkg/operator/options"
	"sigs.k8s.io/karpenter/pkg/scheduling"
	podutils "sigs.k8s.io/karpenter/pkg/utils/pod"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
)

// question is one run of upstream's scheduler.
type question struct {
	pods   []*pod
	offers []*Offer
	// hosts are the nodes that the pods may move to.
	hosts []*node
	// newOnly rules out the nodes that are there.
	newOnly bool
	// leaving is the node that the pods come from, or nil.
	leaving *node
	// superseded picks the pods whose place these take. It may be nil.
	superseded func(*pod) bool
	// shortlist, if there is one, takes the place of the pools' types.
	shortlist []*cloudprovider.InstanceType
	// limited holds the pools to their limits, and tied the pods to their affinities and spread.
	limited, tied bool
	// preferring heeds what the pods only prefer, which changes where they go and not whether.
	preferring bool
}

// outcome names pods by their place in the question.
type outcome struct {
	stranded []int
	// hosts has the node of each pod that moves to one which is there.
	hosts    map[int]*node
	launches []launch
}

// launch is a node that Karpenter would ask for.
type launch struct {
	offer *Offer
	pods  int
	// options are the types that would do, from the cheapest on.
	options []*cloudprovider.InstanceType
	// requirements are the pool's, narrowed by the pods.
	requirements scheduling.Requirements
}

func (w *World) solve(ctx context.Context, q question) (*outcome, error) {
	var solved *outcome
	var err error
	if crash := engine.Recover(func() { solved, err = w.runScheduler(w.cluster.SchedulingContext(ctx), q) }); crash != nil {
		err = fmt.Errorf("it panics: %w", crash)
	}
	if err != nil && ctx.Err() == nil {
		return nil, &refusal{err}
	}
	if err != nil {
		return nil, err
	}
	if offer := w.overcounted(solved); offer != nil {
		q.offers = lo.Without(q.offers, offer)
		return w.solve(ctx, q)
	}
	return solved, nil
}

// refusal is the scheduler's failure on pods that it cannot take in, such as one whose selector does not parse.
type refusal struct{ error }

func (w *World) runScheduler(ctx context.Context, q question) (*outcome, error) {
	client := &kube{world: w, superseded: q.superseded}
	options := []provisioning.Options{provisioning.MinValuesPolicy(w.cluster.Scheduling.MinValues)}
	if !q.preferring || w.cluster.Scheduling.Preferences == coreoptions.PreferencePolicyIgnore {
		options = append(options, provisioning.IgnorePreferences)
	}
	pods := lo.Map(q.pods, func(p *pod, _ int) *corev1.Pod { return q.typed(p) })
	places := map[types.UID][]scheduling.Requirements{}
	for i, p := range q.pods {
		places[pods[i].UID] = p.mounts.terms
	}
	cluster, hosts, err := w.clusterFor(ctx, client, q)
	if err != nil {
		return nil, err
	}
	keys := w.topologyKeys(q)
	domainPools, domainTypes := w.domainPools(ctx, keys)
	counted := hosts
	if len(keys) > 0 {
		counted = slices.Concat(hosts, w.domainNodes(q))
	}
	topology, err := provisioning.NewTopology(ctx, client, cluster, counted, domainPools, domainTypes, pods, options...)
	if err != nil {
		return nil, err
	}
	pools, instanceTypes := w.poolsFor(ctx, q)
	daemons := lo.Map(w.daemons, func(daemon *corev1.Pod, _ int) *corev1.Pod { return daemon.DeepCopy() })
	scheduler := provisioning.NewScheduler(ctx, client, pools, cluster, hosts, topology, instanceTypes, daemons,
		controller.NoEvents, w.cluster.Clock, places, nil, options...)
	results, err := scheduler.Solve(ctx, slices.Clone(pods))
	if err != nil {
		return nil, err
	}
	return w.outcomeOf(pods, results), nil
}

// typed returns a copy that upstream may write to.
func (q question) typed(p *pod) *corev1.Pod {
	typed := p.typed().DeepCopy()
	if !q.tied {
		typed.Spec.TopologySpreadConstraints = nil
		if affinity := typed.Spec.Affinity; affinity != nil {
			typed.Spec.Affinity = &corev1.Affinity{NodeAffinity: affinity.NodeAffinity}
		}
	}
	return typed
}

func (w *World) guards(q question) []*pod {
	if !q.tied {
		return nil
	}
	var guards []*pod
	for _, p := range q.pods {
		guards = append(guards, w.fleet.guardsOf(p)...)
	}
	return lo.Uniq(guards)
}

// topologyKeys are those of which the scheduler has to know all values.
func (w *World) topologyKeys(q question) []string {
	if !q.tied {
		return nil
	}
	var keys []string
	for _, p := range slices.Concat(q.pods, w.guards(q)) {
		keys = append(keys, p.keys...)
		if q.preferring {
			keys = append(keys, preferredKeys(&p.spec)...)
		}
	}
	slices.Sort(keys)
	return beyondNode(slices.Compact(keys))
}

// clusterFor returns upstream's picture of the nodes that bear on a question, and the hosts among them.
func (w *World) clusterFor(ctx context.Context, client *kube, q question) (*state.Cluster, []*state.StateNode, error) {
	cluster := state.NewCluster(w.cluster.Clock, client, nil)
	nodes := slices.Clone(q.hosts)
	for _, guard := range w.guards(q) {
		nodes = append(nodes, guard.node)
	}
	for _, n := range lo.Uniq(nodes) {
		if err := cluster.UpdateNode(ctx, &n.Node); err != nil {
			return nil, nil, err
		}
		for _, p := range n.pods {
			if len(p.keys) == 0 || !client.counts(p) || !podutils.HasRequiredPodAntiAffinity(p.typed()) {
				continue
			}
			if err := cluster.UpdatePod(ctx, p.typed()); err != nil {
				return nil, nil, err
			}
		}
	}
	isHost := lo.Keyify(q.hosts)
	var hosts []*state.StateNode
	for n := range cluster.Nodes() {
		if _, ok := isHost[w.fleet.byName[n.Node.Name]]; ok {
			hosts = append(hosts, n)
		}
	}
	return cluster, hosts, nil
}

func (w *World) poolsFor(ctx context.Context, q question) ([]*karpv1.NodePool, map[string][]*cloudprovider.InstanceType) {
	var pools []*karpv1.NodePool
	instanceTypes := map[string][]*cloudprovider.InstanceType{}
	for _, offer := range q.offers {
		pool := *offer.NodePool
		pool.Spec.Limits = nil
		if q.limited {
			// The scheduler takes the hosts off the limits itself.
			pool.Spec.Limits = karpv1.Limits(offer.headroom(append(slices.Clone(q.hosts), q.leaving)...))
		}
		pools = append(pools, &pool)
		instanceTypes[pool.Name] = q.shortlist
		if q.shortlist == nil {
			instanceTypes[pool.Name] = offer.supply(ctx).Types
		}
	}
	return pools, instanceTypes
}

func (w *World) outcomeOf(pods []*corev1.Pod, results provisioning.Results) *outcome {
	solved := &outcome{hosts: map[int]*node{}}
	index := map[types.UID]int{}
	for i, p := range pods {
		index[p.UID] = i
		if results.PodErrors[p] != nil {
			solved.stranded = append(solved.stranded, i)
		}
	}
	for _, existing := range results.ExistingNodes {
		for _, p := range existing.Pods {
			solved.hosts[index[p.UID]] = w.fleet.byName[existing.Node.Name]
		}
	}
	for _, claim := range results.NewNodeClaims {
		options := slices.SortedFunc(slices.Values(claim.InstanceTypeOptions), controller.ByPrice)
		solved.launches = append(solved.launches, launch{offer: w.offerOf[claim.NodePoolName], pods: len(claim.Pods), options: options, requirements: claim.Requirements})
	}
	return solved
}
