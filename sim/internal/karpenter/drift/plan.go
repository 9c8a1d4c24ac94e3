package drift

import (
	"context"
	"maps"
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Plan adds to the changes of classes and pools the nodes that get replaced. pools are by the name of their class.
func Plan(ctx context.Context, cluster *controller.Cluster, pools map[string][]*controller.Pool) error {
	run := cluster.Run
	claims, err := readClaims(ctx, run.List(controller.ClaimKind))
	if err != nil {
		return err
	}
	names := slices.Collect(maps.Keys(pools))
	for _, class := range run.List(controller.ClassKind) {
		names = append(names, class.Name)
	}
	slices.Sort(names)
	var families []*family
	for _, name := range slices.Compact(names) {
		families = append(families, &family{cluster: cluster, name: name, pools: pools[name], claims: claims})
	}
	if err := engine.Each(ctx, families, func(f *family) error { return f.judge(ctx) }); err != nil {
		return err
	}
	pace, err := newPacer(ctx, cluster)
	if err != nil {
		return err
	}
	for _, f := range families {
		if err := f.record(ctx, pace); err != nil {
			return err
		}
	}
	recordOrphans(run, claims)
	recordDeletions(run, pools, claims)
	return nil
}

// record puts each claim under the object whose edit it follows from: its pool for the pool's reasons, else its class.
func (f *family) record(ctx context.Context, pace *pacer) error {
	for _, pool := range f.pools {
		claims := f.claims[pool.Name]
		pool.Object.Change.Nodes += len(claims)
		var holders []*engine.Object
		for _, c := range claims {
			if f.cluster.Run.Verifying && c.checked() {
				compare(c)
			}
			holder := f.holderOf(pool, c)
			switch {
			case c.replacement.Reason != "":
				var err error
				if c.replacement.BlockedBy, err = pace.blocker(c); err != nil {
					return err
				}
				holder.Change.Replaced = append(holder.Change.Replaced, c.replacement)
				if !slices.Contains(holders, holder) {
					holders = append(holders, holder)
				}
			case c.undecided != "" && holder.Subject:
				holder.LeaveUndecided(c.Name, c.undecided)
			}
		}
		for _, holder := range holders {
			holder.Change.Rollouts = append(holder.Change.Rollouts, pace.rollout(pool, claims, holder))
		}
		markReplacing(pool.Object, f.poolCauses[pool.Name])
	}
	if f.object != nil {
		f.object.Change.Nodes = len(f.allClaims())
		f.hash.note()
		markReplacing(f.object, slices.Concat(f.hashCauses, f.replacingSelectors(ctx)))
	}
	return nil
}

func (f *family) holderOf(pool *controller.Pool, c *claim) *engine.Object {
	poolsOwn := c.replacement.Reason == poolDrifted || c.replacement.Reason == requirementsDrifted
	if f.object == nil || poolsOwn && pool.Object.Subject || c.replacement.Reason == "" && !f.object.Subject {
		return pool.Object
	}
	return f.object
}

// recordOrphans leaves undecided the claims whose pool was not exported. Karpenter ignores those whose pool is really gone.
func recordOrphans(run *engine.Run, claims map[string][]*claim) {
	if run.Covered[controller.PoolKind.GroupKind] {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(claims)) {
		if name == "" || run.Lookup(controller.PoolKind, "", name) != nil {
			continue
		}
		for _, c := range claims[name] {
			if class := run.Get(controller.ClassKind, "", c.Spec.NodeClassRef.Name); class != nil && class.Subject && c.checked() {
				class.Change.Nodes++
				class.LeaveUndecided(c.Name, "the state has no NodePools: add `kubectl get nodepools -o yaml` to --state")
			}
		}
	}
}

// recordDeletions says what --prune takes along, and what it leaves hanging.
func recordDeletions(run *engine.Run, pools map[string][]*controller.Pool, claims map[string][]*claim) {
	for _, pool := range run.Pruned(controller.PoolKind) {
		pool.Change.Nodes = len(claims[pool.Name])
		for _, c := range claims[pool.Name] {
			pool.Change.Replaced = append(pool.Change.Replaced, report.Replacement{Name: c.Name, Node: c.Status.NodeName, Owner: pool.Name,
				Reason: "NodePoolDeleted", Fields: []string{}, Detail: "it is deleted with its pool, whatever the budgets say"})
		}
	}
	for _, class := range run.Pruned(controller.ClassKind) {
		var users []string
		running := 0
		for _, pool := range pools[class.Name] {
			users, running = append(users, pool.Name), running+len(claims[pool.Name])
		}
		if len(users) > 0 {
			class.Notef("It is still named by NodePool %s, which can then launch nothing.", engine.Listed(users))
		}
		if running > 0 {
			class.Notef("Its finalizer holds the deletion for as long as it has nodes, and it has %d.", running)
		}
	}
}
