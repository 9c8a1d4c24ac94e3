package sim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"slices"

	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/fixtures"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	diskKeyARN = "arn:aws:kms:eu-west-1:444455556666:key/d15c"
	keyField   = "spec.blockDeviceMappings[0].ebs.kmsKeyID"
	groupTerms = "spec.securityGroupSelectorTerms"
	diskUses   = "CreateGrant, GenerateDataKeyWithoutPlaintext"
	anywhere   = "[{IpProtocol: '-1', IpRanges: [{CidrIp: 0.0.0.0/0}]}]"
	nodeRole   = "KarpenterNodeRole-orchard"

	// fixedNode is of a node group, and has the group sg-01a3.
	fixedNode = "Reservations: [{Instances: [{InstanceId: i-9, InstanceType: t3.large, State: {Name: running}, Placement: {}, SubnetId: subnet-01b2, " +
		"SecurityGroups: [{GroupId: sg-01a3}], Tags: [{Key: 'eks:cluster-name', Value: orchard}]}]}]\n"
	cniPods = `{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: aws-node, namespace: kube-system},
  spec: {template: {spec: {containers: [{name: aws-node, image: '1.dkr.ecr.eu-west-1.amazonaws.com/cni'}]}}}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: aws-node, namespace: kube-system, annotations: {%s}}}`
)

func keyedDisk(key string) string {
	return "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 40Gi, encrypted: true, kmsKeyID: '" + key + "'}}]\n"
}

func keyFact(state, principal string) string {
	return fmt.Sprintf("KeyMetadata: {KeyId: d15c, Arn: '%s', KeyState: %s}\nPolicy: {Statement: [{Effect: Allow, Action: 'kms:*', Resource: '*', Principal: {AWS: '%s'}}]}\n",
		diskKeyARN, state, demoIAM+principal)
}

// grantFact is a key whose policy admits nobody who launches, with one grant.
func grantFact(grantee, operations, more string) string {
	return keyFact("Enabled", "role/keepers") + fmt.Sprintf("Grants: [{GranteePrincipal: '%s', Operations: [%s], %s}]\n", demoIAM+grantee, operations, more)
}

func quotaFact(code string, value int) string {
	return fmt.Sprintf("Quota: {QuotaCode: %s, Value: %d}\n", code, value)
}

func groupFact(id, ingress, egress string) string {
	tags := map[string]string{"sg-01a1": "{Key: karpenter.sh/discovery, Value: orchard}"}[id]
	return fmt.Sprintf("SecurityGroups: [{GroupId: %s, GroupName: %[1]s, VpcId: vpc-01a0, Tags: [%s], IpPermissions: %s, IpPermissionsEgress: %s}]\n", id, tags, ingress, egress)
}

func tcpRule(port int, peer string) string {
	return fmt.Sprintf("[{IpProtocol: tcp, FromPort: %d, ToPort: %[1]d, %s}]", port, peer)
}

// aclFact gives some subnets an ACL that allows all after some entries. It comes first, and so is theirs.
func aclFact(subnets []string, entries ...string) string {
	var associations []string
	for _, subnet := range subnets {
		associations = append(associations, "{SubnetId: "+subnet+"}")
	}
	for _, egress := range []bool{true, false} {
		entries = append(entries, fmt.Sprintf("{RuleNumber: 900, Egress: %t, Protocol: '-1', CidrBlock: 0.0.0.0/0, RuleAction: allow}", egress))
	}
	return fmt.Sprintf("NetworkAcls: [{NetworkAclId: acl-00, Associations: [%s], Entries: [%s]}]\n", strings.Join(associations, ", "), strings.Join(entries, ", "))
}

func aclEntry(number int, action string, egress bool, protocol, cidr string) string {
	return fmt.Sprintf("{RuleNumber: %d, RuleAction: %s, Egress: %t, Protocol: '%s', CidrBlock: %s}", number, action, egress, protocol, cidr)
}

var (
	nodeSubnets  = []string{"subnet-01a1", "subnet-01a2", "subnet-01a3"}
	onlyTheVPC   = aclFact(nodeSubnets, aclEntry(10, "allow", false, "-1", "10.40.0.0/16"), aclEntry(20, "deny", false, "-1", "0.0.0.0/0"))
	allEndpoints = endpointFacts("s3", "ec2", "ecr.api", "ecr.dkr") + "\n"
)

