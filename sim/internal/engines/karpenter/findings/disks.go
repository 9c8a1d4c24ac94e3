package findings

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	v1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	mappingsField = "spec.blockDeviceMappings"
	// Bottlerocket keeps its system on the first of these, and images and pods on the second.
	systemDevice, dataDevice = "/dev/xvda", "/dev/xvdb"
	systemDeviceGiB          = 4
)

// gibibytes rounds up, as the launch template does. It is 0 if the mapping gives no size.
func gibibytes(mapping *v1.BlockDeviceMapping) int32 {
	if mapping.EBS == nil || mapping.EBS.VolumeSize == nil {
		return 0
	}
	return int32(math.Ceil(mapping.EBS.VolumeSize.AsApproximateFloat64() / (1 << 30)))
}

// imagesInUse leaves out those that none of the class's pools can boot.
func (c *checker) imagesInUse(ctx context.Context) []ec2types.Image {
	images := c.images()
	if len(c.Pools) == 0 {
		return images
	}
	used := map[string]bool{}
	for _, pool := range c.Pools {
		for _, t := range c.Launchable(ctx, pool) {
			used[c.ImageFor(t)] = true
		}
	}
	if !c.Cluster.KnowsAllTypes() || len(c.Status.Subnets) == 0 {
		for _, image := range c.Status.AMIs {
			used[image.ID] = used[image.ID] || slices.ContainsFunc(c.Pools, func(pool *controller.Pool) bool {
				return pool.Requirements.Intersects(scheduling.NewNodeSelectorRequirements(image.Requirements...)) == nil
			})
		}
	}
	return slices.DeleteFunc(images, func(image ec2types.Image) bool { return !used[*image.ImageId] })
}

func imageDisk(image ec2types.Image, device string) *ec2types.EbsBlockDevice {
	for _, mapping := range image.BlockDeviceMappings {
		if aws.ToString(mapping.DeviceName) == device {
			return mapping.Ebs
		}
	}
	return nil
}

var volumeTooSmall = &rule{
	Rule: report.Rule{
		ID: "volume-too-small", Severity: report.Error,
		Summary: "A volume is smaller than the snapshot that it is made from, so EC2 refuses every launch",
		When: "A mapping, or with none the family's default, is below the image's size for that device, or below its own `snapshotID`. " +
			"Sizes round up to GiB, so `50G` is 47. Silent if the class has pools and none can use that image.",
		Fix: "Raise volumeSize.",
	},
	check: func(ctx context.Context, c *checker) {
		mappings, images := c.Spec.BlockDeviceMappings, c.imagesInUse(ctx)
		if len(mappings) == 0 {
			mappings = c.DefaultMappings()
		}
		for i, mapping := range mappings {
			size, device := gibibytes(mapping), aws.ToString(mapping.DeviceName)
			needed, source := c.neededSize(mapping, images)
			if size == 0 || size >= needed {
				continue
			}
			finding := report.Finding{
				Field:   fieldpath.Index(mappingsField, i) + ".ebs.volumeSize",
				Message: fmt.Sprintf("%s is %d GiB, but %s needs %d GiB, so EC2 refuses every launch", device, size, source, needed),
				Fix:     fmt.Sprintf("Set volumeSize to %dGi or more.", needed),
			}
			if len(c.Spec.BlockDeviceMappings) == 0 {
				finding.Field, finding.Message = mappingsField, fmt.Sprintf("by %s's default, %s", c.AMIFamily(), finding.Message)
				finding.Fix = fmt.Sprintf("Add a mapping for %s with a volumeSize of %dGi or more.", device, needed)
			}
			if mapping.EBS.SnapshotID == nil && c.mayChooseOtherImages() {
				finding.Severity, finding.Message = report.Warning, finding.Message+", unless a newer image that is not at hand is chosen"
			}
			c.raise(finding)
		}
	},
}

