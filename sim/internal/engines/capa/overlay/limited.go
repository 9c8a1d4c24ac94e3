package overlay

import (
	"context"
	"fmt"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/awsapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/iampolicy"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/joining"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/rights"
)

// Limited is an EC2 that refuses to build what the controller's role may not, or what the account's quotas have no room for.
type Limited struct {
	*EC2
	Audit *rights.Audit
	// OwnAddressPool means that Elastic IPs come from a range of the account's own, which no quota counts.
	OwnAddressPool bool

	mu sync.Mutex
	// allocated counts the Elastic IPs that were handed out.
	allocated int
	shortage  string
}

// Shortage says which quota was hit, or is "".
func (l *Limited) Shortage() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.shortage
}

func (l *Limited) mayCreate(operation string, kind ec2types.ResourceType, tags []ec2types.TagSpecification) error {
	return l.Audit.Authorize("", func() rights.Call { return l.Audit.Create(operation, kind, tags) })
}

func (l *Limited) mayRead(operation string) error {
	return l.Audit.Authorize("", func() rights.Call { return l.Audit.On("ec2:"+operation, "*") })
}

func (l *Limited) mayChange(operation string, kind ec2types.ResourceType) error {
	return l.Audit.Authorize("", func() rights.Call {
		return l.Audit.On("ec2:"+operation, l.Audit.Regional("ec2", string(kind)+"/"+iampolicy.Open))
	})
}

// isFull reports whether a quota is known to have no room for one more beside those in use.
func isFull[T any](l *Limited, code, what string, list *account.List[T], inUse int) (limit int, full bool) {
	limit, gap := joining.Limit(l.Facts.Account, code, "the quota of "+what)
	switch {
	case gap.Why != "":
		l.Facts.MayLack(gap)
	case inUse >= limit:
		return limit, true
	case !list.Complete():
		l.Facts.MayLack(list.Lack("the quota of " + what))
	}
	return limit, false
}

// CreateVpc is EC2's call of that name.
func (l *Limited) CreateVpc(ctx context.Context, in *ec2.CreateVpcInput, _ ...option) (*ec2.CreateVpcOutput, error) {
	if err := l.mayCreate("CreateVpc", ec2types.ResourceTypeVpc, in.TagSpecifications); err != nil {
		return nil, err
	}
	facts := l.Facts.Account
	own := 0
	for _, vpc := range facts.Vpcs.Items() {
		if !facts.IsShared(vpc.OwnerId) {
			own++
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if limit, full := isFull(l, joining.VPCQuota, "VPCs", &facts.Vpcs, own); full {
		l.shortage = fmt.Sprintf("EC2 refuses a new VPC with VpcLimitExceeded: the region has %d, and its quota (%s) is %d", own, joining.VPCQuota, limit)
		return nil, awsapi.APIError("VpcLimitExceeded", "The maximum number of VPCs has been reached.")
	}
	return l.EC2.CreateVpc(ctx, in)
}

var addresses = &awsapi.Resource[ec2types.Address]{
	Noun: "Elastic IP", IDFilter: "allocation-id",
	ID:   func(a *ec2types.Address) *string { return a.AllocationId },
	Tags: func(a *ec2types.Address) []ec2types.Tag { return a.Tags },
}

// DescribeAddresses finds those at hand, which CAPA uses again if they are its own and free.
func (l *Limited) DescribeAddresses(_ context.Context, in *ec2.DescribeAddressesInput, _ ...option) (*ec2.DescribeAddressesOutput, error) {
	found, _, err := addresses.Select(l.Facts.Account.Addresses.Items(), in.Filters)
	return &ec2.DescribeAddressesOutput{Addresses: found}, err
}

// AllocateAddress is EC2's call of that name.
func (l *Limited) AllocateAddress(ctx context.Context, in *ec2.AllocateAddressInput, _ ...option) (*ec2.AllocateAddressOutput, error) {
	if err := l.mayCreate("AllocateAddress", ec2types.ResourceTypeElasticIp, in.TagSpecifications); err != nil {
		return nil, err
	}
	if l.OwnAddressPool {
		return l.EC2.AllocateAddress(ctx, in)
	}
	list := &l.Facts.Account.Addresses
	taken := 0
	for _, address := range list.Items() {
		// The quota leaves out the account's own ranges, and what a service of AWS's holds.
		pool := aws.ToString(address.PublicIpv4Pool)
		if (pool == "" || pool == "amazon") && address.ServiceManaged == "" && address.CarrierIp == nil {
			taken++
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if limit, full := isFull(l, joining.ElasticIPQuota, "Elastic IPs", list, taken+l.allocated); full {
		l.shortage = fmt.Sprintf("each NAT gateway needs an Elastic IP, and EC2 refuses number %d with AddressLimitExceeded: the region has %d already, and its quota (%s) is %d",
			l.allocated+1, taken, joining.ElasticIPQuota, limit)
		return nil, awsapi.APIError("AddressLimitExceeded", "The maximum number of addresses has been reached.")
	}
	l.allocated++
	return l.EC2.AllocateAddress(ctx, in)
}