func clusterFact(access, more string) string {
	return fmt.Sprintf(`cluster: {name: orchard, version: '1.34', endpoint: 'https://orchard.eks.example.com', certificateAuthority: {data: Y2E=}, accessConfig: {authenticationMode: API},
  resourcesVpcConfig: {vpcId: vpc-01a0, subnetIds: [subnet-01a1, subnet-01a2], clusterSecurityGroupId: sg-01a2, %s}, kubernetesNetworkConfig: {%s}}
`, access, more)
}

func publicOnly(ranges string) string {
	return clusterFact("endpointPublicAccess: true, publicAccessCidrs: ["+ranges+"]", "serviceIpv4Cidr: 10.100.0.0/16") +
		"NatGateways: [{NatGatewayId: nat-01a0, VpcId: vpc-01a0, SubnetId: subnet-01b1, State: available, NatGatewayAddresses: [{PublicIp: 203.0.113.10}]}]\n"
}

func entryFact(role, entryType string) string {
	return fmt.Sprintf("accessEntry: {principalArn: '%srole/%s', type: %s}\n", demoIAM, role, entryType)
}

func authLine(fields string) classCase {
	return classCase{spec: "role: orchard-analytics", facts: bothModes, state: awsAuthOf("[{" + fields + "}]")}
}

func awsAuthOf(mapRoles string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: aws-auth, namespace: kube-system}, data: {mapRoles: %q}}", mapRoles)
}

