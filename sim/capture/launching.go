package capture

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
	quotatypes "github.com/aws/aws-sdk-go-v2/service/servicequotas/types"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/joining"
)

// The keys of the facts that decide whether a node launches.
const (
	defaultDiskKeyKey = "KmsKeyId"
	quotasKey         = "Quotas"
)

// grantsPerPage is the most that KMS gives.
const grantsPerPage = 100

var launchListings = []call{
	listing("ec2:DescribeNetworkAcls", func(a *account.Account) *account.List[ec2types.NetworkAcl] { return &a.NetworkAcls },
		func(ctx context.Context, r *Reader) ([]ec2types.NetworkAcl, error) {
			return collect(ctx, ec2.NewDescribeNetworkAclsPaginator(r.ec2, &ec2.DescribeNetworkAclsInput{MaxResults: page}),
				func(out *ec2.DescribeNetworkAclsOutput) []ec2types.NetworkAcl { return out.NetworkAcls })
		}),
	listing("ec2:DescribeAddresses", func(a *account.Account) *account.List[ec2types.Address] { return &a.Addresses },
		func(ctx context.Context, r *Reader) ([]ec2types.Address, error) {
			out, err := r.ec2.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{})
			return orZero(out).Addresses, err
		}),
	listing("ec2:GetEbsDefaultKmsKeyId", func(a *account.Account) *account.List[string] { return &a.DefaultDiskKey },
		func(ctx context.Context, r *Reader) ([]string, error) {
			out, err := r.ec2.GetEbsDefaultKmsKeyId(ctx, &ec2.GetEbsDefaultKmsKeyIdInput{})
			return atMostOne(orZero(out).KmsKeyId, err)
		}),
	listing("ec2:GetEbsEncryptionByDefault", func(a *account.Account) *account.List[bool] { return &a.EncryptsDisks },
		func(ctx context.Context, r *Reader) ([]bool, error) {
			out, err := r.ec2.GetEbsEncryptionByDefault(ctx, &ec2.GetEbsEncryptionByDefaultInput{})
			return atMostOne(orZero(out).EbsEncryptionByDefault, err)
		}),
}

var launchLookups = []call{
	newCall("kms:DescribeKey", func(a *account.Account, _ account.Query) *account.List[kmstypes.KeyMetadata] { return &a.Keys }, describeKey, nil),
	newCall("kms:DescribeKey", func(a *account.Account, _ account.Query) *account.List[kmstypes.AliasListEntry] { return &a.KeyAliases }, resolveAlias, nil),
	newCall("kms:GetKeyPolicy", func(a *account.Account, _ account.Query) *account.List[account.KeyPolicy] { return &a.KeyPolicies }, getKeyPolicy, nil),
	newCall("kms:ListGrants", func(a *account.Account, _ account.Query) *account.List[account.KeyGrants] { return &a.KeyGrants }, listGrants, nil),
	newCall("servicequotas:GetServiceQuota", func(a *account.Account, _ account.Query) *account.List[quotatypes.ServiceQuota] { return &a.Quotas }, getQuota, nil),
}

func describeKey(ctx context.Context, r *Reader, q []account.Query) ([]kmstypes.KeyMetadata, error) {
	out, err := r.kms.DescribeKey(ctx, &kms.DescribeKeyInput{KeyId: &q[0].ID})
	return atMostOne(orZero(out).KeyMetadata, err, "NotFoundException")
}

// resolveAlias gives the key's ARN as the target, since the alias may be another account's.
func resolveAlias(ctx context.Context, r *Reader, q []account.Query) ([]kmstypes.AliasListEntry, error) {
	keys, err := describeKey(ctx, r, q)
	if len(keys) == 0 {
		return nil, err
	}
	return []kmstypes.AliasListEntry{{AliasName: &q[0].ID, TargetKeyId: keys[0].Arn}}, nil
}

func getKeyPolicy(ctx context.Context, r *Reader, q []account.Query) ([]account.KeyPolicy, error) {
	out, err := r.kms.GetKeyPolicy(ctx, &kms.GetKeyPolicyInput{KeyId: &q[0].ID, PolicyName: aws.String("default")})
	return atMostOne(&account.KeyPolicy{KeyID: q[0].ID, Policy: aws.ToString(orZero(out).Policy)}, err, "NotFoundException")
}

// listGrants leaves out those that EC2 makes for each attached volume, whose grantee is no ARN.
func listGrants(ctx context.Context, r *Reader, q []account.Query) ([]account.KeyGrants, error) {
	pages := kms.NewListGrantsPaginator(r.kms, &kms.ListGrantsInput{KeyId: &q[0].ID, Limit: aws.Int32(grantsPerPage)})
	grants, err := collect(ctx, pages, func(out *kms.ListGrantsOutput) []kmstypes.GrantListEntry {
		return slices.DeleteFunc(out.Grants, func(grant kmstypes.GrantListEntry) bool { return !arn.IsARN(aws.ToString(grant.GranteePrincipal)) })
	})
	return atMostOne(&account.KeyGrants{KeyID: q[0].ID, Grants: grants}, err, "NotFoundException")
}

func getQuota(ctx context.Context, r *Reader, q []account.Query) ([]quotatypes.ServiceQuota, error) {
	service := "ec2"
	if q[0].ID == joining.VPCQuota {
		service = "vpc"
	}
	out, err := r.quotas.GetServiceQuota(ctx, &servicequotas.GetServiceQuotaInput{ServiceCode: &service, QuotaCode: &q[0].ID})
	return atMostOne(orZero(out).Quota, err, "NoSuchResourceException")
}

func usualQuotas() []account.Query {
	var queries []account.Query
	for _, code := range joining.UsualQuotas {
		queries = append(queries, account.Query{Key: quotasKey, ID: code})
	}
	return queries
}

// isDispensable reports whether a call goes to a service that only some findings need. A closed network may have no way to it.
func isDispensable(action string) bool {
	return strings.HasPrefix(action, "kms:") || strings.HasPrefix(action, "servicequotas:")
}
