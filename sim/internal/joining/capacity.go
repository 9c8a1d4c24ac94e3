package joining

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/iampolicy"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Demand is what a pool or a set of machines asks of EC2.
type Demand struct {
	// Of names it as a sentence does: "NodePool general".
	Of    string
	Field string
	// Types are those of which a node may have any.
	Types          []*ec2types.InstanceTypeInfo
	OnDemand, Spot bool
	// Reserved means that a node may take capacity which is counted already.
	Reserved bool
	// AtOnce is how many new nodes are needed at the same time, if more than one.
	AtOnce int
}

func (c *check) checkDemands() {
	for _, demand := range c.Demands {
		if demand.Spot {
			c.checkSpotRole(demand)
		}
		if !demand.Reserved {
			c.checkVCPUs(demand)
		}
	}
}

// smallest returns the smallest allowed type of each quota that the nodes may draw on.
func (d Demand) smallest() map[quota]*ec2types.InstanceTypeInfo {
	smallest := map[quota]*ec2types.InstanceTypeInfo{}
	for spot, allowed := range map[bool]bool{false: d.OnDemand, true: d.Spot} {
		if !allowed {
			continue
		}
		for _, info := range d.Types {
			of := quotaOf(info.InstanceType, spot)
			if least := smallest[of]; least == nil || vCPUs(info) < vCPUs(least) {
				smallest[of] = info
			}
		}
	}
	return smallest
}

func (c *check) checkVCPUs(demand Demand) {
	const what = "the vCPU quotas"
	smallest := demand.smallest()
	var uses []string
	var gap report.Unchecked
	fits := 0
	for _, q := range slices.SortedFunc(maps.Keys(smallest), standardFirst) {
		if q.code == "" {
			gap = cmp.Or(gap, report.Unchecked{What: what, Why: fmt.Sprintf("it is not known which one %s draws on", smallest[q].InstanceType)})
			continue
		}
		limit, unknown := Limit(c.Facts, q.code, what)
		if unknown.Why != "" {
			gap = cmp.Or(gap, unknown)
			continue
		}
		used := c.vCPUsInUse()[q]
		fits += max(0, limit-used) / max(1, vCPUs(smallest[q]))
		if fits >= max(1, demand.AtOnce) {
			if !c.Facts.Instances.Complete() {
				c.lack(c.Facts.Instances.Lack("how much of the vCPU quotas is in use"))
			}
			if idle := c.idleVCPUs(q); idle > 0 && limit-used-idle < vCPUs(smallest[q])*max(1, demand.AtOnce) {
				c.doubt("whether the quota "+q.code+" has room for "+demand.Of, fmt.Sprintf(
					"running instances use %d of its %d vCPUs, and unused capacity reservations hold %d more, which only a matching node can take", used, limit, idle))
			}
			return
		}
		uses = append(uses, fmt.Sprintf("running instances use %d of the %d vCPUs for %s types (%s), and %s needs %d",
			used, limit, q.name, q.code, smallest[q].InstanceType, vCPUs(smallest[q])))
	}
	if gap.Why != "" {
		c.lack(gap)
	}
	if len(uses) > 0 {
		c.raise(quotaUsedUp, demand.shortage(fits, strings.Join(uses, "; "), gap.Why != ""))
	}
}

func (d Demand) shortage(fits int, uses string, othersUnknown bool) report.Finding {
	finding := report.Finding{Field: d.Field, Severity: report.Warning}
	switch {
	case fits > 0:
		finding.Message = fmt.Sprintf("%s needs %d new nodes at once, and the quota has room for %d: %s", d.Of, d.AtOnce, fits, uses)
	case othersUnknown:
		finding.Message = fmt.Sprintf("%s can launch nothing, unless a quota that is not known has room: %s", d.Of, uses)
	default:
		finding.Severity = report.Error
		finding.Message = fmt.Sprintf("%s can launch nothing: %s", d.Of, uses)
	}
	return finding
}

func (c *check) checkSpotRole(demand Demand) {
	const name, service = "AWSServiceRoleForEC2Spot", "spot.amazonaws.com"
	const what = "whether the account has the role " + name
	_, listed := c.Facts.Roles.Peek(name)
	_, detailed := c.Facts.RoleDetails.Peek(name)
	isSpot := func(instance ec2types.Instance) bool {
		return instance.InstanceLifecycle == ec2types.InstanceLifecycleTypeSpot
	}
	if listed || detailed || !c.Launcher.Known() || c.Launcher != c.Controller || slices.ContainsFunc(c.Facts.Instances.Items(), isSpot) {
		return
	}
	decision := c.Launcher.Decide(c.Launcher.CreateServiceLinkedRole(service, name)[0])
	if decision.Allowed == iampolicy.Yes || !isAbsent(c, &c.Facts.Roles, what, name) {
		return
	}
	if decision.Allowed == iampolicy.Maybe {
		c.doubt("whether the controller may create the role "+name, decision.Why)
		return
	}
	finding := report.Finding{Field: demand.Field, Message: fmt.Sprintf(
		"%s can launch no spot instance: the account has no service-linked role %s, and the role %s may not create it", demand.Of, name, c.Launcher.Name)}
	if demand.OnDemand || demand.Reserved {
		finding.Severity = report.Warning
	}
	c.raise(spotRoleMissing, finding)
}