func init() {
	const analytics, username = "rolearn: '" + demoIAM + "role/orchard-analytics', ", "username: 'system:node:{{EC2PrivateDNSName}}', "
	const inTheVPC, fromTheCluster = "IpRanges: [{CidrIp: 10.40.0.0/16}]", "UserIdGroupPairs: [{GroupId: sg-01a2}]"
	const endpoint = "VpcEndpoints: [{VpcEndpointId: vpce-1, VpcId: vpc-01a0, ServiceName: com.amazonaws.eu-west-1.ec2, PrivateDnsEnabled: %t, Groups: [{GroupId: sg-01a3}]}]\n"
	mighty := roleWith("scaler", allowAll)
	noLinkedRoles := roleWith("scaler", allowAll, deny("iam:CreateServiceLinkedRole", ""))
	noCNI := roleWith(nodeRole, allowAll, deny("ec2:Assign*", ""))
	keyed := func(facts string) classCase {
		return classCase{spec: keyedDisk(diskKeyARN), state: karpenterAsScaler, facts: facts}
	}
	for rule, cases := range map[string][]ruleCase{
		"controller-denied": {
			fires(classCase{state: karpenterAsScaler, spec: "role: orchard-analytics", facts: roleWith("scaler", scopedPolicy()...)}, report.Error, "spec.role", "iam:PassRole", "role/orchard-analytics"),
			fires(classCase{state: karpenterAsScaler, spec: ownProfile, facts: scopedWithout("iam:PassRole")}, report.Error, "spec.instanceProfile", "iam:PassRole"),
			fires(classCase{state: karpenterAsScaler, facts: strings.Replace(roleWith("scaler", allowAll), "RolePolicyList", "PermissionsBoundary: {PermissionsBoundaryArn: 'arn:aws:iam::aws:policy/Fence'}, RolePolicyList", 1) +
				"Policies: [{Arn: 'arn:aws:iam::aws:policy/Fence', DefaultVersionId: v2, PolicyVersionList: [{VersionId: v1, Document: {Statement: [" + allowAll + "]}}, " +
				"{VersionId: v2, Document: {Statement: [{Effect: Allow, NotAction: 'ec2:CreateFleet', Resource: '*'}]}}]}]"}, report.Error, "spec", "its permissions boundary Fence"),
			silent(classCase{state: karpenterAsScaler, facts: mighty}),
			silent(classCase{state: karpenterAsScaler, spec: ownProfile, facts: scopedWithout("iam:CreateInstanceProfile")}),
		},
		"disk-key-unusable": {
			fires(classCase{spec: keyedDisk(diskKeyARN), facts: keyFact("Disabled", "root")}, report.Error, keyField, "disabled"),
			fires(classCase{spec: keyedDisk("d15c"), facts: keyFact("PendingDeletion", "root")}, report.Error, keyField, "pending deletion"),
			fires(classCase{spec: keyedDisk("alias/disks"), facts: keyFact("Disabled", "root") + "Aliases: [{AliasName: alias/disks, TargetKeyId: d15c}]"}, report.Error, keyField, "disabled"),
			fires(classCase{spec: keyedDisk(strings.Replace(diskKeyARN, "eu-west-1", "us-east-1", 1))}, report.Error, keyField, "another region"),
			fires(classCase{spec: keyedDisk(diskKeyARN), state: karpenterAsScaler, facts: mighty + keyFact("Enabled", "role/keepers")}, report.Error, keyField, "scaler", "Add to the key's policy"),
			fires(classCase{state: karpenterAsScaler, facts: roleWith("scaler", scopedPolicy()...) + keyFact("Enabled", "root") + "KmsKeyId: " + diskKeyARN},
				report.Error, "spec.blockDeviceMappings", "the account's default", "Add to a policy of the role scaler"),
			silent(classCase{spec: keyedDisk(diskKeyARN), state: karpenterAsScaler, facts: mighty + keyFact("Enabled", "root")}),
			silent(classCase{spec: keyedDisk(diskKeyARN), state: karpenterAsScaler, facts: roleWith("scaler", scopedPolicy()...) + keyFact("Enabled", "role/scaler")}),
			silent(classCase{spec: keyedDisk(diskKeyARN), facts: keyFact("Enabled", "role/keepers")}),
			silent(keyed(mighty + grantFact("role/scaler", diskUses, ""))),
			silent(keyed(mighty + grantFact("role/scaler", diskUses, "Constraints: {EncryptionContextSubset: {a: b}}"))),
			silent(keyed(mighty + grantFact("root", diskUses, ""))),
			fires(keyed(mighty+grantFact("role/other", diskUses, "")), report.Error, keyField, "No grant allows it"),
			fires(keyed(mighty+grantFact("role/scaler", "CreateGrant", "")), report.Error, keyField, "kms:GenerateDataKeyWithoutPlaintext", "No grant allows it"),
			fires(keyed(mighty+grantFact("role/other", diskUses, "")+"NextToken: more"), report.Error, keyField, "Only a grant could still allow it"),
			fires(keyed(roleWith("scaler", allowAll, deny("kms:*", ""))+grantFact("role/scaler", diskUses, "")), report.Error, keyField, "Narrow that Deny"),
			silent(classCase{spec: keyedDisk("alias/unseen"), facts: "Aliases: []"}),
			silent(classCase{spec: roomyRoot, facts: keyFact("Disabled", "root") + "KmsKeyId: " + diskKeyARN}),
			fires(classCase{spec: roomyRoot, facts: keyFact("Disabled", "root") + "EbsEncryptionByDefault: true\nKmsKeyId: " + diskKeyARN}, report.Error, "spec.blockDeviceMappings[0]", "disabled"),
		},
		"vcpu-quota": { // the demo's running instances have 18 vCPUs
			fires(classCase{pool: onlyOnDemand, facts: quotaFact("L-1216C47A", 19)}, report.Error, "spec", "NodePool general", "18 of the 19"),
			fires(classCase{pool: onlySpot, facts: quotaFact("L-34B43A08", 0)}, report.Error, "spec", "spot standard"),
			fires(classCase{pool: anyArch, facts: "Quotas: [{QuotaCode: L-1216C47A, Value: 1}, {QuotaCode: L-34B43A08}]"}, report.Warning, "spec", "not known"),
			silent(classCase{pool: onlyOnDemand, facts: quotaFact("L-1216C47A", 20)}),
			silent(classCase{pool: anyArch, facts: quotaFact("L-1216C47A", 0)}),
			silent(classCase{pool: onlyOnDemand, facts: "Quota: {QuotaCode: L-1216C47A, Value: 0, QuotaArn: 'arn:aws:servicequotas:us-east-1:444455556666:ec2/L-1216C47A'}"}),
			silent(classCase{spec: reserving, pool: onlyReserved, facts: quotaFact("L-1216C47A", 0)}),
		},
		"spot-role-missing": {
			fires(classCase{pool: onlySpot, state: karpenterAsScaler, facts: noLinkedRoles}, report.Error, "spec", "AWSServiceRoleForEC2Spot"),
			fires(classCase{pool: anyArch, state: karpenterAsScaler, facts: noLinkedRoles}, report.Warning, "spec"),
			silent(classCase{pool: onlyOnDemand, state: karpenterAsScaler, facts: noLinkedRoles}),
			silent(classCase{pool: onlySpot, state: karpenterAsScaler, facts: noLinkedRoles + spotRole}),
			silent(classCase{pool: onlySpot, state: karpenterAsScaler, facts: noLinkedRoles + "Partial: [Roles]"}),
			silent(classCase{pool: onlySpot, state: karpenterAsScaler, facts: mighty}),
			silent(classCase{pool: onlySpot}),
		},
		"no-way-out": {
			fires(classCase{facts: "NatGateways: [{NatGatewayId: nat-01a0, VpcId: vpc-01a0, SubnetId: subnet-01a1}]"}, report.Error, subnetTerm, "nat-01a0 is in subnet-01a1"),
		},
		"security-groups-block": {
			fires(classCase{facts: groupFact("sg-01a1", anywhere, "[]")}, report.Error, groupTerms, "no egress rule in sg-01a1"),
			fires(classCase{facts: groupFact("sg-01a1", anywhere, tcpRule(80, inTheVPC))}, report.Error, groupTerms, "port 443"),
			fires(classCase{facts: groupFact("sg-01a1", anywhere, tcpRule(443, inTheVPC))}, report.Warning, groupTerms, "no public IPv4 address"),
			fires(classCase{facts: groupFact("sg-01a2", tcpRule(443, fromTheCluster), anywhere)}, report.Error, groupTerms, "to sg-01a2 for TCP port 443 from sg-01a1"),
			fires(classCase{facts: groupFact("sg-01a1", "[]", anywhere)}, report.Warning, groupTerms, "10250"),
			fires(classCase{facts: fixedNode + groupFact("sg-01a3", tcpRule(53, inTheVPC), anywhere)}, report.Warning, groupTerms, "UDP port 53"),
			fires(classCase{facts: fmt.Sprintf(endpoint, true) + groupFact("sg-01a3", "[]", "[]")}, report.Error, groupTerms, "vpce-1"),
			silent(classCase{facts: fmt.Sprintf(endpoint, false) + groupFact("sg-01a3", "[]", "[]")}),
			silent(classCase{facts: groupFact("sg-01a2", tcpRule(443, "PrefixListIds: [{PrefixListId: pl-1}]"), anywhere)}),
			silent(classCase{facts: groupFact("sg-01a2", "null", "null")}),
			silent(classCase{facts: groupFact("sg-01a2", "[]", anywhere) + publicOnly("0.0.0.0/0")}),
			silent(classCase{facts: groupFact("sg-01a1", anywhere, "[]") + "Partial: [SecurityGroups]"}),
			silent(classCase{facts: fixedNode}),
		},
		"network-acl-blocks": {
			fires(classCase{facts: onlyTheVPC}, report.Error, subnetTerm, "acl-00", "rule 20 denies the answers"),
			fires(classCase{facts: onlyTheVPC + endpointFacts("s3")}, report.Warning, subnetTerm, "no endpoint for ec2"),
			fires(classCase{facts: aclFact([]string{"subnet-01b1"}, aclEntry(5, "deny", true, "6", "0.0.0.0/0"))}, report.Error, subnetTerm, "NAT gateway's subnet"),
			fires(classCase{spec: publicSubnet, facts: aclFact(nodeSubnets, aclEntry(5, "deny", false, "6", "10.40.100.0/22"))}, report.Error, subnetTerm, "API server"),
			fires(classCase{facts: fixedNode + aclFact(nodeSubnets, aclEntry(5, "deny", false, "17", "0.0.0.0/0"))}, report.Warning, subnetTerm, "UDP"),
			silent(classCase{facts: onlyTheVPC + allEndpoints}),
			silent(classCase{facts: aclFact(nodeSubnets, aclEntry(5, "deny", false, "-1", "198.51.100.0/24"))}),
		},
		"api-endpoint-out-of-reach": {
			fires(classCase{facts: publicOnly("198.51.100.0/24")}, report.Error, subnetTerm, "203.0.113.10/32"),
			fires(classCase{spec: publicSubnet, facts: publicOnly("198.51.100.0/24")}, report.Warning, subnetTerm, "at random"),
			fires(classCase{spec: dataSubnet, facts: publicOnly("0.0.0.0/0") + allEndpoints}, report.Error, subnetTerm, "no default route"),
			silent(classCase{facts: publicOnly("198.51.100.0/24, 203.0.113.0/24")}),
			silent(classCase{facts: strings.Replace(publicOnly("198.51.100.0/24"), "endpointPublicAccess", "endpointPrivateAccess: true, endpointPublicAccess", 1)}),
		},
		"role-not-admitted": {
			fires(classCase{facts: entryFact(nodeRole, "STANDARD")}, report.Error, "spec.role", "STANDARD", "EC2_LINUX"),
			fires(classCase{spec: "role: orchard-analytics", facts: documents(bothModes, entryFact("orchard-analytics", "STANDARD")), state: awsAuth("orchard-analytics")}, report.Error, "spec.role", "STANDARD"),
			fires(authLine(analytics+username), report.Error, "spec.role", "lacks the group system:nodes"),
			fires(authLine(analytics+"groups: ['system:nodes']"), report.Error, "spec.role", "lacks the username"),
			fires(authLine(strings.Replace(analytics, "role/", "role/team/", 1)+username+"groups: ['system:nodes']"), report.Warning, "spec.role", "a path"),
			silent(authLine(analytics + username + "groups: ['system:nodes']")),
			silent(classCase{facts: entryFact(nodeRole, "EC2_WINDOWS")}),
		},
		"node-lacks-rights": {
			fires(classCase{facts: noCNI + "associations: []", state: fmt.Sprintf(cniPods, "")}, report.Error, "spec.role", "CNI", "ec2:AssignPrivateIpAddresses"),
			fires(classCase{facts: noCNI, state: fmt.Sprintf(cniPods, "")}, report.Warning, "spec.role", "pod identity"),
			fires(classCase{facts: roleWith("scaler", deny("*", "")), state: fmt.Sprintf(cniPods, asScaler)}, report.Error, "spec.role", "role of its own"),
			fires(classCase{facts: roleWith(nodeRole, allowAll, deny("ecr:*", "")), state: fmt.Sprintf(cniPods, "")}, report.Error, "spec.role", "ecr:BatchGetImage"),
			fires(classCase{facts: roleWith(nodeRole, allowAll, deny("ecr:*", ""))}, report.Warning, "spec.role", "ECR"),
			silent(classCase{facts: noCNI, state: fmt.Sprintf(cniPods, asScaler)}),
			silent(classCase{facts: noCNI + "association: {namespace: kube-system, serviceAccount: aws-node, roleArn: '" + scalerARN + "'}", state: fmt.Sprintf(cniPods, "")}),
			silent(classCase{facts: noCNI}),
		},
	} {
		classRuleCases[rule] = append(classRuleCases[rule], cases...)
	}
}

