package emulator

import (
	"context"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"
)

// These go by name, which is the same in the emulator, so they need no ids.

// trustsNobody stands in where a file gives no policy. The overlay keeps it out of sight.
const trustsNobody = `{"Version":"2012-10-17","Statement":[{"Effect":"Deny","Principal":{"AWS":"*"},"Action":"sts:AssumeRole"}]}`

func (s *seeder) seedKeyPairs(ctx context.Context) {
	seedEach(s, &s.facts.KeyPairs, func(k ec2types.KeyPairInfo) *string { return k.KeyName }, func(pair ec2types.KeyPairInfo) (err error) {
		if _, found := s.present.KeyPairs.Get(*pair.KeyName); !found {
			_, err = s.ec2.CreateKeyPair(ctx, &ec2.CreateKeyPairInput{KeyName: pair.KeyName, KeyType: ec2types.KeyTypeEd25519})
		}
		return err
	})
}

func (s *seeder) seedRoles(ctx context.Context) {
	seedEach(s, &s.facts.Roles, func(r iamtypes.Role) *string { return r.RoleName }, func(role iamtypes.Role) (err error) {
		policy := aws.ToString(role.AssumeRolePolicyDocument)
		if policy == "" {
			policy = trustsNobody
		} else if decoded, err := url.PathUnescape(policy); err == nil && !strings.HasPrefix(policy, "{") {
			policy = decoded
		}
		if _, found := s.present.Roles.Get(*role.RoleName); found {
			_, err = s.iam.UpdateAssumeRolePolicy(ctx, &iam.UpdateAssumeRolePolicyInput{RoleName: role.RoleName, PolicyDocument: &policy})
			s.part(role.RoleName, "a trust policy", err)
			return nil
		}
		_, err = s.iam.CreateRole(ctx, &iam.CreateRoleInput{RoleName: role.RoleName, Path: role.Path, AssumeRolePolicyDocument: &policy, Tags: role.Tags})
		return err
	})
}

func (s *seeder) seedProfiles(ctx context.Context) {
	seedEach(s, &s.facts.InstanceProfiles, func(p iamtypes.InstanceProfile) *string { return p.InstanceProfileName }, func(profile iamtypes.InstanceProfile) error {
		name := profile.InstanceProfileName
		present, found := s.present.InstanceProfiles.Get(*name)
		if !found {
			if _, err := s.iam.CreateInstanceProfile(ctx, &iam.CreateInstanceProfileInput{InstanceProfileName: name, Path: profile.Path, Tags: profile.Tags}); err != nil {
				return err
			}
		}
		for _, role := range present.Roles {
			_, err := s.iam.RemoveRoleFromInstanceProfile(ctx, &iam.RemoveRoleFromInstanceProfileInput{InstanceProfileName: name, RoleName: role.RoleName})
			s.part(name, "the removal of a role", err)
		}
		for _, role := range profile.Roles {
			_, err := s.iam.AddRoleToInstanceProfile(ctx, &iam.AddRoleToInstanceProfileInput{InstanceProfileName: name, RoleName: role.RoleName})
			s.part(name, "a role", err)
		}
		return nil
	})
}

func (s *seeder) seedParameters(ctx context.Context) {
	seedEach(s, &s.facts.Parameters, func(p ssmtypes.Parameter) *string { return p.Name }, func(parameter ssmtypes.Parameter) error {
		switch {
		case isReserved(*parameter.Name):
			return unfit("only AWS can write under /aws/")
		case strings.Contains(*parameter.Name, ":"):
			return unfit("it is named by an ARN, a version or a label")
		case parameter.Type == ssmtypes.ParameterTypeSecureString:
			return unfit("it is a SecureString")
		default:
			return s.putParameter(ctx, *parameter.Name, aws.ToString(parameter.Value), parameter.Type)
		}
	})
}

func (s *seeder) putParameter(ctx context.Context, name, value string, kind ssmtypes.ParameterType) error {
	if present, found := s.present.Parameters.Get(name); found && aws.ToString(present.Value) == value {
		return nil
	}
	if kind == "" {
		kind = ssmtypes.ParameterTypeString
	}
	_, err := s.ssm.PutParameter(ctx, &ssm.PutParameterInput{Name: &name, Value: &value, Type: kind, Overwrite: aws.Bool(true)})
	return err
}
