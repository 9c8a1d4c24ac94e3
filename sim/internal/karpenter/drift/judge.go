// Package drift says which NodeClaims Karpenter would replace, for which reason, and because of which edit.
package drift

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	v1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	awsprovider "github.com/aws/karpenter-provider-aws/pkg/cloudprovider"
	"github.com/awslabs/operatorpkg/status"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/controllers/nodeclaim/disruption"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	poolDrifted         = string(disruption.NodePoolDrifted)
	requirementsDrifted = string(disruption.RequirementsDrifted)
	typeNotFound        = string(disruption.InstanceTypeNotFound)
	classDrift          = string(awsprovider.NodeClassDrift)
	imageDrift          = string(awsprovider.AMIDrift)
	groupDrift          = string(awsprovider.SecurityGroupDrift)
	subnetDrift         = string(awsprovider.SubnetDrift)
	reservationDrift    = string(awsprovider.CapacityReservationDrift)
	placementDrift      = string(awsprovider.PlacementGroupDrift)
)

// selector is the part of a class that a drift reason follows from.
type selector struct{ condition, field string }

var selectors = map[string]selector{
	imageDrift:       {v1.ConditionTypeAMIsReady, "spec.amiSelectorTerms"},
	groupDrift:       {v1.ConditionTypeSecurityGroupsReady, "spec.securityGroupSelectorTerms"},
	subnetDrift:      {v1.ConditionTypeSubnetsReady, "spec.subnetSelectorTerms"},
	reservationDrift: {v1.ConditionTypeCapacityReservationsReady, "spec.capacityReservationSelectorTerms"},
	placementDrift:   {v1.ConditionTypePlacementGroupReady, "spec.placementGroupSelector"},
}

// claim is a NodeClaim and what was decided of it.
type claim struct {
	*karpv1.NodeClaim
	object *engine.Object
	// replacement has a Reason if the claim is drifted. If it has none, undecided may say why that is not known.
	replacement report.Replacement
	undecided   string
}

// decode skips the round trip through JSON, and the fields that no check reads. It falls to Decode only for the error.
func (c *claim) decode() error {
	content := c.object.Current.Object
	pick := func(parent string, keys ...string) map[string]any {
		fields, _ := content[parent].(map[string]any)
		return lo.PickByKeys(fields, keys)
	}
	if runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{
		"metadata": pick("metadata", "name", "generation", "creationTimestamp", "deletionTimestamp", "labels", "annotations"),
		"spec":     pick("spec", "nodeClassRef", "terminationGracePeriod"),
		"status":   pick("status", "nodeName", "providerID", "imageID", "conditions"),
	}, c.NodeClaim) != nil {
		return c.object.Decode(c.NodeClaim)
	}
	return nil
}

func (c *claim) is(condition string) bool {
	return c.StatusConditions(status.WithObservedOnly()).IsTrue(condition)
}

// storedReason is that of the claim's own Drifted condition, or "".
func (c *claim) storedReason() string {
	if drifted := c.StatusConditions(status.WithObservedOnly()).Get(karpv1.ConditionTypeDrifted); drifted.IsTrue() {
		return drifted.Reason
	}
	return ""
}

// checked reports whether Karpenter looks at the claim for drift at all.
func (c *claim) checked() bool {
	return c.is(karpv1.ConditionTypeLaunched) && c.DeletionTimestamp.IsZero()
}

// family is a class with its pools and their claims.
type family struct {
	cluster *controller.Cluster
	name    string
	// object is nil if the class is not at hand. class is nil then too, and if the controller cannot read it.
	object *engine.Object
	class  *controller.Class
	pools  []*controller.Pool
	claims map[string][]*claim

	hash       hashing
	hashCauses []string
	poolCauses map[string][]string
	// unedited is the stored spec, reconciled afresh. It is made only when an edited selector may be to blame.
	unedited *controller.Class
}

func (f *family) allClaims() []*claim {
	var all []*claim
	for _, pool := range f.pools {
		all = append(all, f.claims[pool.Name]...)
	}
	return all
}

// judge decides every claim of the family.
func (f *family) judge(ctx context.Context) error {
	f.poolCauses = map[string][]string{}
	if f.object = f.cluster.Run.Get(controller.ClassKind, "", f.name); f.object != nil {
		f.hash = newHashing(classScheme(f.cluster), f.object, f.allClaims())
		f.hashCauses = f.hash.causes()
		f.class, _ = f.object.Memo.(*controller.Class)
		if f.class == nil && len(f.allClaims()) > 0 {
			f.class, _ = f.cluster.ReconcileObject(ctx, f.object, f.pools) // a class that cannot be read leaves its claims undecided
		}
		if f.class != nil && f.class.Fatal() {
			f.class = nil
		}
	}
	for _, pool := range f.pools {
		p := f.newPoolJudge(pool)
		for _, c := range f.claims[pool.Name] {
			if c.checked() {
				p.judge(ctx, c)
			}
		}
	}
	if f.class != nil {
		f.class.Release()
	}
	return ctx.Err()
}