func TestTheFixForAWSAuthAdmitsNodes(t *testing.T) {
	t.Parallel()
	class := classCase{spec: "role: orchard-analytics", facts: strings.Replace(bothModes, "API_AND_CONFIG_MAP", "CONFIG_MAP", 1), state: awsAuth("other")}
	_, line, _ := strings.Cut(findingsOf(class.result(t), "role-not-admitted")[0].Fix, "aws-auth: ")
	assert.Contains(t, line, "system:node:{{EC2PrivateDNSName}}")
	class.state = awsAuthOf("- " + line)
	assertSound(t, class.result(t))
}

func TestTheUsualNetworksRaiseNothing(t *testing.T) {
	t.Parallel()
	const own = "subnetSelectorTerms: [{id: subnet-01d1}]\n"
	const ipv6 = "Ipv6CidrBlockAssociationSet: [{Ipv6CidrBlock: '2001:db8:0:1::/64'}]"
	const viaNAT = "{DestinationCidrBlock: 0.0.0.0/0, NatGatewayId: nat-01a0}"
	const viaIPv6 = "{DestinationIpv6CidrBlock: '::/0', EgressOnlyInternetGatewayId: eigw-1}"
	subnet := func(more string) string {
		return "Subnets: [" + subnetFact("subnet-01d1", "a", 999, more) + "]\n" + aclFact([]string{"subnet-01d1"},
			"{RuleNumber: 1, Egress: true, Protocol: '-1', Ipv6CidrBlock: '::/0', RuleAction: allow}",
			"{RuleNumber: 1, Egress: false, Protocol: '-1', Ipv6CidrBlock: '::/0', RuleAction: allow}")
	}
	ofTheCluster := "[{IpProtocol: '-1', UserIdGroupPairs: [{GroupId: sg-01a1}, {GroupId: sg-01a2}]}]"
	groups := documents(groupFact("sg-01a1", ofTheCluster, anywhere), groupFact("sg-01a2", ofTheCluster, anywhere))
	ipv6Cluster := clusterFact("endpointPrivateAccess: true", "ipFamily: ipv6, serviceIpv6Cidr: 'fd00::/108'")
	for name, class := range map[string]classCase{
		"public":                 {spec: publicSubnet},
		"private with NAT":       {facts: fixedNode},
		"private with endpoints": {spec: own, facts: subnet("CidrBlock: 10.40.64.0/20") + allEndpoints + groupFact("sg-01a1", ofTheCluster, "[{IpProtocol: '-1', IpRanges: [{CidrIp: 10.40.0.0/16}], PrefixListIds: [{PrefixListId: pl-s3}]}]")},
		"a transit gateway":      {spec: own, facts: subnet("CidrBlock: 10.40.64.0/20") + mainRoutes("{DestinationCidrBlock: 0.0.0.0/0, TransitGatewayId: tgw-1}")},
		"dual stack":             {spec: own, facts: ipv6Cluster + subnet("CidrBlock: 10.40.64.0/20, "+ipv6) + mainRoutes(viaNAT+", "+viaIPv6)},
		"IPv6 alone":             {spec: own, facts: ipv6Cluster + subnet("Ipv6Native: true, "+ipv6) + mainRoutes(viaIPv6+", {DestinationIpv6CidrBlock: '64:ff9b::/96', NatGatewayId: nat-01a0}")},
		"shared":                 {spec: own, facts: subnet("CidrBlock: 10.40.64.0/20, OwnerId: '777788889999'") + mainRoutes("{DestinationCidrBlock: 0.0.0.0/0, NatGatewayId: nat-unseen}")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			class.state = karpenterAsScaler
			class.facts = documents(groups, roleWith("scaler", scopedPolicy()...), class.facts)
			assertSound(t, class.result(t))
		})
	}
}