// mayChooseOtherImages reports whether an image that the account does not show could win over those that it does.
func (c *checker) mayChooseOtherImages() bool {
	terms := c.Spec.AMISelectorTerms
	pinned := len(terms) == 1 && (terms[0].ID != "" || terms[0].Alias != "" || terms[0].SSMParameter != "")
	outcome := c.Outcome(v1.ConditionTypeAMIsReady)
	return outcome.Incomplete && !outcome.StoodIn && !pinned
}

// neededSize returns the largest snapshot that a mapping may be made from, and what that belongs to.
func (c *checker) neededSize(mapping *v1.BlockDeviceMapping, images []ec2types.Image) (needed int32, source string) {
	snapshotSize := func(id *string) int32 {
		snapshot, ok := c.facts.Snapshots.Get(aws.ToString(id))
		if !ok {
			c.Object.Unchecked("the size of the snapshot behind "+aws.ToString(mapping.DeviceName), "the account gives none: add the output of `aws ec2 describe-snapshots` with --account")
		}
		return aws.ToInt32(snapshot.VolumeSize)
	}
	if mapping.EBS != nil && mapping.EBS.SnapshotID != nil {
		return snapshotSize(mapping.EBS.SnapshotID), *mapping.EBS.SnapshotID
	}
	for _, image := range images {
		disk := imageDisk(image, aws.ToString(mapping.DeviceName))
		if len(image.BlockDeviceMappings) == 0 {
			c.Object.Unchecked("the disks of "+*image.ImageId, "the account gives the image no BlockDeviceMappings")
		}
		if disk == nil {
			continue
		}
		size := aws.ToInt32(disk.VolumeSize)
		if size == 0 {
			size = snapshotSize(disk.SnapshotId)
		}
		if size > needed {
			needed, source = size, spellImage(image)
		}
	}
	return needed, source
}

var wrongDevice = &rule{
	Rule: report.Rule{
		ID: "wrong-device", Severity: report.Warning,
		Summary: "The mapping that is meant for the root disk sizes another device",
		When: "A mapping is `rootVolume`, `/dev/xvda` or `/dev/sda1`, and none has the image's root device; " +
			"or Bottlerocket has a larger `/dev/xvda` and no `/dev/xvdb`. Silent for an extra data disk.",
		Fix: "Use the device that the message names.",
	},
	check: func(ctx context.Context, c *checker) {
		mappings := c.Spec.BlockDeviceMappings
		indexOf := func(device string) int {
			return slices.IndexFunc(mappings, func(m *v1.BlockDeviceMapping) bool { return aws.ToString(m.DeviceName) == device })
		}
		if system := indexOf(systemDevice); c.AMIFamily() == v1.AMIFamilyBottlerocket && system >= 0 && gibibytes(mappings[system]) > systemDeviceGiB && indexOf(dataDevice) < 0 {
			c.raise(report.Finding{
				Field:   fieldpath.Index(mappingsField, system) + ".deviceName",
				Message: fmt.Sprintf("Bottlerocket keeps images and pods on %s, so the %d GiB on %s go unused", dataDevice, gibibytes(mappings[system]), systemDevice),
				Fix:     "Put the size on a mapping for " + dataDevice + ".",
			})
		}
		reported := map[string]bool{}
		for _, image := range c.imagesInUse(ctx) {
			root := aws.ToString(image.RootDeviceName)
			meant := slices.IndexFunc(mappings, func(m *v1.BlockDeviceMapping) bool {
				device := aws.ToString(m.DeviceName)
				return (m.RootVolume || device == systemDevice || device == "/dev/sda1") && imageDisk(image, device) == nil
			})
			if root == "" || meant < 0 || indexOf(root) >= 0 || reported[root] {
				continue
			}
			reported[root] = true
			c.raise(report.Finding{
				Field:   fieldpath.Index(mappingsField, meant) + ".deviceName",
				Message: fmt.Sprintf("%s boots from %s, so %s is only an extra disk, and the root keeps the image's size", spellImage(image), root, aws.ToString(mappings[meant].DeviceName)),
				Fix:     "Set deviceName to " + root + ".",
			})
		}
	},
}
