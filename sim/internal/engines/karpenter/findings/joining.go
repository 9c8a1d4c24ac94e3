package findings

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	v1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/joining"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/rights"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// These two stand in the list for the rules that every kind of node shares, and have no id of their own.
var (
	deniedCalls = &rule{check: func(_ context.Context, c *checker) {
		c.AuditLaunches(c.Templates)
		c.take(joining.Denied(c.Audit(), c.placeOfDenial))
	}}
	launchAndJoin = &rule{check: func(ctx context.Context, c *checker) {
		c.take(c.Cluster.Site().Check(c.launch(ctx)))
	}}
)

func (c *checker) take(outcome joining.Outcome) {
	c.found = append(c.found, outcome.Findings...)
	c.Object.AddUnchecked(outcome.Unchecked...)
}

func (c *checker) placeOfDenial(denial rights.Denial) report.Finding {
	finding := report.Finding{Field: cmp.Or(conditionFields[denial.Step], "spec")}
	if strings.HasPrefix(denial.Action, "iam:") {
		_, finding.Field = c.nodeRole()
	}
	if denial.Step != "" && c.Fails(denial.Step) {
		finding.Condition = denial.Step
	}
	return finding
}

// wasDenied reports whether a selector fails because the controller may not ask, so that nothing is wrong with its terms.
func (c *checker) wasDenied(condition string) bool {
	isSelector := condition != "" && condition != v1.ConditionTypeValidationSucceeded && condition != v1.ConditionTypeInstanceProfileReady
	return isSelector && slices.ContainsFunc(c.found, func(finding report.Finding) bool {
		return finding.Rule == joining.ControllerDenied.ID && finding.Condition == condition
	})
}

func (c *checker) launch(ctx context.Context) joining.Launch {
	launch := joining.Launch{
		Profile:             aws.ToString(c.Spec.InstanceProfile),
		Windows:             strings.HasPrefix(c.AMIFamily(), "Windows"),
		UserData:            aws.ToString(c.Spec.UserData),
		Subnets:             c.subnets(),
		SubnetField:         c.subnetField,
		PublicAddress:       c.Spec.AssociatePublicIPAddress,
		PublicAddressOption: "associatePublicIPAddress: true",
		GroupsField:         "spec.securityGroupSelectorTerms",
		Disks:               c.keyedDisks(),
	}
	if c.Spec.Role != "" {
		launch.Role = path.Base(c.Spec.Role) // Karpenter drops a path
	}
	_, launch.RoleField = c.nodeRole()
	if c.Resolved(v1.ConditionTypeSecurityGroupsReady) {
		launch.Groups = c.groups()
	} else if len(c.Status.SecurityGroups) > 0 {
		c.Object.AddUnchecked(c.facts.SecurityGroups.Lack("the security groups' rules").Or("it is not known which groups are selected"))
	}
	for _, pool := range c.Pools {
		launch.Demands = append(launch.Demands, Demand(ctx, c.Class, pool))
	}
	return launch
}

// Demand is what a pool asks of EC2 through a class.
func Demand(ctx context.Context, class *controller.Class, pool *controller.Pool) joining.Demand {
	allows := func(capacityType string) bool { return pool.Allows(karpv1.CapacityTypeLabelKey, capacityType) }
	demand := joining.Demand{
		Of:       "NodePool " + pool.Name,
		Field:    "spec",
		OnDemand: allows(karpv1.CapacityTypeOnDemand),
		Spot:     allows(karpv1.CapacityTypeSpot),
		Reserved: allows(karpv1.CapacityTypeReserved) && len(class.Status.CapacityReservations) > 0,
	}
	if !class.Cluster.KnowsAllTypes() { // a smaller type may be missing
		return demand
	}
	for _, t := range class.Launchable(ctx, pool) {
		if class.ImageFor(t) != "" {
			demand.Types = append(demand.Types, t.Info)
		}
	}
	return demand
}

// keyedDisks are the volumes of every template or, with none, those that the spec names.
func (c *checker) keyedDisks() []joining.Disk {
	const field = "spec.blockDeviceMappings"
	var written []joining.Disk
	for i, mapping := range c.Spec.BlockDeviceMappings {
		if mapping != nil && mapping.EBS != nil {
			written = append(written, joining.Disk{
				Device:    aws.ToString(mapping.DeviceName),
				Field:     fieldpath.Index(field, i),
				KeyField:  fieldpath.Index(field, i) + ".ebs.kmsKeyID",
				Encrypted: aws.ToBool(mapping.EBS.Encrypted),
				Key:       aws.ToString(mapping.EBS.KMSKeyID),
				Snapshot:  c.ifEncrypted(aws.ToString(mapping.EBS.SnapshotID)),
			})
		}
	}
	if len(c.Templates) == 0 {
		return written
	}
	var disks []joining.Disk
	for _, template := range c.Templates {
		requested := written
		if len(written) == 0 {
			requested = defaultDisks(template.Data.BlockDeviceMappings, field)
		}
		image, _ := c.facts.Images.Peek(aws.ToString(template.Data.ImageId))
		disks = append(disks, joining.WithImage(requested, &image, field)...)
	}
	return disks
}

// ifEncrypted returns a snapshot's id, unless it is known not to be encrypted.
func (c *checker) ifEncrypted(id string) string {
	if snapshot, found := c.facts.Snapshots.Get(id); found && !aws.ToBool(snapshot.Encrypted) {
		return ""
	}
	return id
}

func defaultDisks(mappings []ec2types.LaunchTemplateBlockDeviceMappingRequest, field string) []joining.Disk {
	var disks []joining.Disk
	for _, mapping := range mappings {
		if mapping.Ebs != nil {
			disks = append(disks, joining.Disk{Device: aws.ToString(mapping.DeviceName), Field: field, Encrypted: aws.ToBool(mapping.Ebs.Encrypted)})
		}
	}
	return disks
}