func TestMachinesGetTheSameChecks(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ spec, facts, rule, field string }{
		{", rootVolume: {size: 20, encryptionKey: d15c}", keyFact("Disabled", "root"), "disk-key-unusable", "spec.rootVolume.encryptionKey"},
		{"", quotaFact("L-1216C47A", 18), "vcpu-quota", "spec.instanceType"},
	} {
		result := capaMachineResult(t, capaWith(capaLaunch(capaSound+test.spec), test.facts))
		assert.Equal(t, report.Ready, result.Verdict)
		assertFinding(t, result, test.rule, report.Error, test.field)
	}
	result := capaMachineResult(t, capaWith(capaLaunch(capaSound), onlyTheVPC))
	assertFinding(t, result, "network-acl-blocks", report.Warning, "spec.subnet", "acl-00")
}

func TestAMachineOnEKSMustBeAdmitted(t *testing.T) {
	t.Parallel()
	machine := func(entries string) report.Result {
		plane := capaControlPlane("version: v1.34, eksClusterName: orchard, accessConfig: {authenticationMode: api}, " + entries + capaAdopted)
		s := scenario{manifests: documents(capaEKSCluster, plane, capaMachine("version: v1.34.2"), capaAWSMachine(capaSound+", ami: {id: ami-0e01}"))}
		return capaMachineResult(t, capaAsScaler(s, roleWith("scaler", allowAll)))
	}
	assertFinding(t, machine(""), "role-not-admitted", report.Error, "spec.iamInstanceProfile", capaNodeRole)
	assert.Empty(t, findingsOf(machine("accessEntries: [{principalARN: '"+demoIAM+"role/"+capaNodeRole+"', type: ec2_linux}], "), "role-not-admitted"))
}

