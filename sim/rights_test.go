package sim_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const (
	demoIAM   = "arn:aws:iam::444455556666:"
	scalerARN = demoIAM + "role/scaler"
	allowAll  = "{Effect: Allow, Action: '*', Resource: '*'}"
)

// runsAs is a controller's Deployment, with a service account that has some annotations.
func runsAs(controller, annotations, variables string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: ops},
  spec: {template: {spec: {serviceAccountName: own, containers: [{name: controller, env: [%s]}]}}}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: own, namespace: ops, annotations: {%s}}}`, controller, variables, annotations)
}

const asScaler = "eks.amazonaws.com/role-arn: '" + scalerARN + "'"

var karpenterAsScaler = runsAs("karpenter", asScaler, "")

// roleWith gives a role one inline policy.
func roleWith(name string, statements ...string) string {
	return fmt.Sprintf("RoleDetailList: [{RoleName: %s, Arn: '%srole/%[1]s', RolePolicyList: [{PolicyName: main, PolicyDocument: {Version: '2012-10-17', Statement: [%[3]s]}}]}]\n",
		name, demoIAM, strings.Join(statements, ", "))
}

func deny(action, more string) string {
	return fmt.Sprintf("{Sid: Stop, Effect: Deny, Action: '%s', Resource: '*', %s}", action, more)
}

// scopedPolicy has the shape of the policy that Karpenter's guide recommends: each grant is tied to the cluster's tags.
func scopedPolicy() []string {
	ec2 := func(kinds ...string) string {
		for i, kind := range kinds {
			kinds[i] = "'arn:aws:ec2:eu-west-1:" + kind + "/*'"
		}
		return "[" + strings.Join(kinds, ", ") + "]"
	}
	tagged := func(side, anyValue, more string) string {
		return fmt.Sprintf("{StringEquals: {'aws:%sTag/kubernetes.io/cluster/orchard': owned, %s}, StringLike: {'aws:%[1]sTag/%[3]s': '*'}}", side, more, anyValue)
	}
	allow := func(actions, resources, condition string) string {
		return fmt.Sprintf("{Effect: Allow, Action: [%s], Resource: %s, Condition: %s}", actions, resources, condition)
	}
	const pool, class, launching = "karpenter.sh/nodepool", "karpenter.k8s.aws/ec2nodeclass", "ec2:RunInstances, ec2:CreateFleet"
	const profiles, named = "'" + demoIAM + "instance-profile/*'", "'aws:RequestTag/eks:eks-cluster-name': orchard"
	made := ec2("*:fleet", "*:instance", "*:volume", "*:network-interface", "*:launch-template", "*:spot-instances-request")
	return []string{
		allow(launching, ec2(":image", ":snapshot", "*:security-group", "*:subnet", "*:capacity-reservation", "*:placement-group"), "{}"),
		allow(launching, ec2("*:launch-template"), tagged("Resource", pool, "")),
		allow(launching+", ec2:CreateLaunchTemplate", made, tagged("Request", pool, named)),
		allow("ec2:CreateTags", made, tagged("Request", pool, "'ec2:CreateAction': [RunInstances, CreateFleet, CreateLaunchTemplate]")),
		allow("ec2:DescribeImages, ec2:DescribeInstances, ec2:DescribeInstanceTypeOfferings, ec2:DescribeInstanceTypes, ec2:DescribeLaunchTemplates, "+
			"ec2:DescribeSecurityGroups, ec2:DescribeSubnets, ec2:DescribeCapacityReservations, ec2:DescribePlacementGroups",
			"'*'", "{StringEquals: {'aws:RequestedRegion': eu-west-1}}"),
		allow("ssm:GetParameter", "'arn:aws:ssm:eu-west-1::parameter/aws/service/*'", "{}"),
		allow("iam:PassRole", "'"+demoIAM+"role/KarpenterNodeRole-orchard'", "{StringEquals: {'iam:PassedToService': [ec2.amazonaws.com, ec2.amazonaws.com.cn]}}"),
		allow("iam:CreateInstanceProfile", profiles, tagged("Request", class, named+", 'aws:RequestTag/topology.kubernetes.io/region': eu-west-1")),
		allow("iam:TagInstanceProfile", profiles, tagged("Resource", class, named)),
		allow("iam:AddRoleToInstanceProfile", profiles, tagged("Resource", class, "")),
		allow("iam:GetInstanceProfile", profiles, "{}"),
		allow("eks:DescribeCluster", "'arn:aws:eks:eu-west-1:444455556666:cluster/orchard'", "{}"),
	}
}

func scopedWithout(action string) string {
	policy := roleWith("scaler", scopedPolicy()...)
	return regexp.MustCompile(action+`\b`).ReplaceAllString(policy, "none:Nothing")
}

const (
	onlySpot     = "{key: karpenter.sh/capacity-type, operator: In, values: [spot]}"
	onlyOnDemand = "{key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}"
	spotRole     = "Roles: [{RoleName: AWSServiceRoleForEC2Spot}]\n"
	ownProfile   = "role: null\ninstanceProfile: orchard-nodes\n"
)

func openOf(result report.Result) []report.Unchecked {
	return slices.DeleteFunc(slices.Clone(result.Unchecked), func(entry report.Unchecked) bool { return entry.Always })
}

func TestKarpentersRecommendedPolicyRaisesNothing(t *testing.T) {
	t.Parallel()
	for _, class := range []classCase{
		{}, {pool: anyArch}, {pool: onlySpot}, {spec: ownProfile, pool: onlyOnDemand}, {spec: rocket + "tags: {team: web}"},
		{spec: reserving, pool: onlyReserved}, {spec: "placementGroupSelector: {name: orchard-spread}"},
	} {
		class.state = karpenterAsScaler
		class.facts = spotRole + roleWith("scaler", scopedPolicy()...)
		result := class.result(t)
		assertSound(t, result)
		assert.Empty(t, openOf(result), "%+v", class.spec)
	}
}

func TestEachActionThatKarpenterNeedsIsMissed(t *testing.T) {
	t.Parallel()
	const validation, profile = "ValidationSucceeded", "InstanceProfileReady"
	for action, want := range map[string]struct{ condition, status string }{
		"ec2:CreateLaunchTemplate":     {validation, "False/CreateLaunchTemplateAuthCheckFailed"},
		"ec2:CreateTags":               {validation, "False/CreateLaunchTemplateAuthCheckFailed"},
		"ec2:DescribeLaunchTemplates":  {validation, "False/CreateLaunchTemplateAuthCheckFailed"},
		"ec2:CreateFleet":              {validation, "False/CreateFleetAuthCheckFailed"},
		"ec2:RunInstances":             {validation, "False/RunInstancesAuthCheckFailed"},
		"eks:DescribeCluster":          {validation, "False/ClusterCIDRResolutionFailed"},
		"ec2:DescribeSubnets":          {"SubnetsReady", "Unknown"},
		"ec2:DescribeSecurityGroups":   {"SecurityGroupsReady", "Unknown"},
		"ec2:DescribeImages":           {"AMIsReady", "Unknown"},
		"ssm:GetParameter":             {"AMIsReady", ""},
		"iam:PassRole":                 {profile, "Unknown"},
		"iam:GetInstanceProfile":       {profile, "Unknown"},
		"iam:CreateInstanceProfile":    {profile, "Unknown"},
		"iam:TagInstanceProfile":       {profile, "Unknown"},
		"iam:AddRoleToInstanceProfile": {profile, "Unknown"},
	} {
		t.Run(action, func(t *testing.T) {
			t.Parallel()
			result := classCase{state: karpenterAsScaler, facts: scopedWithout(action)}.result(t)
			assert.Equal(t, report.NotReady, result.Verdict)
			assert.Contains(t, conditionOf(result, want.condition), want.status)
			require.Len(t, result.Findings, 1)
			finding := result.Findings[0]
			assert.Equal(t, "controller-denied", finding.Rule)
			assert.Equal(t, want.condition, finding.Condition)
			assert.Contains(t, finding.Message, "the role scaler may not call "+action)
		})
	}
}

func TestTheFixOfADenialAllowsTheCall(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"ec2:CreateFleet", "ec2:RunInstances", "ec2:CreateTags", "iam:PassRole", "iam:CreateInstanceProfile"} {
		broken := classCase{state: karpenterAsScaler, pool: anyArch, facts: spotRole + scopedWithout(action)}
		_, statement, _ := strings.Cut(findingsOf(broken.result(t), "controller-denied")[0].Fix, "scaler: ")
		broken.facts = strings.Replace(broken.facts, "Statement: [", "Statement: ["+statement+", ", 1)
		assertSound(t, broken.result(t))
	}
}

func TestWhichRoleTheControllerHas(t *testing.T) {
	t.Parallel()
	const association = "association: {namespace: ops, serviceAccount: own, roleArn: '%s'}\n"
	powerless := roleWith("scaler", deny("ec2:CreateFleet", ""), allowAll)
	for name, test := range map[string]struct {
		classCase
		open string
	}{
		"an annotation":          {classCase{state: karpenterAsScaler, facts: powerless}, ""},
		"an association":         {classCase{state: runsAs("karpenter", "", ""), facts: powerless + fmt.Sprintf(association, scalerARN)}, ""},
		"an association wins":    {classCase{state: karpenterAsScaler, facts: powerless + fmt.Sprintf(association, demoIAM+"role/other")}, "RoleDetailList"},
		"one that is only named": {classCase{state: karpenterAsScaler, facts: powerless + "associations: [{namespace: ops, serviceAccount: own}]"}, "describe-pod-identity-association"},
		"keys of its own":        {classCase{state: runsAs("karpenter", asScaler, "{name: AWS_ACCESS_KEY_ID, value: dummy}"), facts: powerless}, "credentials of its own"},
		"another account's":      {classCase{state: strings.Replace(karpenterAsScaler, "444455556666", "777788889999", 1), facts: powerless}, "another account"},
		"no service account":     {classCase{state: karpenterWith(""), facts: powerless}, "ServiceAccount kube-system/default"},
		"no Deployment":          {classCase{facts: powerless}, "the Deployment karpenter"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := test.result(t)
			if test.open == "" {
				assert.Equal(t, report.NotReady, result.Verdict)
				return
			}
			assertSound(t, result)
			assert.Contains(t, fmt.Sprint(openOf(result)), test.open)
		})
	}
}

func TestWhatTheEvaluatorCannotTellIsUnchecked(t *testing.T) {
	t.Parallel()
	for facts, want := range map[string]string{
		roleWith("scaler", allowAll, deny("ec2:*", "Condition: {StringNotEquals: {'aws:SourceVpc': vpc-1}}")):            "aws:SourceVpc",
		roleWith("scaler", allowAll, deny("ec2:RunInstances", "Condition: {StringLike: {'ec2:InstanceType': 't3.*'}}")):  "ec2:InstanceType",
		"RoleDetailList: [{RoleName: scaler, AttachedManagedPolicies: [{PolicyArn: 'arn:aws:iam::aws:policy/Unseen'}]}]": "the policy Unseen is not known",
	} {
		result := classCase{state: karpenterAsScaler, facts: spotRole + facts, pool: onlyIntel}.result(t)
		assertSound(t, result)
		assert.Contains(t, fmt.Sprint(openOf(result)), want)
	}
}

func TestALaunchCanBeDeniedThoughTheDryRunsPass(t *testing.T) {
	t.Parallel()
	facts := roleWith("scaler", allowAll, deny("ec2:CreateFleet", "Condition: {StringEquals: {'aws:RequestTag/karpenter.sh/nodepool': general}}"))
	result := classCase{state: karpenterAsScaler, facts: facts, pool: onlyOnDemand}.result(t)
	assert.Equal(t, report.Ready, result.Verdict)
	assertFinding(t, result, "controller-denied", report.Error, "spec", `statement "Stop" of the policy main denies it`, `"general"`)
}

// clusterawsadmRole has the policies that clusterawsadm gives CAPA's controllers, in one of its own examples.
func clusterawsadmRole(t *testing.T, example string) string {
	t.Helper()
	folder := moduleFolder(t, "sigs.k8s.io/cluster-api-provider-aws/v2")
	text, err := os.ReadFile(filepath.Join(folder, "cmd/clusterawsadm/cloudformation/bootstrap/fixtures", example+".yaml"))
	require.NoError(t, err)
	var stack map[string]any
	require.NoError(t, yaml.Unmarshal(text, &stack))
	var policies []any
	for _, name := range []string{"AWSIAMManagedPolicyControllers", "AWSIAMManagedPolicyControllersEKS"} {
		policies = append(policies, map[string]any{"PolicyName": name, "PolicyDocument": fieldpath.Get(stack, "Resources."+name+".Properties.PolicyDocument")})
	}
	return asYAML(t, map[string]any{"RoleDetailList": []any{map[string]any{"RoleName": "scaler", "RolePolicyList": policies}}})
}

const capaNodeRole = "nodes.cluster-api-provider-aws.sigs.k8s.io"

func capaAsScaler(s scenario, facts string) scenario {
	s.state = runsAs("capa-controller-manager", asScaler, "")
	s.facts = documents(fmt.Sprintf("InstanceProfiles: [{InstanceProfileName: grove-nodes, Roles: [{RoleName: %s, Arn: '%srole/%[1]s'}]}]", capaNodeRole, demoIAM), facts)
	return s
}

func TestClusterawsadmsPoliciesRaiseNothing(t *testing.T) {
	t.Parallel()
	usual := clusterawsadmRole(t, "default")
	for _, result := range []report.Result{
		capaMachineResult(t, capaAsScaler(capaLaunch(capaSound), usual)),
		capaMachineResult(t, capaAsScaler(capaLaunch(capaSound+", spotMarketOptions: {}, rootVolume: {size: 20, encrypted: true}"), usual)),
		capaMachineResult(t, capaAsScaler(capaLaunch(capaSound+", cloudInit: {secureSecretsBackend: ssm-parameter-store}"), clusterawsadmRole(t, "with_ssm_secret_backend"))),
		capaEKSResult(t, capaAsScaler(capaEKS("version: v1.34"), usual)),
	} {
		assertSound(t, result)
		assert.NotRegexp(t, "IAM permissions|may call", fmt.Sprint(openOf(result)))
	}
}

func TestEachActionThatCAPANeedsIsMissed(t *testing.T) {
	t.Parallel()
	usual := clusterawsadmRole(t, "default")
	without := func(action string) string { return strings.ReplaceAll(usual, action+"\n", "none:Nothing\n") }
	for action, field := range map[string]string{"ec2:RunInstances": "spec", "ec2:CreateTags": "spec", "secretsmanager:CreateSecret": "spec.cloudInit"} {
		launch := capaLaunch(capaSound + ", additionalSecurityGroups: [{id: sg-01a1}]")
		launch.manifests = strings.Replace(launch.manifests, "kind: AWSCluster\nmetadata: {", "kind: AWSCluster\nmetadata: {annotations: {cluster.x-k8s.io/managed-by: other}, ", 1)
		launch.manifests = strings.Replace(launch.manifests, "instanceType:", "subnet: {id: subnet-01a1}, instanceType:", 1)
		result := capaMachineResult(t, capaAsScaler(launch, without(action)))
		assert.Equal(t, report.NotReady, result.Verdict, action)
		assertFinding(t, result, "controller-denied", report.Error, field, action)
	}
	for _, action := range []string{
		"ec2:CreateVpc", "ec2:CreateSubnet", "ec2:CreateInternetGateway", "ec2:AttachInternetGateway", "ec2:AllocateAddress", "ec2:CreateNatGateway",
		"ec2:CreateRouteTable", "ec2:CreateRoute", "ec2:AssociateRouteTable", "ec2:CreateSecurityGroup", "eks:CreateCluster", "iam:PassRole",
	} {
		result := capaEKSResult(t, capaAsScaler(capaEKS("version: v1.34"), without(action)))
		assert.Equal(t, report.NotReady, result.Verdict, action)
		assertFinding(t, result, "controller-denied", report.Error, "spec", action)
	}
}

func TestCAPAMayPassOnlyItsOwnRoles(t *testing.T) {
	t.Parallel()
	result := capaMachineResult(t, capaAsScaler(capaLaunch("instanceType: m6i.large, iamInstanceProfile: orchard-nodes"), clusterawsadmRole(t, "default")))
	assert.Equal(t, "False/InstanceProvisionFailed", conditionOf(result, "InstanceReady"))
	assertFinding(t, result, "controller-denied", report.Error, "spec.iamInstanceProfile", "iam:PassRole", "role/KarpenterNodeRole-orchard")
}

func TestCAPAActsAsTheRoleOfItsIdentity(t *testing.T) {
	t.Parallel()
	s := capaEKS("version: v1.34, identityRef: {kind: AWSClusterRoleIdentity, name: team}")
	s.state = capaObject("infrastructure.", "AWSClusterRoleIdentity", "team", "roleARN: '"+scalerARN+"'")
	s.facts = roleWith("scaler", allowAll, deny("ec2:CreateVpc", ""))
	assertFinding(t, capaEKSResult(t, s), "controller-denied", report.Error, "spec", "the role scaler may not call ec2:CreateVpc")
}

func TestWhatAnAWSClusterNeedsIsMissed(t *testing.T) {
	t.Parallel()
	cluster := func(role string) report.Result {
		s := scenario{manifests: documents(capaCluster, capaAWSCluster("bastion: {enabled: true}, sshKeyName: ''"))}
		return resultOf(t, capaAsScaler(s, role).simulate(t), "AWSCluster", "fern")
	}
	assertSound(t, cluster(clusterawsadmRole(t, "default")))
	for _, action := range []string{"ec2:DescribeSubnets", "ec2:DescribeSecurityGroups", "ec2:RunInstances", "elasticloadbalancing:CreateLoadBalancer"} {
		denied := cluster(roleWith("scaler", allowAll, deny(action, "")))
		assert.Equal(t, report.NotReady, denied.Verdict, action)
		assertFinding(t, denied, "controller-denied", report.Error, "spec", action)
	}
}
