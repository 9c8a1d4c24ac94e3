package awsapi

import (
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// The resources that controllers select, with the filters that the simulator implements.
var (
	Subnets = &Resource[ec2types.Subnet]{
		Noun: "subnet", NotFoundCode: "InvalidSubnetID.NotFound", IDFilter: "subnet-id",
		ID:   func(s *ec2types.Subnet) *string { return s.SubnetId },
		Tags: func(s *ec2types.Subnet) []ec2types.Tag { return s.Tags },
		Filters: map[string]func(*ec2types.Subnet) []string{
			"availability-zone":       func(s *ec2types.Subnet) []string { return Text(s.AvailabilityZone) },
			"availabilityZone":        func(s *ec2types.Subnet) []string { return Text(s.AvailabilityZone) },
			"availability-zone-id":    func(s *ec2types.Subnet) []string { return Text(s.AvailabilityZoneId) },
			"cidr":                    func(s *ec2types.Subnet) []string { return Text(s.CidrBlock) },
			"cidr-block":              func(s *ec2types.Subnet) []string { return Text(s.CidrBlock) },
			"default-for-az":          func(s *ec2types.Subnet) []string { return Flag(s.DefaultForAz) },
			"map-public-ip-on-launch": func(s *ec2types.Subnet) []string { return Flag(s.MapPublicIpOnLaunch) },
			"owner-id":                func(s *ec2types.Subnet) []string { return Text(s.OwnerId) },
			"state":                   func(s *ec2types.Subnet) []string { return State(s.State) },
			"subnet-arn":              func(s *ec2types.Subnet) []string { return Text(s.SubnetArn) },
			"vpc-id":                  func(s *ec2types.Subnet) []string { return Text(s.VpcId) },
		},
	}
	SecurityGroups = &Resource[ec2types.SecurityGroup]{
		Noun: "security group", NotFoundCode: "InvalidGroup.NotFound", IDFilter: "group-id",
		ID:   func(g *ec2types.SecurityGroup) *string { return g.GroupId },
		Tags: func(g *ec2types.SecurityGroup) []ec2types.Tag { return g.Tags },
		Filters: map[string]func(*ec2types.SecurityGroup) []string{
			"description": func(g *ec2types.SecurityGroup) []string { return Text(g.Description) },
			"group-name":  func(g *ec2types.SecurityGroup) []string { return Text(g.GroupName) },
			"owner-id":    func(g *ec2types.SecurityGroup) []string { return Text(g.OwnerId) },
			"vpc-id":      func(g *ec2types.SecurityGroup) []string { return Text(g.VpcId) },
		},
	}
	Images = &Resource[ec2types.Image]{
		Noun: "image", NotFoundCode: "InvalidAMIID.NotFound", IDFilter: "image-id",
		ID:   func(i *ec2types.Image) *string { return i.ImageId },
		Tags: func(i *ec2types.Image) []ec2types.Tag { return i.Tags },
		Filters: map[string]func(*ec2types.Image) []string{
			"architecture":        func(i *ec2types.Image) []string { return []string{string(i.Architecture)} },
			"description":         func(i *ec2types.Image) []string { return Text(i.Description) },
			"name":                func(i *ec2types.Image) []string { return Text(i.Name) },
			"owner-alias":         func(i *ec2types.Image) []string { return Text(i.ImageOwnerAlias) },
			"owner-id":            func(i *ec2types.Image) []string { return Text(i.OwnerId) },
			"root-device-type":    func(i *ec2types.Image) []string { return OrDefault(i.RootDeviceType, "ebs") },
			"state":               func(i *ec2types.Image) []string { return State(i.State) },
			"virtualization-type": func(i *ec2types.Image) []string { return OrDefault(i.VirtualizationType, "hvm") },
		},
	}
	CapacityReservations = &Resource[ec2types.CapacityReservation]{
		Noun: "capacity reservation", NotFoundCode: "InvalidCapacityReservationId.NotFound", IDFilter: "capacity-reservation-id",
		ID:   func(r *ec2types.CapacityReservation) *string { return r.CapacityReservationId },
		Tags: func(r *ec2types.CapacityReservation) []ec2types.Tag { return r.Tags },
		Filters: map[string]func(*ec2types.CapacityReservation) []string{
			"instance-match-criteria": func(r *ec2types.CapacityReservation) []string { return []string{string(r.InstanceMatchCriteria)} },
			"owner-id":                func(r *ec2types.CapacityReservation) []string { return Text(r.OwnerId) },
			"state":                   func(r *ec2types.CapacityReservation) []string { return State(r.State) },
		},
	}
	PlacementGroups = &Resource[ec2types.PlacementGroup]{
		Noun: "placement group", NotFoundCode: "InvalidPlacementGroup.Unknown", IDFilter: "group-id",
		ID:   func(g *ec2types.PlacementGroup) *string { return g.GroupId },
		Tags: func(g *ec2types.PlacementGroup) []ec2types.Tag { return g.Tags },
		Filters: map[string]func(*ec2types.PlacementGroup) []string{
			"state": func(g *ec2types.PlacementGroup) []string { return State(g.State) },
		},
	}
)

// Text is the filter value of a field that may be absent.
func Text(value *string) []string {
	if value == nil {
		return nil
	}
	return []string{*value}
}

// Flag is the filter value of a boolean field.
func Flag(value *bool) []string {
	return []string{strconv.FormatBool(aws.ToBool(value))}
}

// OrDefault is the filter value of a field that hand-written files leave out when it has its usual value.
func OrDefault[S ~string](value, usual S) []string {
	if value == "" {
		value = usual
	}
	return []string{string(value)}
}

// State is the filter value of a resource's state.
func State[S ~string](state S) []string {
	return OrDefault(state, "available")
}

// Tag returns the value of a tag, and whether there is one.
func Tag(tags []ec2types.Tag, key string) (string, bool) {
	for _, tag := range tags {
		if aws.ToString(tag.Key) == key {
			return aws.ToString(tag.Value), true
		}
	}
	return "", false
}

// NameTag returns the Name tag, or "".
func NameTag(tags []ec2types.Tag) string {
	name, _ := Tag(tags, "Name")
	return name
}