func TestNewMachinesMustAllFitTheQuota(t *testing.T) {
	t.Parallel()
	s := scenario{manifests: documents(capaCluster, capaAWSCluster(capaAdopted), capaDeployment("big", "replicas: 3", "version: v1.34.2"), capaTemplate("big", capaSound))}
	result := resultOf(t, capaWith(s, quotaFact("L-1216C47A", 22)).simulate(t), "AWSMachineTemplate", "big")
	assertFinding(t, result, "vcpu-quota", report.Warning, "spec.template.spec.instanceType", "needs 3 new nodes at once", "room for 2")
	assertSound(t, resultOf(t, capaWith(s, quotaFact("L-1216C47A", 24)).simulate(t), "AWSMachineTemplate", "big"))
}

func TestANewNetworkNeedsRoomInTheQuotas(t *testing.T) {
	t.Parallel()
	for code, test := range map[string]struct {
		enough int
		words  string
	}{"L-0263D0A3": {4, "AddressLimitExceeded"}, "L-F678F1CE": {3, "VpcLimitExceeded"}} {
		result := capaEKSResult(t, capaWith(capaEKS("version: v1.34"), quotaFact(code, test.enough-1)))
		assert.Equal(t, report.NotReady, result.Verdict)
		assertFinding(t, result, "network-quota", report.Error, "spec.network.vpc", test.words)
		assertSound(t, capaEKSResult(t, capaWith(capaEKS("version: v1.34"), quotaFact(code, test.enough))))
	}
}