// poolJudge holds the checks for one pool's claims: as things will be, and as they are without the edit.
type poolJudge struct {
	*family
	pool       *controller.Pool
	poolHash   hashing
	storedPool *karpv1.NodePool

	after, asStored, afresh *controller.DriftCheck
}

func (f *family) newPoolJudge(pool *controller.Pool) *poolJudge {
	p := &poolJudge{family: f, pool: pool, poolHash: newHashing(poolScheme, pool.Object, f.claims[pool.Name])}
	f.poolCauses[pool.Name] = p.poolHash.causes()
	if len(f.claims[pool.Name]) == 0 {
		return p
	}
	p.poolHash.note()
	annotated := *pool.NodePool
	annotated.Annotations = p.poolHash.annotationsAfter()
	p.after = f.cluster.NewDriftCheck(f.savedClass(), f.hash.annotationsAfter(), &annotated)
	var stored karpv1.NodePool
	if pool.Object.Stored != nil && engine.Decode(pool.Object.Stored, &stored) == nil {
		stored.Annotations, p.storedPool = p.poolHash.annotationsBefore(), &stored
	}
	return p
}

// savedClass is the class as the drift check will find it: after a crash, with its old status.
func (f *family) savedClass() *controller.Class {
	if f.class == nil || f.class.Crash == nil {
		return f.class
	}
	saved := f.cluster.Observe(f.class.EC2NodeClass, f.class.Stored, f.pools)
	if saved.Status = (v1.EC2NodeClassStatus{}); f.class.Stored != nil {
		saved.Status = f.class.Stored.Status
	}
	return saved
}

func (p *poolJudge) judge(ctx context.Context, c *claim) {
	reason, err := p.after.Reason(ctx, c.NodeClaim)
	if c.undecided = p.doubt(ctx, c, reason, err); c.undecided != "" {
		if reason = p.standingReason(c); reason == "" {
			return
		}
		c.undecided = ""
	} else if reason == "" {
		return
	}
	c.replacement = report.Replacement{Name: c.Name, Node: c.Status.NodeName, Owner: p.pool.Name, Reason: reason, Detail: p.detail(ctx, c, reason)}
	before := p.reasonAsStored(ctx, c)
	c.replacement.Already = before != "" || c.is(karpv1.ConditionTypeDrifted)
	c.replacement.Fields = append([]string{}, p.blame(ctx, c, reason, before)...)
}

// doubt says why a check's answer cannot be relied on, or is "".
func (p *poolJudge) doubt(ctx context.Context, c *claim, reason string, err error) string {
	if why := p.poolHash.undecided(c); why != "" || reason == poolDrifted || reason == requirementsDrifted {
		return why
	}
	switch {
	case p.object == nil:
		return fmt.Sprintf("the EC2NodeClass %s is in neither the manifests nor the state", p.name)
	case p.class == nil:
		return fmt.Sprintf("Karpenter cannot read the EC2NodeClass %s", p.name)
	case reason == typeNotFound:
		return ""
	}
	if why := p.hash.undecided(c); why != "" || reason == classDrift {
		return why
	}
	for _, checked := range []string{imageDrift, groupDrift, subnetDrift, reservationDrift, placementDrift} {
		condition := selectors[checked].condition
		if outcome := p.class.Outcome(condition); outcome.Missing && (reason == "" || reason == checked) || reason == checked && outcome.Incomplete && !p.certain(ctx, c, reason) {
			return fmt.Sprintf("what %s selects is not known: %s", selectors[checked].field, p.gapOf(condition))
		}
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

func (p *poolJudge) gapOf(condition string) string {
	if gaps := p.class.GapsOf(condition); len(gaps) > 0 {
		return gaps[0].Why
	}
	return "facts are missing"
}

// certain reports whether a reason holds whatever a partial list leaves out.
func (p *poolJudge) certain(ctx context.Context, c *claim, reason string) bool {
	condition, facts := selectors[reason].condition, p.cluster.Account
	if p.class.Outcome(condition).StoodIn && reason != placementDrift {
		return true
	}
	instance, _ := p.instanceOf(c)
	switch reason {
	case imageDrift:
		_, described := facts.Images.Get(c.Status.ImageID)
		return p.after.ImageOf(ctx, c.NodeClaim) != "" && (described || p.class.Alias() != nil)
	case subnetDrift:
		_, described := facts.Subnets.Get(*instance.SubnetId)
		return described
	case groupDrift:
		lacking, extra := groupDifference(instance, p.class)
		return len(lacking) > 0 || slices.ContainsFunc(extra, func(id string) bool { _, described := facts.SecurityGroups.Get(id); return described })
	default:
		return false
	}
}

// standingReason is the claim's stored reason, if the edit cannot have undone it. A check that fails leaves the condition as it is.
func (p *poolJudge) standingReason(c *claim) string {
	stored := c.storedReason()
	from, bySelector := selectors[stored]
	stands := bySelector && (p.class == nil || !p.class.SelectorEdited(from.condition)) || stored == typeNotFound || stored == classDrift && p.object == nil
	if !stands || p.cluster.Run.Verifying {
		return ""
	}
	return stored
}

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
	case bySelector:
		edited := editedUnder(p.object, from.field)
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
