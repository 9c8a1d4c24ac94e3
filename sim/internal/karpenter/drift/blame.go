package drift

import (
	"cmp"
	"context"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/karpenter/controller"
)

// reasonAsStored is the reason that holds with the stored specs and the stored status, or "".
func (p *poolJudge) reasonAsStored(ctx context.Context, c *claim) string {
	if p.storedPool == nil {
		return ""
	}
	if p.asStored == nil {
		var class *controller.Class
		if p.class != nil && p.class.Stored != nil && controller.Hashable(p.class.Stored) && controller.NewPool(nil, p.storedPool).ClassName() == p.name {
			class = p.cluster.Observe(p.class.Stored, p.class.Stored, nil)
		}
		p.asStored = p.cluster.NewDriftCheck(class, p.hash.annotationsBefore(), p.storedPool)
	}
	reason, _ := p.asStored.Reason(ctx, c.NodeClaim)
	if reason == placementDrift && !p.cluster.Account.PlacementGroups.Complete() {
		return ""
	}
	return reason
}

// blame returns the edited fields without which the claim would not have this reason.
func (p *poolJudge) blame(ctx context.Context, c *claim, reason, before string) []string {
	from, bySelector := selectors[reason]
	switch {
	case bySelector && p.object == nil:
		return nil
	case bySelector:
		edited := p.object.EditsUnder(from.field)
		if len(edited) == 0 || p.reasonAfresh(ctx, c) == reason {
			return nil
		}
		return edited
	case before == reason:
		return nil
	case reason == poolDrifted:
		return p.poolCauses[p.pool.Name]
	case reason == classDrift:
		return p.hashCauses
	case reason == requirementsDrifted:
		return p.unmetRequirements(c)
	default:
		return nil
	}
}

// reasonAfresh is the reason that the stored spec would give in today's account.
func (p *poolJudge) reasonAfresh(ctx context.Context, c *claim) string {
	if p.afresh == nil {
		if p.uneditedClass(ctx) == nil {
			return ""
		}
		p.afresh = p.cluster.NewDriftCheck(p.unedited, p.hash.annotationsBefore(), cmp.Or(p.storedPool, p.pool.NodePool))
	}
	reason, _ := p.afresh.Reason(ctx, c.NodeClaim)
	return reason
}

func (f *family) uneditedClass(ctx context.Context) *controller.Class {
	if f.unedited == nil && f.class != nil && f.class.Stored != nil && controller.Hashable(f.class.Stored) {
		f.unedited = f.cluster.Reconcile(ctx, f.class.Stored, f.class.Stored, f.pools)
		f.unedited.Release()
	}
	return f.unedited
}
