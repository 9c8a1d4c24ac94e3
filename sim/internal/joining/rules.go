package joining

import (
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Rules are those of every kind that launches nodes.
var Rules = []*report.Rule{
	ControllerDenied, keyUnusable, quotaUsedUp, spotRoleMissing,
	noWayOut, groupsBlock, aclBlocks, endpointRefuses, roleNotAdmitted, nodeLacksRights,
}

var launchers = []string{"EC2NodeClass", "AWSMachine", "AWSMachineTemplate", "AWSMachinePool", "AWSManagedMachinePool"}

var (
	// ControllerDenied is the rule for a call that a controller's own policies do not allow.
	ControllerDenied = &report.Rule{
		ID: "controller-denied", Severity: report.Error, Kinds: append([]string{"AWSManagedControlPlane", "AWSCluster", "AWSFargateProfile"}, launchers...),
		Summary: "The controller's IAM role may not make a call that it needs",
		When: "The role's policies or its permissions boundary deny a request that the controller makes for the object, or none allows it. " +
			"Silent if the role or one of its policies is not known, or a condition that decides cannot be evaluated.",
		Fix: "Allow the call in a policy of the role.",
	}
	keyUnusable = &report.Rule{
		ID: "disk-key-unusable", Severity: report.Error, Kinds: launchers,
		Summary: "EC2 cannot use a disk's KMS key, so each instance is terminated right after its launch",
		When: "The key that a disk names, or else the account's default one for an encrypted disk, does not exist, is in another region, is not enabled or is not symmetric; " +
			"or its policy, its grants and the policies of the role that launches do not allow `kms:CreateGrant` and `kms:GenerateDataKeyWithoutPlaintext`. " +
			"A warning if the read of its grants was denied, or if they are not at hand and the role is that of auto scaling.",
		Fix: "Name an enabled, symmetric key of this region.",
	}
	quotaUsedUp = &report.Rule{
		ID: "vcpu-quota", Severity: report.Error, Kinds: launchers,
		Summary: "The account's vCPU quota leaves no room for a node",
		When: "Running instances leave less than the smallest allowed type needs, in every quota that the nodes may draw on. " +
			"A warning if one node fits and the nodes that are needed at once do not, or if only quotas that are not known are left. " +
			"Stopped instances do not count, and spot has quotas of its own.",
		Fix: "Ask for a higher quota with `aws service-quotas request-service-quota-increase`, or stop other instances.",
	}
	spotRoleMissing = &report.Rule{
		ID: "spot-role-missing", Severity: report.Error, Kinds: launchers,
		Summary: "The account lacks the service-linked role that spot instances need",
		When: "IAM has no `AWSServiceRoleForEC2Spot`, and the controller's policies do not let it create that. " +
			"A warning for a pool that may launch on demand too. Silent if those policies are not known.",
		Fix: "Run `aws iam create-service-linked-role --aws-service-name spot.amazonaws.com` once for the account.",
	}
	noWayOut = &report.Rule{
		ID: "no-way-out", Severity: report.Error, Kinds: launchers,
		Summary: "Nodes in a subnet cannot reach EC2 or ECR, so they boot and never join",
		When: "The subnet's route table, or else the VPC's main one, has no default route, a blackhole, a NAT gateway that has no way out itself, " +
			"or an internet gateway while nodes get no public address. A warning if the table has another live route out, " +
			"the VPC has some endpoints or is another account's, the user data names a proxy, or the cluster is not on EKS. " +
			"Silent with endpoints for ec2, ecr.api, ecr.dkr and s3.",
		Fix: "Route the subnet through a NAT gateway, add VPC endpoints for ec2, ecr.api, ecr.dkr and s3, or select other subnets.",
	}
	groupsBlock = &report.Rule{
		ID: "security-groups-block", Severity: report.Error, Kinds: launchers,
		Summary: "Security groups keep nodes from what they need",
		When: "The nodes' groups have no egress rule, or none for port 443; or the groups of the private API endpoint, or of the VPC's endpoint for EC2 or ECR, do not admit them. " +
			"A warning if they let nodes out to private addresses alone, if the cluster's other nodes do not admit them on port 53, " +
			"or if they do not admit the control plane on 10250. Silent where a prefix list or an unseen group may allow it.",
		Fix: "Add the rule, or give the nodes the cluster's security group.",
	}
	aclBlocks = &report.Rule{
		ID: "network-acl-blocks", Severity: report.Error, Kinds: launchers,
		Summary: "A network ACL drops what nodes send, or the answers to it",
		When: "The ACL of the nodes' subnet, of its NAT gateway's or of the private API endpoint's drops all HTTPS, or all answers on the ephemeral ports. " +
			"A warning for cluster DNS, and where endpoints or a proxy may make up for the internet. Silent for an ACL that drops only some addresses or ports.",
		Fix: "Add a rule that allows it, with a lower number than any that denies it. An ACL keeps no state, so answers need the ports 1024 to 65535.",
	}
	endpointRefuses = &report.Rule{
		ID: "api-endpoint-out-of-reach", Severity: report.Error, Kinds: launchers,
		Summary: "The cluster's only endpoint is public, and nodes cannot reach it",
		When: "The cluster has no private endpoint, and `publicAccessCidrs` leaves out the address of the nodes' NAT gateway, or the subnet has only VPC endpoints for a way out. " +
			"A warning where nodes get public addresses at random, or may use a proxy or another route.",
		Fix: "Turn on the cluster's private endpoint.",
	}
	roleNotAdmitted = &report.Rule{
		ID: "role-not-admitted", Severity: report.Error, Kinds: launchers,
		Summary: "The cluster does not let the node role in, so nodes launch and never join",
		When: "The role's access entry is not of the type `EC2_LINUX` or `EC2_WINDOWS`. Or it has none, and the authentication mode is `API`; " +
			"in other modes, `aws-auth` is in the state and lacks the role, its node username or the group `system:nodes`. " +
			"A warning for Windows nodes that get only the rights of Linux ones, and for an ARN with a path in `aws-auth`. Silent if `aws-auth` counts and was not seen.",
		Fix: "Give the role an access entry of type EC2_LINUX or EC2_WINDOWS.",
	}
	nodeLacksRights = &report.Rule{
		ID: "node-lacks-rights", Severity: report.Error, Kinds: launchers,
		Summary: "The node role may not pull from ECR, or the VPC CNI may not assign addresses",
		When: "On EKS, the node role's policies do not allow pulls from ECR; or the role that `aws-node` runs as, its own or else the node's, lacks the CNI's rights. " +
			"A warning if no image at hand shows that ECR is needed, if `aws-node` may have a role that is not seen, or if only `ec2:DescribeInstances` is missing.",
		Fix: "Attach AmazonEKSWorkerNodePolicy, AmazonEC2ContainerRegistryPullOnly and AmazonEKS_CNI_Policy to the role.",
	}
)
