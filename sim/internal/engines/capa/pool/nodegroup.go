package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"k8s.io/utils/ptr"
	eksv1 "sigs.k8s.io/cluster-api-provider-aws/v2/controlplane/eks/api/v1beta2"
	expv1 "sigs.k8s.io/cluster-api-provider-aws/v2/exp/api/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/capi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/capa/cluster"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/capa/kinds"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	// lastOnAmazonLinux2 is the last minor version for which EKS has such images.
	lastOnAmazonLinux2 = 32
	// usualType is what EKS launches where a node group names none.
	usualType = "t3.medium"
)

// nodeGroup follows the controller of an AWSManagedMachinePool.
func (r *reconcile) nodeGroup(ctx context.Context) error {
	group, err := kinds.ManagedMachinePool.Of(r.object)
	if err != nil {
		return err
	}
	plane := r.awaitEKS(expv1.EKSNodegroupReadyCondition)
	if plane == nil {
		return nil
	}
	s, err := newScope(r.object.Kind, r.object.Current, r.owner.Current, r.infra.Scope)
	if err != nil {
		return err
	}
	if group.Spec.AWSLaunchTemplate != nil && !r.settle(expv1.LaunchTemplateReadyCondition, expv1.LaunchTemplateReconcileFailedReason, r.launchTemplate(ctx, s)) {
		return nil
	}
	wanted := &role{
		name: group.Spec.RoleName, usual: expv1.DefaultEKSNodegroupRole, noun: "nodegroup", service: "ec2.amazonaws.com",
		generated: [2]string{"nodegroup-iam-service-role", plane.Spec.EKSClusterName + "-" + group.Spec.EKSNodegroupName},
		policies:  group.Spec.RoleAdditionalPolicies,
	}
	existing, err := r.reconcileRole(ctx, wanted)
	if !r.settle(expv1.IAMNodegroupRolesReadyCondition, expv1.IAMNodegroupRolesReconciliationFailedReason, err) {
		return nil
	}
	if err = cmp.Or(r.checkTrust(wanted, existing), r.checkScaling(&group.Spec), r.checkImageType(&group.Spec, plane)); err == nil {
		err = r.createNodeGroup(ctx, s, &group.Spec, plane, wanted.name)
	}
	r.settle(expv1.EKSNodegroupReadyCondition, expv1.EKSNodegroupReconciliationFailedReason, err)
	return nil
}

func (r *reconcile) checkScaling(spec *expv1.AWSManagedMachinePoolSpec) error {
	scaling := spec.Scaling
	switch {
	case scaling == nil || scaling.MaxSize == nil:
		return nil
	case scaling.MinSize == nil:
		return &stepError{errors.New("the controller crashes on a maxSize without a minSize"), poolFails, "spec.scaling", "Set scaling.minSize too."}
	case annotations.ReplicasManagedByExternalAutoscaler(r.owner.Current) && r.object.Stored != nil:
		return nil
	case r.owner.Replicas < int64(*scaling.MinSize) || r.owner.Replicas > int64(*scaling.MaxSize):
		return &stepError{
			fmt.Errorf("EKS refuses a desired size of %d outside %d to %d", r.owner.Replicas, *scaling.MinSize, *scaling.MaxSize),
			poolFails, "spec.scaling", "Keep the MachinePool's replicas between minSize and maxSize.",
		}
	default:
		return nil
	}
}

// checkImageType goes by the cluster's version for a new group, since CAPA sends none of its own, and by the MachinePool's for one that exists.
func (r *reconcile) checkImageType(spec *expv1.AWSManagedMachinePoolSpec, plane *eksv1.AWSManagedControlPlane) error {
	imageType := string(ptr.Deref(spec.AMIType, ""))
	if spec.AWSLaunchTemplate != nil || !strings.HasPrefix(imageType, "AL2_") {
		return nil
	}
	version := r.owner.Version
	if r.object.Stored == nil {
		version = aws.ToString(cmp.Or(plane.Status.Version, plane.Spec.Version))
	}
	if minor, _ := capi.Minor(version); minor <= lastOnAmazonLinux2 {
		return nil
	}
	return &stepError{
		fmt.Errorf("EKS has no image of the type %s for %s; Amazon Linux 2 ends at 1.%d", imageType, version, lastOnAmazonLinux2),
		poolFails, "spec.amiType", "Make a pool with an amiType of AL2023 or Bottlerocket. The field cannot be edited.",
	}
}

func (r *reconcile) createNodeGroup(ctx context.Context, s templateScope, spec *expv1.AWSManagedMachinePoolSpec, plane *eksv1.AWSManagedControlPlane, roleName string) error {
	subnets, err := s.SubnetIDs(spec.SubnetIDs)
	if err != nil {
		return &stepError{err, poolFails, "spec.availabilityZones", "Name zones in which the cluster lists a subnet, or set subnetIDs."}
	}
	if err := r.checkSubnets(subnets, "spec.subnetIDs"); err != nil {
		return err
	}
	instanceType := cmp.Or(s.GetLaunchTemplate().InstanceType, aws.ToString(spec.InstanceType))
	switch {
	case spec.AWSLaunchTemplate != nil:
		err = r.tryInstances(ctx, s.GetLaunchTemplate(), []string{cmp.Or(instanceType, usualType)}, subnets)
	case r.object.Stored == nil: // neither is sent again
		err = cmp.Or(r.checkInstanceType(spec), r.checkKey(spec.RemoteAccess, plane))
	}
	if err != nil {
		return err
	}
	if err := r.checkNodeGroup(spec, roleName, cmp.Or(instanceType, usualType), subnets); err != nil {
		return err
	}
	r.create("node-group", spec.EKSNodegroupName, fmt.Sprintf("%s of %s with the role %s", report.Count(int(r.owner.Replicas), "node"), cmp.Or(instanceType, usualType), roleName))
	return nil
}

func (r *reconcile) checkInstanceType(spec *expv1.AWSManagedMachinePoolSpec) error {
	const field = "spec.instanceType"
	name, known := aws.ToString(spec.InstanceType), &r.infra.Facts.InstanceTypes
	if name == "" {
		return nil
	}
	info, found := known.Get(name)
	switch {
	case !found && known.Complete():
		return &stepError{fmt.Errorf("the instance type %s does not exist", name), poolFails, field, "Name an instance type of this region."}
	case !found:
		r.object.AddUnchecked(known.Lack("the instance type " + name))
		return nil
	}
	imageType := string(ptr.Deref(spec.AMIType, ""))
	isARM := slices.Contains(info.ProcessorInfo.SupportedArchitectures, ec2types.ArchitectureTypeArm64)
	if isARM == strings.Contains(imageType, "ARM_64") || !strings.Contains(imageType, "_64") {
		return nil
	}
	return &stepError{fmt.Errorf("the instance type %s cannot run images of the type %s", name, imageType), poolFails, field, "Set an amiType of the same architecture."}
}

func (r *reconcile) checkKey(access *expv1.ManagedRemoteAccess, plane *eksv1.AWSManagedControlPlane) error {
	if access == nil {
		return nil
	}
	if err := r.ec2.KeyPairError(aws.ToString(cmp.Or(access.SSHKeyName, plane.Spec.SSHKeyName))); err != nil {
		return &stepError{err, cluster.KeyPairMissing, "spec.remoteAccess.sshKeyName", ""}
	}
	return nil
}
