package emulator

import (
	"context"
	"maps"
	"net/netip"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// standInBlock is that of a VPC of which nothing gives one.
const standInBlock = "10.255.0.0/16"

// seedVPCs also makes a stand-in for each VPC that the account only names.
func (s *seeder) seedVPCs(ctx context.Context) {
	subnets := map[string][]netip.Prefix{}
	for _, group := range s.facts.SecurityGroups.Items() {
		subnets[aws.ToString(group.VpcId)] = nil
	}
	for _, table := range s.facts.RouteTables.Items() {
		subnets[aws.ToString(table.VpcId)] = nil
	}
	for _, subnet := range s.facts.Subnets.Items() {
		if block, err := netip.ParsePrefix(aws.ToString(subnet.CidrBlock)); err == nil {
			subnets[aws.ToString(subnet.VpcId)] = append(subnets[aws.ToString(subnet.VpcId)], block)
		}
	}
	seedEach(s, &s.facts.Vpcs, func(vpc ec2types.Vpc) *string { return vpc.VpcId }, func(vpc ec2types.Vpc) error {
		return s.seedVPC(ctx, vpc, subnets[*vpc.VpcId])
	})
	for _, id := range slices.Sorted(maps.Keys(subnets)) {
		if _, described := s.facts.Vpcs.Get(id); described || id == "" || s.failure != nil {
			continue
		}
		present, found := s.present.Vpcs.Get(*s.emulated(&id))
		if found {
			s.addBlocks(ctx, &id, present, covering(blocksOf(present), subnets[id]))
		} else {
			s.part(&id, "a stand-in VPC", s.seedVPC(ctx, ec2types.Vpc{VpcId: &id}, subnets[id]))
		}
		// A VPC of an earlier load keeps its baseline, and so the changes made to it.
		_, loadedBefore := s.all.Vpcs.Get(id)
		s.seeded[itemRef{s.facts.Vpcs.Key(), id}] = !found || !loadedBefore && s.ids[id] != ""
	}
}

func (s *seeder) seedVPC(ctx context.Context, vpc ec2types.Vpc, subnets []netip.Prefix) error {
	blocks := covering(blocksOf(vpc), subnets)
	made, err := ensure(ctx, s, &s.present.Vpcs, vpc.VpcId, vpc.Tags, func(v ec2types.Vpc) (*string, []ec2types.Tag) { return v.VpcId, v.Tags },
		func() (*ec2types.Vpc, error) {
			first := standInBlock
			if len(blocks) > 0 {
				first = blocks[0].String()
			}
			out, err := s.ec2.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: &first})
			return orZero(out).Vpc, err
		})
	if err == nil {
		s.addBlocks(ctx, vpc.VpcId, made, blocks)
	}
	return err
}

func (s *seeder) addBlocks(ctx context.Context, id *string, present ec2types.Vpc, blocks []netip.Prefix) {
	for _, block := range blocks {
		if !slices.ContainsFunc(blocksOf(present), block.Overlaps) {
			_, err := s.ec2.AssociateVpcCidrBlock(ctx, &ec2.AssociateVpcCidrBlockInput{VpcId: present.VpcId, CidrBlock: aws.String(block.String())})
			s.part(id, "a CIDR block", err)
		}
	}
}

func blocksOf(vpc ec2types.Vpc) []netip.Prefix {
	var blocks []netip.Prefix
	for _, association := range append([]ec2types.VpcCidrBlockAssociation{{CidrBlock: vpc.CidrBlock}}, vpc.CidrBlockAssociationSet...) {
		if block, err := netip.ParsePrefix(aws.ToString(association.CidrBlock)); err == nil && !slices.Contains(blocks, block) {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// covering adds the largest block that a VPC can have around each subnet that lies outside its blocks.
func covering(blocks, subnets []netip.Prefix) []netip.Prefix {
	for _, subnet := range subnets {
		if !slices.ContainsFunc(blocks, subnet.Overlaps) {
			blocks = append(blocks, netip.PrefixFrom(subnet.Addr(), 16).Masked())
		}
	}
	return blocks
}

func (s *seeder) seedSubnets(ctx context.Context) {
	seedEach(s, &s.facts.Subnets, func(subnet ec2types.Subnet) *string { return subnet.SubnetId }, func(subnet ec2types.Subnet) error {
		if subnet.CidrBlock == nil || subnet.VpcId == nil {
			return unfit("it has no CidrBlock or no VpcId")
		}
		made, err := ensure(ctx, s, &s.present.Subnets, subnet.SubnetId, subnet.Tags, func(n ec2types.Subnet) (*string, []ec2types.Tag) { return n.SubnetId, n.Tags },
			func() (*ec2types.Subnet, error) {
				out, err := s.ec2.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: s.emulated(subnet.VpcId), CidrBlock: subnet.CidrBlock, AvailabilityZone: subnet.AvailabilityZone})
				return orZero(out).Subnet, err
			})
		if public := aws.ToBool(subnet.MapPublicIpOnLaunch); err == nil && public != aws.ToBool(made.MapPublicIpOnLaunch) {
			_, err := s.ec2.ModifySubnetAttribute(ctx, &ec2.ModifySubnetAttributeInput{SubnetId: made.SubnetId, MapPublicIpOnLaunch: &ec2types.AttributeBooleanValue{Value: &public}})
			s.part(subnet.SubnetId, "MapPublicIpOnLaunch", err)
		}
		return err
	})
}