func TestARolloutsSurgeMustFitTheQuota(t *testing.T) {
	t.Parallel()
	surgeWarnings := func(limit int) []report.Finding {
		input, err := fixtures.Demo(t.Context())
		require.NoError(t, err)
		require.NoError(t, input.Account.Parse(t.Context(), "quota.yaml", []byte(quotaFact("L-1216C47A", limit))))
		rep, err := sim.Plan(t.Context(), input)
		require.NoError(t, err)
		found := findingsOf(resultOf(t, rep, "EC2NodeClass", "web"), "vcpu-quota")
		return slices.DeleteFunc(found, func(finding report.Finding) bool { return !strings.Contains(finding.Message, "the rollout of") })
	}
	assert.NotEmpty(t, surgeWarnings(19))
	assert.Empty(t, surgeWarnings(40))
}

func TestUnusedReservationsLeaveATightQuotaOpen(t *testing.T) {
	t.Parallel()
	unchecked := func(limit int) string {
		return fmt.Sprint(classCase{pool: onlyOnDemand, facts: quotaFact("L-1216C47A", limit)}.result(t).Unchecked)
	}
	assert.Contains(t, unchecked(29), "use 18 of its 29 vCPUs, and unused capacity reservations hold 10 more")
	assert.NotContains(t, unchecked(30), "unused capacity reservations")
}

func TestPoolsGetTheSameChecks(t *testing.T) {
	t.Parallel()
	pool := func(facts string) report.Result {
		owner := capaObject("", "MachinePool", "many", "clusterName: fern, replicas: 2, template: {spec: {"+capaMachineSpec("AWSMachinePool", "many", "version: v1.34.2")+"}}")
		group := capaObject("infrastructure.", "AWSMachinePool", "many", "minSize: 1, maxSize: 3, awsLaunchTemplate: {"+capaSound+", rootVolume: {size: 20, encryptionKey: d15c}}")
		s := capaAsScaler(scenario{manifests: documents(capaCluster, capaAWSCluster(capaAdopted), owner, group)}, facts)
		return resultOf(t, s.simulate(t), "AWSMachinePool", "many")
	}
	usual := clusterawsadmRole(t, "default")
	const scalingRole = "role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling"
	forScaling := keyFact("Enabled", scalingRole)
	assertSound(t, pool(usual+forScaling))
	assertSound(t, pool(usual+grantFact(scalingRole, diskUses, "")))
	assertFinding(t, pool(usual+grantFact("role/other", diskUses, "")), "disk-key-unusable", report.Error, "spec.awsLaunchTemplate.rootVolume.encryptionKey", "No grant allows it")
	assertFinding(t, pool(usual+keyFact("Enabled", "root")), "disk-key-unusable", report.Warning, "spec.awsLaunchTemplate.rootVolume.encryptionKey", "AWSServiceRoleForAutoScaling")
	assertFinding(t, pool(usual+forScaling+quotaFact("L-1216C47A", 18)), "vcpu-quota", report.Error, "spec", "AWSMachinePool many")
	denied := pool(roleWith("scaler", allowAll, deny("autoscaling:*", "")) + forScaling)
	assert.Equal(t, report.NotReady, denied.Verdict)
	assertFinding(t, denied, "controller-denied", report.Error, "spec", "autoscaling:CreateAutoScalingGroup")
}
