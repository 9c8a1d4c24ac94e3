package joining

import (
	"cmp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// quota is the vCPUs that some families of instance types share.
type quota struct {
	code, name string
}

// families have the codes of their on-demand and spot quotas, by the letters with which their types start.
var families = []struct {
	name, onDemand, spot string
	letters              []string
}{
	{"standard", "L-1216C47A", "L-34B43A08", []string{"a", "c", "d", "h", "i", "im", "is", "m", "r", "t", "z"}},
	{"G and VT", "L-DB2E81BA", "L-3819A6DF", []string{"g", "gr", "vt"}},
	{"P", "L-417A185B", "L-7212CCBC", []string{"p"}},
	{"Inf", "L-1945791B", "L-B5D1601B", []string{"inf"}},
	{"Trn", "L-2C3B7624", "L-6B0D517C", []string{"trn"}},
	{"X", "L-7295265B", "L-E3A00192", []string{"x"}},
	{"F", "L-74FC7D96", "L-88CF9481", []string{"f"}},
	{"DL", "L-6E869C2A", "L-85EED4F7", []string{"dl"}},
	{"HPC", "L-F7808C92", "", []string{"hpc"}},
	{"high memory", "L-43DA4232", "", []string{"u"}},
}

// The quotas that a new network draws on.
const (
	ElasticIPQuota = "L-0263D0A3"
	VPCQuota       = "L-F678F1CE"
)

// UsualQuotas are those that the next edit is likely to need.
var UsualQuotas = []string{families[0].onDemand, families[0].spot, families[1].onDemand, families[1].spot, ElasticIPQuota, VPCQuota}

// quotas has the on-demand and the spot quota of the types that start with some letters.
var quotas = func() map[string]struct{ onDemand, spot quota } {
	byLetters := map[string]struct{ onDemand, spot quota }{}
	for _, family := range families {
		for _, letters := range family.letters {
			both := byLetters[letters]
			both.onDemand = quota{family.onDemand, "on-demand " + family.name}
			both.spot = quota{family.spot, "spot " + family.name}
			byLetters[letters] = both
		}
	}
	return byLetters
}()

// quotaOf has no code for a type whose quota is not known here.
func quotaOf(instanceType ec2types.InstanceType, spot bool) quota {
	letters := string(instanceType)
	if end := strings.IndexFunc(letters, func(r rune) bool { return r < 'a' || r > 'z' }); end >= 0 {
		letters = letters[:end]
	}
	if spot {
		return quotas[letters].spot
	}
	return quotas[letters].onDemand
}

// Limit returns the value of a quota, or else says why it is not known.
func Limit(facts *account.Account, code, what string) (limit int, gap report.Unchecked) {
	found, listed := facts.Quotas.Get(code)
	of, _ := arn.Parse(aws.ToString(found.QuotaArn))
	switch {
	case !listed && code == VPCQuota && !facts.Quotas.Asked(account.Query{ID: code}):
		return 0, account.NotCaptured(what, "that quota", "aws service-quotas list-service-quotas --service-code vpc")
	case !listed:
		return 0, facts.Quotas.LackOf(what, account.Query{ID: code})
	case found.Value == nil:
		return 0, report.Unchecked{What: what, Why: "the quota " + code + " was captured without a Value"}
	case of.Region != "" && facts.Region() != "" && of.Region != facts.Region():
		return 0, report.Unchecked{What: what, Why: "the quota " + code + " is that of " + of.Region}
	default:
		return int(*found.Value), report.Unchecked{}
	}
}

func (s *Site) countVCPUs() map[quota]int {
	inUse := map[quota]int{}
	instances := s.Facts.Instances.Items()
	for i := range instances {
		instance := &instances[i]
		spot := instance.InstanceLifecycle == ec2types.InstanceLifecycleTypeSpot
		counts := (spot || instance.InstanceLifecycle == "") && instance.Placement.Tenancy != ec2types.TenancyHost
		if counts && instance.State.Name == ec2types.InstanceStateNameRunning {
			inUse[quotaOf(instance.InstanceType, spot)] += s.vCPUsOf(instance)
		}
	}
	return inUse
}

// idleVCPUs are those of the account's own capacity reservations that no instance uses. AWS counts them against the quota too.
func (s *Site) idleVCPUs(q quota) int {
	idle := 0
	for _, reservation := range s.Facts.CapacityReservations.Items() {
		info, found := s.Facts.InstanceTypes.Peek(*reservation.InstanceType)
		isBlock := reservation.ReservationType == ec2types.CapacityReservationTypeCapacityBlock
		counts := reservation.State == ec2types.CapacityReservationStateActive && !isBlock && !s.Facts.IsShared(reservation.OwnerId)
		if found && counts && quotaOf(info.InstanceType, false) == q {
			idle += int(*reservation.AvailableInstanceCount) * vCPUs(&info)
		}
	}
	return idle
}

// vCPUsOf goes by the type, since a quota counts the cores that CpuOptions turns off too.
func (s *Site) vCPUsOf(instance *ec2types.Instance) int {
	if info, found := s.Facts.InstanceTypes.Peek(string(instance.InstanceType)); found {
		return vCPUs(&info)
	}
	if options := instance.CpuOptions; options != nil {
		return int(aws.ToInt32(options.CoreCount) * aws.ToInt32(options.ThreadsPerCore))
	}
	return 0
}

func vCPUs(info *ec2types.InstanceTypeInfo) int {
	return int(*info.VCpuInfo.DefaultVCpus)
}

func standardFirst(a, b quota) int {
	rank := func(q quota) int {
		for i, family := range families {
			if q.code != "" && (q.code == family.onDemand || q.code == family.spot) {
				return i
			}
		}
		return len(families)
	}
	return cmp.Or(rank(a)-rank(b), strings.Compare(a.name, b.name))
}
