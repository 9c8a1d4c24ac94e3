package account

import (
	"cmp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"
	quotatypes "github.com/aws/aws-sdk-go-v2/service/servicequotas/types"
)

// LaunchFacts decide whether a node launches and joins. Where one is missing, a check is left out and the verdict stands.
type LaunchFacts struct {
	NetworkAcls List[ec2types.NetworkAcl]
	Addresses   List[ec2types.Address]
	// RoleDetails, by role name, and Policies, by ARN, may be filtered without a trace. A miss in them proves nothing.
	RoleDetails List[iamtypes.RoleDetail]
	Policies    List[iamtypes.ManagedPolicyDetail]
	// Keys, KeyPolicies and KeyGrants are by the key's id or ARN.
	Keys        List[kmstypes.KeyMetadata]
	KeyPolicies List[KeyPolicy]
	KeyGrants   List[KeyGrants]
	KeyAliases  List[kmstypes.AliasListEntry]
	// DefaultDiskKey and EncryptsDisks are settings of the region. Each has one item at most.
	DefaultDiskKey List[string]
	EncryptsDisks  List[bool]
	// Quotas are by their code, such as L-1216C47A.
	Quotas List[quotatypes.ServiceQuota]
}

// KeyPolicy is the policy of a KMS key, as JSON.
type KeyPolicy struct {
	KeyID  string
	Policy string
}

// KeyGrants are the grants of a KMS key.
type KeyGrants struct {
	KeyID  string
	Grants []kmstypes.GrantListEntry
	// Partial means that the key may have more.
	Partial bool
}

func newLaunchFacts() LaunchFacts {
	const authorizations = "aws iam get-account-authorization-details"
	f := LaunchFacts{
		NetworkAcls: newList("NetworkAcls", "aws ec2 describe-network-acls", "NetworkAclId",
			func(a ec2types.NetworkAcl) *string { return a.NetworkAclId }, checkNetworkACL),
		Addresses: newList("Addresses", "aws ec2 describe-addresses", "AllocationId",
			func(a ec2types.Address) *string { return cmp.Or(a.AllocationId, a.PublicIp) }, nil),
		RoleDetails: newList("RoleDetailList", authorizations, "RoleName",
			func(r iamtypes.RoleDetail) *string { return r.RoleName }, nil),
		Policies: newList("Policies", authorizations, "Arn",
			func(p iamtypes.ManagedPolicyDetail) *string { return p.Arn }, nil),
		Keys: newList("KeyMetadata", "aws kms describe-key --key-id …", "KeyId",
			func(k kmstypes.KeyMetadata) *string { return k.KeyId }, nil),
		KeyPolicies: newList("Policy", "aws kms get-key-policy --key-id …", "KeyMetadata.KeyId",
			func(p KeyPolicy) *string { return &p.KeyID }, nil),
		KeyGrants: newList("Grants", "aws kms list-grants --key-id …", "KeyMetadata.KeyId",
			func(g KeyGrants) *string { return &g.KeyID }, nil),
		KeyAliases: newList("Aliases", "aws kms list-aliases", "AliasName",
			func(a kmstypes.AliasListEntry) *string { return a.AliasName }, nil),
		DefaultDiskKey: newSetting[string]("KmsKeyId", "aws ec2 get-ebs-default-kms-key-id"),
		EncryptsDisks:  newSetting[bool]("EbsEncryptionByDefault", "aws ec2 get-ebs-encryption-by-default"),
		Quotas: newList("Quotas", "aws service-quotas list-service-quotas --service-code ec2", "QuotaCode",
			func(q quotatypes.ServiceQuota) *string { return q.QuotaCode }, nil),
	}
	f.RoleDetails.fold = iamName
	f.Keys.fold = keyID
	f.KeyPolicies.fold = keyID
	f.KeyGrants.fold = keyID
	for _, each := range []*reach{
		&f.RoleDetails.reach, &f.Policies.reach, &f.Keys.reach, &f.KeyPolicies.reach, &f.KeyGrants.reach, &f.KeyAliases.reach, &f.Quotas.reach,
	} {
		*each = described
	}
	return f
}

func newSetting[T any](key, command string) List[T] {
	return newList(key, command, key, func(T) *string { return aws.String(key) }, nil)
}

func (f *LaunchFacts) slots() []slot {
	slots := []slot{
		{"Quota", singleItem, &f.Quotas},
		{f.Keys.key, singleItem, &f.Keys},
		{f.KeyPolicies.key, ofKey, &f.KeyPolicies},
		{f.KeyGrants.key, ofKey, &f.KeyGrants},
		{f.DefaultDiskKey.key, singleItem, &f.DefaultDiskKey},
		{f.EncryptsDisks.key, singleItem, &f.EncryptsDisks},
	}
	for _, list := range []anyList{&f.NetworkAcls, &f.Addresses} {
		slots = append(slots, slot{list.Key(), wholeList, list})
	}
	for _, list := range []anyList{&f.RoleDetails, &f.Policies, &f.KeyAliases, &f.Quotas} {
		slots = append(slots, slot{list.Key(), someItems, list})
	}
	return slots
}

// keyID returns the id in a key's ARN. An id stays as it is.
func keyID(idOrARN string) string {
	if _, id, found := strings.Cut(idOrARN, ":key/"); found {
		return id
	}
	return idOrARN
}

// Setting returns the value of a list that holds one setting.
func (l *List[T]) Setting() (value T, known bool) {
	items := l.Items()
	if len(items) == 0 {
		return value, false
	}
	return items[0], true
}

func checkNetworkACL(acl *ec2types.NetworkAcl) error {
	for _, entry := range acl.Entries {
		err := need(
			present{"Entries.RuleNumber", entry.RuleNumber != nil},
			present{"Entries.RuleAction", entry.RuleAction != ""},
			present{"Entries.Protocol", entry.Protocol != nil},
		)
		if err != nil {
			return err
		}
	}
	return nil
}
