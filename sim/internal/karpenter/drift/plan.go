package drift

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	v1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"github.com/samber/lo"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Rules are those that concern nodes.
var Rules = []*report.Rule{rolloutBlocked, nodeDrifted}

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

// readClaims returns the NodeClaims by the name of their pool.
func readClaims(ctx context.Context, objects []*engine.Object) (map[string][]*claim, error) {
	all := make([]*claim, len(objects))
	for i, object := range objects {
		all[i] = &claim{NodeClaim: &karpv1.NodeClaim{}, object: object}
	}
	if err := engine.Each(ctx, all, (*claim).decode); err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b *claim) int { return cmp.Compare(a.Name, b.Name) })
	claims := map[string][]*claim{}
	for _, c := range all {
		if ref := c.Spec.NodeClassRef; ref != nil && ref.GroupKind() == controller.ClassKind.GroupKind {
			claims[c.Labels[karpv1.NodePoolLabelKey]] = append(claims[c.Labels[karpv1.NodePoolLabelKey]], c)
		}
	}
	return claims, nil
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

// compare holds the predicted drift against the claim's own condition.
func compare(c *claim) {
	field := report.Field{Path: "status.conditions." + karpv1.ConditionTypeDrifted}
	if stored := c.storedReason(); stored != "" {
		field.Before = stored
	}
	if c.replacement.Reason != "" {
		field.After = c.replacement.Reason
	}
	if c.object.Compared = true; c.undecided != "" {
		c.object.Change.Undecided = []report.Undecided{{Name: c.Name, Why: c.undecided}}
	} else if field.Before != field.After {
		c.object.Change.Fields = []report.Field{field}
	}
}

func (f *family) holderOf(pool *controller.Pool, c *claim) *engine.Object {
	poolsOwn := c.replacement.Reason == poolDrifted || c.replacement.Reason == requirementsDrifted
	if f.object == nil || poolsOwn && pool.Object.Subject || c.replacement.Reason == "" && !f.object.Subject {
		return pool.Object
	}
	return f.object
}

// markReplacing flags the fields that replace nodes: those that a replacement blames or, with no nodes to judge, those that would.
func markReplacing(object *engine.Object, inPrinciple []string) {
	change := &object.Change
	blamed := map[string]bool{}
	for _, replaced := range change.Replaced {
		for _, path := range replaced.Fields {
			blamed[path] = true
		}
	}
	for i := range change.Fields {
		path := change.Fields[i].Path
		change.Fields[i].Replaces = blamed[path] || change.Nodes == 0 && object.Edited() && slices.Contains(inPrinciple, path)
	}
	if change.Nodes == 0 && len(object.EditsUnder(requirementsField)) > 0 {
		object.Notef("Nodes that do not meet the new requirements get replaced; none are at hand to check.")
	}
}

// replacingSelectors says, for a class with no nodes at hand, which edits of its selectors would replace some.
func (f *family) replacingSelectors(ctx context.Context) []string {
	if len(f.allClaims()) > 0 || f.class == nil {
		return nil
	}
	var paths []string
	for _, reason := range []string{imageDrift, groupDrift, subnetDrift, reservationDrift} {
		from := selectors[reason]
		edited := f.object.EditsUnder(from.field)
		if len(edited) == 0 {
			continue
		}
		before := f.uneditedClass(ctx)
		if before == nil || !f.class.Resolved(from.condition) || !before.Resolved(from.condition) && !before.Outcome(from.condition).StoodIn {
			f.object.LeaveUndecided("any node of "+f.name,
				fmt.Sprintf("the edit of %s replaces nodes if it selects something else, which AWS facts would show (--account)", from.field))
			continue
		}
		had, has := selectedIDs(before.Status, reason), selectedIDs(f.class.Status, reason)
		lost := slices.ContainsFunc(had, func(id string) bool { return !slices.Contains(has, id) })
		if len(had) > 0 && len(has) > 0 && (lost || reason == groupDrift && len(had) != len(has)) || lost && reason == reservationDrift {
			paths = append(paths, edited...)
		}
	}
	return paths
}

func selectedIDs(status v1.EC2NodeClassStatus, reason string) []string {
	switch reason {
	case imageDrift:
		return lo.Map(status.AMIs, func(a v1.AMI, _ int) string { return a.ID })
	case groupDrift:
		return lo.Map(status.SecurityGroups, func(g v1.SecurityGroup, _ int) string { return g.ID })
	case subnetDrift:
		return lo.Map(status.Subnets, func(s v1.Subnet, _ int) string { return s.ID })
	default:
		return lo.Map(status.CapacityReservations, func(r v1.CapacityReservation, _ int) string { return r.ID })
	}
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
