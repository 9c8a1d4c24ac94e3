package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	asgtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/samber/lo"
	infrav1 "sigs.k8s.io/cluster-api-provider-aws/v2/api/v1beta2"
	expv1 "sigs.k8s.io/cluster-api-provider-aws/v2/exp/api/v1beta2"
	asgservice "sigs.k8s.io/cluster-api-provider-aws/v2/pkg/cloud/services/autoscaling"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/awsapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/inspect"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// autoScalingGroup follows the controller of an AWSMachinePool.
func (r *reconcile) autoScalingGroup(ctx context.Context) error {
	if !r.awaitCluster(expv1.ASGReadyCondition, infrav1.WaitingForClusterInfrastructureReason) {
		return nil
	}
	s, err := newScope(r.object.Kind, r.object.Current, r.owner.Current, r.infra.Scope)
	if err != nil {
		return err
	}
	if r.settle(expv1.LaunchTemplateReadyCondition, expv1.LaunchTemplateCreateFailedReason, r.launchTemplate(ctx, s)) {
		r.settle(expv1.ASGReadyCondition, expv1.ASGProvisionFailedReason, r.createGroup(ctx, s))
	}
	return nil
}

// groupAPI keeps the request that creates an auto scaling group.
type groupAPI struct {
	asgservice.AutoScalingAPI
	request *autoscaling.CreateAutoScalingGroupInput
}

func (g *groupAPI) CreateAutoScalingGroup(_ context.Context, in *autoscaling.CreateAutoScalingGroupInput, _ ...func(*autoscaling.Options)) (*autoscaling.CreateAutoScalingGroupOutput, error) {
	slices.SortFunc(in.Tags, func(a, b asgtypes.Tag) int { return strings.Compare(*a.Key, *b.Key) })
	g.request = in
	return &autoscaling.CreateAutoScalingGroupOutput{}, nil
}

func (r *reconcile) createGroup(ctx context.Context, s templateScope) error {
	groups := &groupAPI{}
	service := asgservice.NewService(r.infra.Scope)
	service.ASGClient = groups
	service.EC2Client = r.ec2
	s.MachinePool.Spec.Replicas = new(int32(r.owner.Replicas))
	spec := &s.AWSMachinePool.Spec
	err := r.attempt(func() error {
		_, err := service.CreateASG(s.MachinePoolScope)
		return err
	})
	switch {
	case awsapi.IsUnknown(err):
		return err
	case err != nil && strings.Contains(err.Error(), "incorrect number of replicas"):
		return &stepError{err, poolFails, "spec.maxSize", fmt.Sprintf("Keep the MachinePool's replicas between minSize, %d, and maxSize, %d.", spec.MinSize, spec.MaxSize)}
	case err != nil:
		message, _, _ := strings.Cut(err.Error(), " [{") // the rest is memory addresses
		return &stepError{errors.New(message), poolFails, "spec.subnets", "Name subnets that exist, or zones in which the cluster lists one."}
	}
	subnets := strings.Split(*groups.request.VPCZoneIdentifier, ", ")
	if err := r.offer("CreateAutoScalingGroup request", groups.request); err != nil {
		return err
	}
	instanceTypes := []string{spec.AWSLaunchTemplate.InstanceType}
	if policy := spec.MixedInstancesPolicy; policy != nil && len(policy.Overrides) > 0 {
		instanceTypes = lo.Map(policy.Overrides, func(override expv1.Overrides, _ int) string { return override.InstanceType })
	}
	if err := cmp.Or(r.checkSubnets(subnets, "spec.subnets"), r.tryInstances(ctx, &spec.AWSLaunchTemplate, instanceTypes, subnets)); err != nil {
		return err
	}
	if err := r.checkGroup(spec, instanceTypes, subnets); err != nil {
		return err
	}
	r.create("auto-scaling-group", r.object.Name, fmt.Sprintf("%s in %s", report.Count(int(r.owner.Replicas), "instance"), report.Count(len(subnets), "subnet")))
	return nil
}

