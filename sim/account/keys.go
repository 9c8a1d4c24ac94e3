package account

import (
	"regexp"

	"slices"

	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"
)

var (
	regionOfZone = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+`)
	minorVersion = regexp.MustCompile(`^\d+\.\d+$`)
)

// New returns an account of which nothing is captured.
func New() *Account {
	a := &Account{
		AvailabilityZones: newList("AvailabilityZones", "aws ec2 describe-availability-zones", "ZoneName",
			func(z ec2types.AvailabilityZone) *string { return z.ZoneName }, nil),
		Vpcs: newList("Vpcs", "aws ec2 describe-vpcs", "VpcId",
			func(v ec2types.Vpc) *string { return v.VpcId }, nil),
		Subnets: newList("Subnets", "aws ec2 describe-subnets", "SubnetId",
			func(s ec2types.Subnet) *string { return s.SubnetId }, checkSubnet),
		RouteTables: newList("RouteTables", "aws ec2 describe-route-tables", "RouteTableId",
			func(t ec2types.RouteTable) *string { return t.RouteTableId }, nil),
		InternetGateways: newList("InternetGateways", "aws ec2 describe-internet-gateways", "InternetGatewayId",
			func(g ec2types.InternetGateway) *string { return g.InternetGatewayId }, nil),
		NatGateways: newList("NatGateways", "aws ec2 describe-nat-gateways", "NatGatewayId",
			func(g ec2types.NatGateway) *string { return g.NatGatewayId }, nil),
		VpcEndpoints: newList("VpcEndpoints", "aws ec2 describe-vpc-endpoints", "VpcEndpointId",
			func(e ec2types.VpcEndpoint) *string { return e.VpcEndpointId }, nil),
		SecurityGroups: newList("SecurityGroups", "aws ec2 describe-security-groups", "GroupId",
			func(g ec2types.SecurityGroup) *string { return g.GroupId }, checkSecurityGroup),
		SecurityGroupVpcAssociations: newList("SecurityGroupVpcAssociations", "aws ec2 describe-security-group-vpc-associations", "GroupId",
			func(a ec2types.SecurityGroupVpcAssociation) *string { return a.GroupId }, checkGroupAssociation),
		Images: newList("Images", "aws ec2 describe-images --include-deprecated --image-ids …", "ImageId",
			func(i ec2types.Image) *string { return i.ImageId }, checkImage),
		Snapshots: newList("Snapshots", "aws ec2 describe-snapshots --snapshot-ids …", "SnapshotId",
			func(s ec2types.Snapshot) *string { return s.SnapshotId }, nil),
		CapacityReservations: newList("CapacityReservations", "aws ec2 describe-capacity-reservations", "CapacityReservationId",
			func(r ec2types.CapacityReservation) *string { return r.CapacityReservationId }, checkCapacityReservation),
		PlacementGroups: newList("PlacementGroups", "aws ec2 describe-placement-groups", "GroupId",
			func(g ec2types.PlacementGroup) *string { return g.GroupId }, checkPlacementGroup),
		KeyPairs: newList("KeyPairs", "aws ec2 describe-key-pairs", "KeyName",
			func(k ec2types.KeyPairInfo) *string { return k.KeyName }, nil),
		InstanceTypes: newList("InstanceTypes", "aws ec2 describe-instance-types", "InstanceType",
			func(t ec2types.InstanceTypeInfo) *string { return (*string)(&t.InstanceType) }, checkInstanceType),
		InstanceTypeOfferings: newList("InstanceTypeOfferings", "aws ec2 describe-instance-type-offerings --location-type availability-zone", "InstanceType",
			func(o ec2types.InstanceTypeOffering) *string { return (*string)(&o.InstanceType) }, checkOffering),
		Instances: newList("Reservations", "aws ec2 describe-instances", "InstanceId",
			func(i ec2types.Instance) *string { return i.InstanceId }, checkInstance),
		Roles: newList("Roles", "aws iam list-roles", "RoleName",
			func(r iamtypes.Role) *string { return r.RoleName }, nil),
		InstanceProfiles: newList("InstanceProfiles", "aws iam list-instance-profiles", "InstanceProfileName",
			func(p iamtypes.InstanceProfile) *string { return p.InstanceProfileName }, nil),
		Parameters: newList("Parameters", "aws ssm get-parameters --names …", "Name",
			func(p ssmtypes.Parameter) *string { return p.Name }, checkParameter),
		Clusters: newList("cluster", "aws eks describe-cluster --name …", "name",
			func(c ekstypes.Cluster) *string { return c.Name }, checkCluster),
		Nodegroups: newList("nodegroup", "aws eks describe-nodegroup --cluster-name … --nodegroup-name …", "nodegroupName",
			func(g ekstypes.Nodegroup) *string { return g.NodegroupName }, checkNodegroup),
		ClusterNames: newList("clusters", "aws eks list-clusters", "name", aws.String, nil),
		LaunchFacts:  newLaunchFacts(),
		extras:       map[string]*ClusterExtras{},
	}
	a.Roles.fold, a.InstanceProfiles.fold = iamName, iamName
	a.Images.reach, a.Snapshots.reach, a.Parameters.reach = endless, endless, endless
	a.Roles.reach, a.InstanceProfiles.reach, a.Clusters.reach = abridged, named, described
	a.Nodegroups.id = func(group ekstypes.Nodegroup) string {
		return aws.ToString(group.ClusterName) + "/" + aws.ToString(group.NodegroupName)
	}
	a.InstanceTypeOfferings.id = func(o ec2types.InstanceTypeOffering) string {
		return string(o.InstanceType) + "/" + aws.ToString(o.Location)
	}
	a.SecurityGroupVpcAssociations.id = func(association ec2types.SecurityGroupVpcAssociation) string {
		return aws.ToString(association.GroupId) + "/" + aws.ToString(association.VpcId)
	}
	return a
}

func newExtras() *ClusterExtras {
	return &ClusterExtras{
		AccessEntries: newList("accessEntries", "aws eks list-access-entries --cluster-name …", "ARN", aws.String, nil),
		Addons: newList("addon", "aws eks describe-addon --cluster-name … --addon-name …", "addonName",
			func(a ekstypes.Addon) *string { return a.AddonName }, nil),
		AddonNames: newList("addons", "aws eks list-addons --cluster-name …", "name", aws.String, nil),

		ClusterIdentities: newClusterIdentities(),
	}
}

func newList[T any](key, command, idField string, id func(T) *string, check func(*T) error) List[T] {
	return List[T]{
		key:     key,
		command: command,
		id:      func(item T) string { return aws.ToString(id(item)) },
		check: func(item *T) error {
			if err := need(present{idField, aws.ToString(id(*item)) != ""}); err != nil || check == nil {
				return err
			}
			return check(item)
		},
	}
}

// shape is how a reply holds its items.
type shape int

const (
	wholeList shape = iota
	singleItem
	reservations
	// someItems is a list that may have been narrowed, and so never says that there are no more.
	someItems
	// ofKey is one item, which the KeyMetadata beside it names.
	ofKey
)

// lists reports whether a reply of this shape can hold all that AWS has.
func (s shape) lists() bool { return s == wholeList || s == reservations }

// slot is a key of a reply, and the list that it fills.
type slot struct {
	key   string
	shape shape
	list  anyList
}

// anyList is a List of whichever type.
type anyList interface {
	Key() string
	decode(ctx context.Context, items []rawItem) error
	seenIn(file string, whole bool)
	seenInRecord(whole bool)
	markPartial()
	disprove(why string)
	markRecorded()
	sort()
	Captured() bool
	Complete() bool
	remember(Answer)
	sortedAnswers() []Answer
	watch(*watcher)
	size() int
	untyped() any
}

func (a *Account) slots(extras *ClusterExtras) []slot {
	slots := []slot{
		{"Reservations", reservations, &a.Instances},
		{"Role", singleItem, &a.Roles},
		{"InstanceProfile", singleItem, &a.InstanceProfiles},
		{"Parameter", singleItem, &a.Parameters},
		{"cluster", singleItem, &a.Clusters},
		{"nodegroup", singleItem, &a.Nodegroups},
	}
	for _, list := range []anyList{
		&a.AvailabilityZones, &a.Vpcs, &a.Subnets, &a.RouteTables, &a.InternetGateways, &a.NatGateways, &a.VpcEndpoints,
		&a.SecurityGroups, &a.SecurityGroupVpcAssociations, &a.Images, &a.Snapshots, &a.CapacityReservations, &a.PlacementGroups, &a.KeyPairs,
		&a.InstanceTypes, &a.InstanceTypeOfferings, &a.Roles, &a.InstanceProfiles, &a.Parameters, &a.ClusterNames,
	} {
		slots = append(slots, slot{list.Key(), wholeList, list})
	}
	return slices.Concat(slots, a.LaunchFacts.slots(), extras.slots())
}

func (e *ClusterExtras) slots() []slot {
	slots := []slot{{"addon", singleItem, &e.Addons}, {"accessEntries", wholeList, &e.AccessEntries}, {"addons", wholeList, &e.AddonNames}}
	return append(slots, e.ClusterIdentities.slots()...)
}
