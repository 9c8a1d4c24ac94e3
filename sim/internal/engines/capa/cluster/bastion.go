package cluster

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	infrav1 "sigs.k8s.io/cluster-api-provider-aws/v2/api/v1beta2"
	ec2service "sigs.k8s.io/cluster-api-provider-aws/v2/pkg/cloud/services/ec2"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/awsapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/capa/overlay"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/rights"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const standInUbuntu = "ami-simulated-ubuntu"

func (r *reconcile) bastion() bool {
	service := ec2service.NewService(r.scope).WithInstanceTypeArchitectureCache(nil)
	service.EC2Client = bastionEC2{r.ec2, r.audit}
	if instances := &r.facts.Instances; r.scope.Bastion().Enabled && !instances.Complete() {
		r.lack(instances.Lack("whether the bastion exists already"))
	}
	if err := r.guard(service.ReconcileBastion); err != nil { // on success the service sets the condition, if there is a bastion
		return r.settle(infrav1.BastionHostReadyCondition, infrav1.BastionHostFailedReason, err)
	}
	return true
}

// bastionEC2 launches the bastion.
type bastionEC2 struct {
	*overlay.EC2
	audit *rights.Audit
}

// DescribeImages lets an image stand in for Canonical's, which every region has and hardly any export does.
func (b bastionEC2) DescribeImages(ctx context.Context, in *ec2.DescribeImagesInput, _ ...func(*ec2.Options)) (*ec2.DescribeImagesOutput, error) {
	if out, err := overlay.New(b.Facts.Account, b.Facts.Now, b.Layer).DescribeImages(ctx, in); err == nil && len(out.Images) > 0 {
		return out, nil
	}
	b.Facts.Doubt("the bastion's image", "the account's files have none of Canonical's Ubuntu images; one is assumed to exist")
	return &ec2.DescribeImagesOutput{Images: []ec2types.Image{{ImageId: new(standInUbuntu), CreationDate: new("2000-01-01T00:00:00.000Z")}}}, nil
}

func (b bastionEC2) RunInstances(ctx context.Context, in *ec2.RunInstancesInput, _ ...func(*ec2.Options)) (*ec2.RunInstancesOutput, error) {
	if *in.ImageId != standInUbuntu {
		image, refusal := b.Image(ctx, *in.ImageId)
		fault := "does not exist"
		if image != nil {
			refusal, fault = overlay.UnavailableError(image), "is "+string(image.State)
		}
		if refusal != nil {
			return nil, failed(refusal, stepFails, report.Finding{
				Field: "spec.bastion.ami", Message: "the bastion's image " + *in.ImageId + " " + fault, Fix: "Name an image of this region, or leave ami out for Ubuntu.",
			})
		}
	}
	if err := b.KeyPairError(aws.ToString(in.KeyName)); err != nil {
		return nil, failed(err, KeyPairMissing, report.Finding{
			Field: "spec.sshKeyName", Message: fmt.Sprintf("the bastion is launched with the key pair %q, which does not exist", *in.KeyName),
		})
	}
	if err := b.audit.Authorize("", func() rights.Call { return b.audit.RunInstances(in, nil, string(in.InstanceType)) }); err != nil {
		return nil, err
	}
	b.Record(report.Create, overlay.TypeBastion, awsapi.NameTag(in.TagSpecifications[0].Tags),
		fmt.Sprintf("%s in %s", in.InstanceType, *in.NetworkInterfaces[0].SubnetId))
	return b.Launched(in), nil
}
