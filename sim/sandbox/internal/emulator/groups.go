package emulator

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// seedGroups makes all groups before any rule, since rules name other groups.
func (s *seeder) seedGroups(ctx context.Context) {
	defaults := map[string]*ec2types.SecurityGroup{}
	for _, group := range s.present.SecurityGroups.Items() {
		if *group.GroupName == "default" {
			defaults[aws.ToString(group.VpcId)] = &group
		}
	}
	made := map[string]ec2types.SecurityGroup{}
	seedEach(s, &s.facts.SecurityGroups, func(g ec2types.SecurityGroup) *string { return g.GroupId }, func(group ec2types.SecurityGroup) (err error) {
		if group.VpcId == nil {
			return unfit("it has no VpcId")
		}
		vpc := s.emulated(group.VpcId)
		made[*group.GroupId], err = ensure(ctx, s, &s.present.SecurityGroups, group.GroupId, group.Tags,
			func(g ec2types.SecurityGroup) (*string, []ec2types.Tag) { return g.GroupId, g.Tags },
			func() (*ec2types.SecurityGroup, error) {
				if present := defaults[*vpc]; present != nil && *group.GroupName == "default" {
					return present, nil
				}
				out, err := s.ec2.CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{VpcId: vpc, GroupName: group.GroupName, Description: cmp.Or(group.Description, group.GroupName)})
				everywhere := ec2types.IpPermission{IpProtocol: aws.String("-1"), IpRanges: []ec2types.IpRange{{CidrIp: aws.String("0.0.0.0/0")}}}
				return &ec2types.SecurityGroup{GroupId: orZero(out).GroupId, IpPermissionsEgress: []ec2types.IpPermission{everywhere}}, err
			})
		return err
	})
	for _, group := range s.facts.SecurityGroups.Items() {
		if present := made[*group.GroupId]; present.GroupId != nil && s.failure == nil {
			s.setIngress(ctx, group, present)
			s.setEgress(ctx, group, present)
		}
	}
}

func (s *seeder) setIngress(ctx context.Context, group, present ec2types.SecurityGroup) {
	if len(present.IpPermissions) > 0 {
		_, err := s.ec2.RevokeSecurityGroupIngress(ctx, &ec2.RevokeSecurityGroupIngressInput{GroupId: present.GroupId, IpPermissions: present.IpPermissions})
		s.part(group.GroupId, "the removal of a rule", err)
	}
	for _, rule := range group.IpPermissions {
		_, err := s.ec2.AuthorizeSecurityGroupIngress(ctx, &ec2.AuthorizeSecurityGroupIngressInput{GroupId: present.GroupId, IpPermissions: s.emulatedRule(rule)})
		s.part(group.GroupId, "a rule", err)
	}
}

func (s *seeder) setEgress(ctx context.Context, group, present ec2types.SecurityGroup) {
	if group.IpPermissionsEgress == nil { // the file does not say, so EC2's default stays
		return
	}
	if len(present.IpPermissionsEgress) > 0 {
		_, err := s.ec2.RevokeSecurityGroupEgress(ctx, &ec2.RevokeSecurityGroupEgressInput{GroupId: present.GroupId, IpPermissions: present.IpPermissionsEgress})
		s.part(group.GroupId, "the removal of a rule", err)
	}
	for _, rule := range group.IpPermissionsEgress {
		_, err := s.ec2.AuthorizeSecurityGroupEgress(ctx, &ec2.AuthorizeSecurityGroupEgressInput{GroupId: present.GroupId, IpPermissions: s.emulatedRule(rule)})
		s.part(group.GroupId, "a rule", err)
	}
}

func (s *seeder) emulatedRule(rule ec2types.IpPermission) []ec2types.IpPermission {
	var pairs []ec2types.UserIdGroupPair
	for _, pair := range rule.UserIdGroupPairs {
		pairs = append(pairs, ec2types.UserIdGroupPair{GroupId: s.emulated(pair.GroupId), Description: pair.Description})
	}
	rule.UserIdGroupPairs = pairs
	return []ec2types.IpPermission{rule}
}
