package findings

import (
	"context"
	"fmt"
	"path"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	v1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/awsapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/near"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// nodeRole returns the role that nodes would have, and the field that leads to it. It is nil if there is none, or it is not known.
func (c *checker) nodeRole() (role *iamtypes.Role, field string) {
	if c.Spec.Role != "" {
		name := path.Base(c.Spec.Role) // Karpenter drops a path
		if found, ok := c.facts.Roles.Get(name); ok || !c.facts.Roles.Complete() {
			found.RoleName = &name
			return &found, "spec.role"
		}
		return nil, "spec.role"
	}
	profile, _ := c.facts.InstanceProfiles.Get(aws.ToString(c.Spec.InstanceProfile))
	if len(profile.Roles) == 0 {
		return nil, "spec.instanceProfile"
	}
	if found, ok := c.facts.Roles.Get(aws.ToString(profile.Roles[0].RoleName)); ok {
		return &found, "spec.instanceProfile"
	}
	return &profile.Roles[0], "spec.instanceProfile"
}

var noSuchRoleOrProfile = &rule{
	Rule: report.Rule{
		ID: "no-such-role-or-profile", Severity: report.Error,
		Summary: "The role or instance profile does not exist, or nodes cannot use it",
		When: "IAM has no such role or profile; `instanceProfile` is an ARN; the profile has no role; or the role does not trust EC2. " +
			"No condition turns False for any of these.",
		Fix: "Correct the name, or create it in IAM.",
	},
	check: func(_ context.Context, c *checker) {
		role, field := c.nodeRole()
		if role != nil {
			if trusts, known := awsapi.Trusts(*role, "ec2.amazonaws.com"); !known {
				c.Object.Unchecked("whether the role "+aws.ToString(role.RoleName)+" trusts EC2", "its trust policy was not captured: add the output of `aws iam list-roles` with --account")
			} else if !trusts {
				c.raise(report.Finding{Field: field, Fix: "Allow sts:AssumeRole for ec2.amazonaws.com in the role's trust policy.",
					Message: fmt.Sprintf("the role %s does not trust ec2.amazonaws.com, so nodes get no credentials", aws.ToString(role.RoleName))})
			}
		} else if c.Spec.Role != "" {
			c.raiseMissingRole()
		} else {
			c.raiseUnusableProfile(aws.ToString(c.Spec.InstanceProfile))
		}
	},
}

func (c *checker) raiseMissingRole() {
	var names []string
	for _, role := range c.facts.Roles.Items() {
		names = append(names, *role.RoleName)
	}
	finding := report.Finding{Field: "spec.role", Message: "IAM has no role " + c.Spec.Role}
	finding.Nearest, _ = near.Closest(c.Spec.Role, names)
	finding.Edit = report.EditTo("spec.role", finding.Nearest)
	if _, isProfile := c.facts.InstanceProfiles.Get(c.Spec.Role); isProfile {
		finding.Fix = "That is an instance profile: give it as instanceProfile instead of role."
		finding.Edit = report.Edit{}
	}
	if c.Fails(v1.ConditionTypeInstanceProfileReady) {
		finding.Condition = v1.ConditionTypeInstanceProfileReady
	}
	c.raise(finding)
}

func (c *checker) raiseUnusableProfile(name string) {
	finding := report.Finding{Field: "spec.instanceProfile", Condition: c.validationCondition()}
	var names []string
	for _, profile := range c.facts.InstanceProfiles.Items() {
		names = append(names, *profile.InstanceProfileName)
	}
	_, exists := c.facts.InstanceProfiles.Get(name)
	_, isRole := c.facts.Roles.Get(name)
	switch {
	case arn.IsARN(name):
		finding.Message, finding.Fix = name+" is an ARN, and EC2 takes only a profile's name here", "Write instanceProfile: "+path.Base(name)+"."
	case exists:
		finding.Message, finding.Fix, finding.Condition = "the instance profile "+name+" has no role, so nodes get no credentials", "Add the node role to the profile.", ""
	case !c.facts.InstanceProfiles.Complete() && controller.ProfileName.MatchString(name):
		c.Object.AddUnchecked(c.facts.InstanceProfiles.Lack("the instance profile " + name))
		return
	case isRole:
		finding.Message, finding.Fix = "IAM has no instance profile "+name, "That is a role: give it as role instead of instanceProfile."
	default:
		finding.Message = "IAM has no instance profile " + name
		finding.Nearest, _ = near.Closest(name, names)
		finding.Edit = report.EditTo("spec.instanceProfile", finding.Nearest)
	}
	c.raise(finding)
}
