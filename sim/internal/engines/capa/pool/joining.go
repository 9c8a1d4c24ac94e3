package pool

import (
	"cmp"
	"path"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	infrav1 "sigs.k8s.io/cluster-api-provider-aws/v2/api/v1beta2"
	expv1 "sigs.k8s.io/cluster-api-provider-aws/v2/exp/api/v1beta2"
	clusterv1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/iampolicy"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/joining"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/rights"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// scalingRole is the service-linked role in whose name an auto scaling group launches, also that of a node group.
const scalingRole = "role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling"

// authorize raises what the controller's role may not do to create a pool, and returns the first refusal.
func (r *reconcile) authorize(condition clusterv1beta1.ConditionType, roleField string, build func(*rights.Role) rights.Call) error {
	if r.object.Stored != nil {
		return nil
	}
	audit := rights.NewAudit(r.infra.Site.Controller)
	refusal := audit.Authorize("", func() rights.Call { return build(audit.Role) })
	joining.Denied(audit, func(denial rights.Denial) report.Finding {
		if denial.Action == "iam:PassRole" {
			return report.Finding{Field: roleField, Condition: string(condition)}
		}
		return report.Finding{Field: "spec", Condition: string(condition)}
	}).AddTo(r.object)
	if refusal != nil {
		return &stepError{error: refusal}
	}
	return nil
}

// checkGroup says whether the controller may create an auto scaling group, and whether its instances would join.
func (r *reconcile) checkGroup(spec *expv1.AWSMachinePoolSpec, instanceTypes, subnets []string) error {
	template := &spec.AWSLaunchTemplate
	launch := r.launchOf(template, "spec.subnets")
	launch.Profile = template.IamInstanceProfile
	launch.RoleField = templateField + ".iamInstanceProfile"
	demand := r.demandOf(instanceTypes)
	demand.Spot = template.SpotMarketOptions != nil || template.MarketType == infrav1.MarketTypeSpot
	demand.OnDemand = !demand.Spot
	if policy := spec.MixedInstancesPolicy; policy != nil && policy.InstancesDistribution != nil {
		demand.Spot = true
	}
	demand.Reserved = template.CapacityReservationID != nil
	launch.Demands = []joining.Demand{demand}
	r.infra.CheckLaunch(launch, subnets, r.groups).AddTo(r.object)
	return r.authorize(expv1.ASGReadyCondition, launch.RoleField, func(role *rights.Role) rights.Call {
		group := role.Regional("autoscaling", "autoScalingGroup:"+iampolicy.Open+":autoScalingGroupName/"+r.object.Name)
		return slices.Concat(role.On("autoscaling:CreateAutoScalingGroup", group), role.PassProfile(launch.Profile))
	})
}

// checkNodeGroup is checkGroup for a managed node group, whose role EKS admits by itself.
func (r *reconcile) checkNodeGroup(spec *expv1.AWSManagedMachinePoolSpec, roleName, instanceType string, subnets []string) error {
	launch := r.launchOf(cmp.Or(spec.AWSLaunchTemplate, &expv1.AWSLaunchTemplate{}), "spec.subnetIDs")
	launch.Role = path.Base(roleName)
	launch.RoleField = "spec.roleName"
	launch.Admitted = true
	demand := r.demandOf([]string{instanceType})
	demand.Spot = spec.CapacityType != nil && *spec.CapacityType == expv1.ManagedMachinePoolCapacityTypeSpot
	demand.OnDemand = !demand.Spot
	launch.Demands = []joining.Demand{demand}
	r.infra.CheckLaunch(launch, subnets, r.groups).AddTo(r.object)
	return r.authorize(expv1.EKSNodegroupReadyCondition, launch.RoleField, func(role *rights.Role) rights.Call {
		return role.On("eks:CreateNodegroup", role.Regional("eks", "cluster/"+r.infra.Site.Cluster.Name))
	})
}

func (r *reconcile) launchOf(template *expv1.AWSLaunchTemplate, subnetField string) joining.Launch {
	launch := joining.Launch{
		SubnetField: func(string) string { return subnetField },
		GroupsField: templateField + ".additionalSecurityGroups",
		Launcher:    rights.OfService(r.infra.Facts, scalingRole),
	}
	image, _ := r.infra.Facts.Images.Peek(r.image)
	diskOf := func(volume infrav1.Volume, device, field string) joining.Disk {
		return joining.Disk{Device: device, Field: field, KeyField: field + ".encryptionKey", Encrypted: aws.ToBool(volume.Encrypted), Key: volume.EncryptionKey}
	}
	if template.RootVolume != nil {
		launch.Disks = append(launch.Disks, diskOf(*template.RootVolume, cmp.Or(aws.ToString(image.RootDeviceName), "the root volume"), templateField+".rootVolume"))
	}
	for i, volume := range template.NonRootVolumes {
		launch.Disks = append(launch.Disks, diskOf(volume, volume.DeviceName, fieldpath.Index(templateField+".nonRootVolumes", i)))
	}
	if launch.Disks = joining.WithImage(launch.Disks, &image, "spec"); len(launch.Disks) == 0 {
		launch.Disks = []joining.Disk{{Device: "the root volume", Field: "spec"}}
	}
	return launch
}

// demandOf names no type unless all are known, since the one that is not may be the smallest.
func (r *reconcile) demandOf(instanceTypes []string) joining.Demand {
	demand := joining.Demand{Of: r.object.String(), Field: "spec"}
	if r.object.Stored == nil {
		demand.AtOnce = int(r.owner.Replicas)
	}
	var infos []*ec2types.InstanceTypeInfo
	for _, name := range instanceTypes {
		info, found := r.infra.Facts.InstanceTypes.Peek(name)
		if !found {
			return demand
		}
		infos = append(infos, &info)
	}
	demand.Types = infos
	return demand
}

// authorizeProfile is IAM's side of creating a Fargate profile.
func (r *reconcile) authorizeProfile() error {
	return r.authorize(expv1.EKSFargateProfileReadyCondition, "spec.roleName", func(role *rights.Role) rights.Call {
		return role.On("eks:CreateFargateProfile", role.Regional("eks", "cluster/"+r.infra.Site.Cluster.Name))
	})
}
