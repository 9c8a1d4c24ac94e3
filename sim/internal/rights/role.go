// Package rights says whether an IAM role of the account may make a call of AWS's.
package rights

import (
	"cmp"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/iampolicy"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Role is one who calls AWS, as far as the facts show it. It is safe for concurrent use.
type Role struct {
	// Name and ARN are empty if it is not even known which role calls.
	Name, ARN string

	facts    *account.Account
	identity iampolicy.Identity
	// gap has a reason if the role's policies are not known.
	gap report.Unchecked
	// The parts of an ARN. What is not known is iampolicy.Open.
	partition, region, account string
}

// Unknown is a caller of whom nothing is known, for a reason.
func Unknown(facts *account.Account, why string) *Role {
	return &Role{
		facts:     facts,
		gap:       report.Unchecked{Why: why},
		identity:  iampolicy.Identity{Policies: []iampolicy.Policy{{Unread: why}}},
		partition: account.PartitionOf(facts.Region()),
		region:    cmp.Or(facts.Region(), iampolicy.Open),
		account:   cmp.Or(facts.ID(), iampolicy.Open),
	}
}

// Load returns the role with an ARN.
func Load(facts *account.Account, roleARN string) *Role {
	parsed, err := arn.Parse(strings.TrimSpace(roleARN))
	if err != nil || !strings.HasPrefix(parsed.Resource, "role/") {
		return Unknown(facts, roleARN+" is not the ARN of a role")
	}
	if facts.IsShared(&parsed.AccountID) {
		return Unknown(facts, roleARN+" is a role of another account than the AWS facts")
	}
	name := strings.TrimPrefix(path.Base(parsed.Resource), iampolicy.Open)
	detail, found := facts.RoleDetails.Get(name)
	gap := facts.RoleDetails.LackOf("", account.Query{ID: name})
	role := Unknown(facts, gap.Why)
	role.gap = gap
	role.Name = name
	role.ARN = cmp.Or(aws.ToString(detail.Arn), parsed.String())
	role.partition = parsed.Partition
	role.account = parsed.AccountID
	role.identity.ARN = role.ARN
	if found {
		role.gap = report.Unchecked{}
		role.takePolicies(detail)
	}
	return role
}

// Named returns the account's role of a name.
func Named(facts *account.Account, name string) *Role {
	return Load(facts, Unknown(facts, "").RoleARN(name))
}

// OfService returns a service-linked role of the account, given as role/PATH/NAME. Its own policy lets it use no KMS key, which is all that is asked of it.
func OfService(facts *account.Account, resource string) *Role {
	role := Unknown(facts, "the account's id is not known")
	if facts.ID() == "" {
		return role
	}
	role.Name = path.Base(resource)
	role.ARN = role.IAM(resource)
	role.identity = iampolicy.Identity{ARN: role.ARN}
	role.gap = report.Unchecked{}
	return role
}

// RoleARN returns the ARN of one of the account's roles. Its path is open if the role is not among the facts.
func (r *Role) RoleARN(name string) string {
	listed, _ := r.facts.Roles.Peek(name)
	detailed, _ := r.facts.RoleDetails.Peek(name)
	return cmp.Or(aws.ToString(listed.Arn), aws.ToString(detailed.Arn), r.IAM("role/"+iampolicy.Open+name))
}

func (r *Role) takePolicies(detail iamtypes.RoleDetail) {
	r.identity.Policies = nil
	for _, inline := range detail.RolePolicyList {
		name := "the policy " + aws.ToString(inline.PolicyName)
		r.identity.Policies = append(r.identity.Policies, iampolicy.Parse(name, aws.ToString(inline.PolicyDocument)))
	}
	for _, attached := range detail.AttachedManagedPolicies {
		r.identity.Policies = append(r.identity.Policies, r.managed(aws.ToString(attached.PolicyArn)))
	}
	if boundary := detail.PermissionsBoundary; boundary != nil {
		policy := r.managed(aws.ToString(boundary.PermissionsBoundaryArn))
		name := "its permissions boundary " + path.Base(aws.ToString(boundary.PermissionsBoundaryArn))
		r.identity.Limits = []iampolicy.Limit{{Name: name, Policies: []iampolicy.Policy{policy}}}
	}
}

func (r *Role) managed(policyARN string) iampolicy.Policy {
	name := "the policy " + path.Base(policyARN)
	detail, _ := r.facts.Policies.Get(policyARN)
	for _, version := range detail.PolicyVersionList {
		isDefault := version.IsDefaultVersion || version.VersionId != nil && *version.VersionId == aws.ToString(detail.DefaultVersionId)
		if isDefault {
			return iampolicy.Parse(name, aws.ToString(version.Document))
		}
	}
	return iampolicy.Policy{Name: name, Unread: name + " is not known, since " + r.facts.Policies.GapOf(account.Query{ID: policyARN})}
}

// InSession narrows a role that was just loaded by the policies that are passed when it is assumed. With none, it changes nothing.
func (r *Role) InSession(inline string, policyARNs ...string) *Role {
	session := iampolicy.Limit{Name: "its session policy"}
	if inline != "" {
		session.Policies = append(session.Policies, iampolicy.Parse("the session policy", inline))
	}
	for _, policyARN := range policyARNs {
		session.Policies = append(session.Policies, r.managed(policyARN))
	}
	if len(session.Policies) > 0 {
		r.identity.Limits = append(r.identity.Limits, session)
	}
	return r
}

// Known reports whether the role's policies are among the facts.
func (r *Role) Known() bool {
	return r.gap.Why == ""
}

// Lack says that something could not be checked, since the role is not Known.
func (r *Role) Lack(what string) report.Unchecked {
	gap := r.gap
	gap.What = what
	return gap
}

// Decide evaluates one request.
func (r *Role) Decide(request iampolicy.Request) iampolicy.Decision {
	return r.identity.Decide(request)
}

// DecideOnKey evaluates the use of a KMS key for a disk, which EC2 asks for in the role's name.
func (r *Role) DecideOnKey(action, keyARN string, keyPolicy iampolicy.Policy) iampolicy.Decision {
	context := r.regional().
		With("aws:ViaAWSService", "true").
		With("kms:CallerAccount", r.account).
		With("kms:ViaService", "ec2."+r.region+".amazonaws.com")
	if action == "kms:CreateGrant" {
		context = context.With("kms:GrantIsForAWSResource", "true")
	}
	return r.identity.DecideOnKey(keyPolicy, iampolicy.Request{Action: action, Resource: keyARN, Context: context})
}
