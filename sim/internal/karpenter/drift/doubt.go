package drift

import (
	"context"
	"fmt"
	"slices"
)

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