// checkSubnets is AWS's look at the subnets of a request. It also gives the result its selection.
func (r *reconcile) checkSubnets(ids []string, field string) error {
	chosen := report.Selection{What: "subnets", Noun: "subnet", Field: field}
	vpc, known := r.infra.Scope.VPC().ID, &r.infra.Facts.Subnets
	for _, id := range ids {
		subnet, found := r.ec2.Subnet(id)
		switch {
		case !found && known.Complete():
			return &stepError{fmt.Errorf("the subnet %s does not exist", id), poolFails, field, "Name a subnet of the cluster's VPC."}
		case !found:
			return r.ec2.Facts.Missing(known.Lack("the subnet " + id))
		case vpc != "" && aws.ToString(subnet.VpcId) != vpc:
			return &stepError{fmt.Errorf("the subnet %s is in %s, and the cluster in %s", id, aws.ToString(subnet.VpcId), vpc), poolFails, field, "Name a subnet of the cluster's VPC."}
		}
		chosen.Chosen = append(chosen.Chosen, report.Choice{ID: id, Name: awsapi.NameTag(subnet.Tags), Detail: aws.ToString(subnet.AvailabilityZone)})
	}
	r.object.Result.Selections = append(r.object.Result.Selections, chosen)
	return nil
}

// tryInstances launches each instance type in each subnet, as a machine. A fault that leaves the pool some other choice is a warning.
func (r *reconcile) tryInstances(ctx context.Context, template *expv1.AWSLaunchTemplate, instanceTypes, subnets []string) error {
	var results []report.Result
	for _, instanceType := range instanceTypes {
		for _, subnet := range subnets {
			spec := machineSpec(template, r.image, instanceType, subnet)
			results = append(results, r.machines.Try(ctx, spec, r.owner, r.infra))
		}
	}
	verdicts := lo.Map(results, func(result report.Result, _ int) report.Verdict { return result.Verdict })
	allFail := lo.Count(verdicts, report.NotReady) == len(verdicts)
	for _, result := range results {
		r.object.AddUnchecked(result.Unchecked...)
		for _, finding := range result.Findings {
			if finding.Severity == report.Error && result.Verdict == report.NotReady && !allFail {
				finding.Severity = report.Warning
			}
			finding.Field = inPool(finding.Field)
			finding.Condition = ""
			r.object.Find(&report.Rule{ID: finding.Rule}, finding)
		}
	}
	switch {
	case allFail:
		return &stepError{error: errors.New("EC2 would launch no instance from the launch template")}
	case !slices.Contains(verdicts, report.Ready):
		return &awsapi.UnknownError{What: "the launch"}
	}
	return nil
}

func machineSpec(template *expv1.AWSLaunchTemplate, image, instanceType, subnet string) infrav1.AWSMachineSpec {
	return infrav1.AWSMachineSpec{
		AMI:                      infrav1.AMIReference{ID: &image},
		InstanceType:             instanceType,
		Subnet:                   &infrav1.AWSResourceReference{ID: &subnet},
		IAMInstanceProfile:       template.IamInstanceProfile,
		SSHKeyName:               new(aws.ToString(template.SSHKeyName)), // a pool inherits no key
		AdditionalSecurityGroups: template.AdditionalSecurityGroups,
		RootVolume:               template.RootVolume,
		NonRootVolumes:           template.NonRootVolumes,
		SpotMarketOptions:        template.SpotMarketOptions,
		MarketType:               template.MarketType,
		CapacityReservationID:    template.CapacityReservationID,
		InstanceMetadataOptions:  template.InstanceMetadataOptions,
		CloudInit:                infrav1.CloudInit{InsecureSkipSecretsManager: true},
	}
}

// inPool returns where a pool has a field of a machine's template.
func inPool(field string) string {
	if fieldpath.Within(field, inspect.TemplateSpec+".subnet") {
		return "spec"
	}
	return strings.Replace(field, inspect.TemplateSpec, templateField, 1)
}
