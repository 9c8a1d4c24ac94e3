package terraform

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
)

const today = `
Account: '111111111111'
Vpcs: [{VpcId: vpc-1, CidrBlock: 10.0.0.0/16}]
Subnets:
- {SubnetId: subnet-1, VpcId: vpc-1, AvailabilityZone: eu-west-1a, AvailabilityZoneId: euw1-az1, AvailableIpAddressCount: 7, Tags: [{Key: by-hand, Value: x}]}
RouteTables:
- RouteTableId: rtb-1
  VpcId: vpc-1
  Associations: [{SubnetId: subnet-1}]
  Routes: [{DestinationCidrBlock: 0.0.0.0/0, NatGatewayId: nat-1, State: active}]
NatGateways: [{NatGatewayId: nat-1}]
SecurityGroups:
- GroupId: sg-1
  GroupName: nodes
  IpPermissions: [{IpProtocol: tcp, FromPort: 443, ToPort: 443, IpRanges: [{CidrIp: 10.0.0.0/8}, {CidrIp: 192.168.0.0/16}]}]
NetworkAcls: [{NetworkAclId: acl-1, VpcId: vpc-1, IsDefault: true, Associations: [{SubnetId: subnet-1}]}]
Roles: [{RoleName: node}]
InstanceProfiles: [{InstanceProfileName: nodes, Roles: [{RoleName: node}]}]
RoleDetailList: [{RoleName: node, AttachedManagedPolicies: [{PolicyArn: a}, {PolicyArn: b}]}]
KeyMetadata: {KeyId: k1, KeyState: Enabled}
`

// planOf spells a plan. Each change is an address, a space, and its keys in YAML. config is the root module's.
func planOf(config string, changes ...string) string {
	var entries []string
	for _, change := range changes {
		address, keys, _ := strings.Cut(change, " ")
		own, module := address, ""
		if steps := strings.Split(address, "."); steps[0] == "module" {
			module = strings.Join(steps[:2], ".")
			own = strings.Join(steps[2:], ".")
		}
		kind, name, _ := strings.Cut(own, ".")
		name, key, _ := strings.Cut(strings.TrimSuffix(name, "]"), "[")
		entries = append(entries, fmt.Sprintf("{address: '%s', module_address: '%s', type: %s, name: %s, index: %s, change: {%s}}", address, module, kind, name, key, keys))
	}
	return "{format_version: '1.2', configuration: {" + config + "}, resource_changes: [" + strings.Join(entries, ", ") + "]}"
}

// laidOver also checks that the account itself stays as it is.
func laidOver(t *testing.T, facts, file string) *account.Draft {
	t.Helper()
	text, err := yaml.YAMLToJSON([]byte(file))
	require.NoError(t, err)
	contents, err := Read(t.Context(), "111111111111", File{"plan.json", text})
	require.NoError(t, err)
	base := account.New()
	require.NoError(t, base.Parse(t.Context(), "facts", []byte(facts)))
	before, err := base.Documents()
	require.NoError(t, err)
	names := func(word string) bool { return word == "use" || word == "/image" }
	draft := base.With(names, contents.Forecast.Known...).With(names, contents.Forecast.Steps...)
	after, err := base.Documents()
	require.NoError(t, err)
	require.Equal(t, before, after)
	return draft
}

// at returns what a path of keys and indexes leads to in an account's main document, in YAML's flow style without quotes.
func at(t *testing.T, draft *account.Draft, path ...any) string {
	t.Helper()
	documents, err := draft.Documents()
	require.NoError(t, err)
	var value any = documents[0]
	for _, step := range path {
		if index, isIndex := step.(int); isIndex {
			require.Greater(t, len(value.([]any)), index, path)
			value = value.([]any)[index]
		} else {
			value = value.(map[string]any)[step.(string)]
		}
	}
	return strings.ReplaceAll(fmt.Sprint(value), "map", "")
}

func TestChangesAreLaidOverTheAccount(t *testing.T) {
	t.Parallel()
	const rule = "{security_group_id: sg-1, type: ingress, protocol: '6', from_port: 443, to_port: 443, cidr_blocks: [10.0.0.0/8]}"
	for name, c := range map[string]struct {
		changes []string
		path    []any
		want    string
	}{
		"tags that Terraform does not manage stay": {
			[]string{"aws_subnet.a actions: [update], before: {id: subnet-1, tags_all: {old: x}}, after: {id: subnet-1, tags_all: {new: z}}"},
			[]any{"Subnets", 0, "Tags"}, "[[Key:by-hand Value:x] [Key:new Value:z]]",
		},
		"a new subnet has its zone's id": {
			[]string{"aws_subnet.b actions: [create], after: {vpc_id: vpc-1, cidr_block: 10.0.1.0/24, availability_zone: eu-west-1a}, after_unknown: {id: true}"},
			[]any{"Subnets", 1, "AvailabilityZoneId"}, "euw1-az1",
		},
		"the route to a deleted gateway is a blackhole": {
			[]string{"aws_nat_gateway.a actions: [delete], before: {id: nat-1}"},
			[]any{"RouteTables", 0, "Routes", 0, "State"}, "blackhole",
		},
		"a route gets another target": {
			[]string{"aws_route_table.a actions: [update], before: {id: rtb-1, route: [{cidr_block: 0.0.0.0/0, nat_gateway_id: nat-1}]}, " +
				"after: {id: rtb-1, route: [{cidr_block: 0.0.0.0/0, transit_gateway_id: tgw-1}]}"},
			[]any{"RouteTables", 0, "Routes"}, "[[DestinationCidrBlock:0.0.0.0/0 State:active TransitGatewayId:tgw-1]]",
		},
		"a gateway endpoint adds its route": {
			[]string{"aws_vpc_endpoint.s3 actions: [create], after: {id: vpce-1, vpc_id: vpc-1, service_name: s3, route_table_ids: [rtb-1]}"},
			[]any{"RouteTables", 0, "Routes", 1, "GatewayId"}, "vpce-1",
		},
		"a rule takes only its own range away": {
			[]string{"aws_security_group_rule.a actions: [delete], before: " + rule},
			[]any{"SecurityGroups", 0, "IpPermissions", 0, "IpRanges"}, "[[CidrIp:192.168.0.0/16]]",
		},
		"a rule moves to another kind of resource": {
			[]string{
				"aws_vpc_security_group_ingress_rule.a actions: [create], after: {security_group_id: sg-1, ip_protocol: tcp, from_port: 443, to_port: 443, cidr_ipv4: 10.0.0.0/8}",
				"aws_security_group_rule.a actions: [delete], before: " + rule,
			},
			[]any{"SecurityGroups", 0, "IpPermissions", 1, "IpRanges"}, "[[CidrIp:10.0.0.0/8]]",
		},
		"a subnet leaves the default ACL": {
			[]string{"aws_network_acl.a actions: [create], after: {id: acl-2, vpc_id: vpc-1, subnet_ids: [subnet-1]}"},
			[]any{"NetworkAcls", 1, "Associations"}, "[[NetworkAclId:acl-2 SubnetId:subnet-1]]",
		},
		"an ACL gets a rule": {
			[]string{"aws_network_acl_rule.a actions: [create], after: {network_acl_id: acl-1, rule_number: 5, rule_action: deny, protocol: tcp, from_port: 443, to_port: 443}"},
			[]any{"NetworkAcls", 0, "Entries", 0, "PortRange"}, "[From:443 To:443]",
		},
		"attachments trade places": {
			[]string{
				"aws_iam_role_policy_attachment.a[0] actions: [delete, create], before: {role: node, policy_arn: a}, after: {role: node, policy_arn: b}",
				"aws_iam_role_policy_attachment.a[1] actions: [delete, create], before: {role: node, policy_arn: b}, after: {role: node, policy_arn: c}",
			},
			[]any{"RoleDetailList", 0, "AttachedManagedPolicies"}, "[[PolicyArn:b PolicyName:b] [PolicyArn:c PolicyName:c]]",
		},
		"a profile gets another role": {
			[]string{"aws_iam_instance_profile.a actions: [update], before: {name: nodes, role: node}, after: {name: nodes, role: other}"},
			[]any{"InstanceProfiles", 0, "Roles", 0, "RoleName"}, "other",
		},
		"only a parameter that is named enters": {
			[]string{
				"aws_ssm_parameter.a actions: [create], after: {name: /image, type: String, value: ami-0abc}",
				"aws_ssm_parameter.b actions: [create], after: {name: /a-token, type: String, value: hush}",
			},
			[]any{"Parameters"}, "[[Name:/image Type:String Value:ami-0abc Version:0]]",
		},
		"a resource of another region is left out": {
			[]string{
				"aws_vpc.a actions: [create], after: {region: us-east-1, cidr_block: 10.9.0.0/16}, after_unknown: {id: true}",
				"aws_vpc.b actions: [no-op], before: {region: eu-west-1, id: vpc-1}",
			},
			[]any{"Vpcs"}, "[[CidrBlock:10.0.0.0/16 VpcId:vpc-1]]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			draft := laidOver(t, today, planOf("", c.changes...))
			assert.Equal(t, c.want, at(t, draft, c.path...))
			assert.Empty(t, draft.Doubts)
		})
	}
}

func TestADeletedKeyWaitsForItsDeletion(t *testing.T) {
	t.Parallel()
	key, _ := laidOver(t, today, planOf("", "aws_kms_key.a actions: [delete], before: {id: k1}")).Keys.Get("k1")
	assert.EqualValues(t, "PendingDeletion", key.KeyState)
}

func TestGrantsComeAndGo(t *testing.T) {
	t.Parallel()
	const granted = today + "Grants: [{GrantId: g1}, {GrantId: g2}]"
	const create = "aws_kms_grant.a actions: [create], after: {key_id: k1, grantee_principal: scaler, operations: [CreateGrant]}"

	known, _ := laidOver(t, granted, planOf("", create, "aws_kms_grant.b actions: [delete], before: {key_id: k1, grant_id: g1}")).KeyGrants.Get("k1")
	require.Len(t, known.Grants, 2)
	assert.Equal(t, "g2", *known.Grants[0].GrantId)
	assert.Equal(t, "scaler", *known.Grants[1].GranteePrincipal)
	assert.False(t, known.Partial)

	known, _ = laidOver(t, today, planOf("", create)).KeyGrants.Get("k1")
	assert.True(t, known.Partial, "the key's other grants were not captured")
}

func TestADeletedGrantThatWasNotCapturedLeavesNodesUndecided(t *testing.T) {
	t.Parallel()
	plan := planOf("", "aws_kms_grant.b actions: [delete], before: {key_id: k1, grant_id: g1}")

	doubts := laidOver(t, today, plan).Doubts
	require.Len(t, doubts, 1)
	assert.True(t, doubts[0].OfNodes)
	assert.Empty(t, laidOver(t, today+"Grants: [{GrantId: g1}]", plan).Doubts)
}

func TestDefaultTagsJoinWhereTheProviderLeavesThemOpen(t *testing.T) {
	t.Parallel()
	const config = "provider_config: {aws: {expressions: {default_tags: [{tags: {constant_value: {use: nodes}}}]}}}, " +
		"root_module: {resources: [{type: aws_subnet, name: a, provider_config_key: aws}]}"
	draft := laidOver(t, today, planOf(config, "aws_subnet.a actions: [update], before: {id: subnet-1}, after: {id: subnet-1, tags: {a: ''}}, after_unknown: {tags_all: true}"))
	assert.Equal(t, "[[Key:a Value:] [Key:by-hand Value:x] [Key:use Value:nodes]]", at(t, draft, "Subnets", 0, "Tags"))
}

func TestUnknownIDsAreFollowedOnlyToOneCandidate(t *testing.T) {
	t.Parallel()
	config := func(references string) string {
		return `root_module: {module_calls: {net: {module: {outputs: {ids: {expression: {references: [aws_subnet.a]}}}}}}, resources: [
			{type: aws_route_table_association, name: a, expressions: {subnet_id: {references: [` + references + `]}}}]}`
	}
	subnet := "module.net.aws_subnet.a[%d] actions: [create], after: {vpc_id: vpc-1, cidr_block: 10.0.%[1]d.0/24, availability_zone: eu-west-1a}, after_unknown: {id: true}"
	association := "aws_route_table_association.a[%d] actions: [create], after: {route_table_id: %s}, after_unknown: {subnet_id: true}"
	changes := []string{
		fmt.Sprintf(subnet, 0), fmt.Sprintf(subnet, 1), "aws_route_table.b actions: [create], after: {id: rtb-2, vpc_id: vpc-1}",
		fmt.Sprintf(association, 0, "rtb-1"), fmt.Sprintf(association, 1, "rtb-2"),
	}
	byIndex := laidOver(t, today, planOf(config("module.net.ids, module.net, count.index"), changes...))
	assert.Empty(t, byIndex.Doubts)
	second, _ := byIndex.Subnets.Get(at(t, byIndex, "RouteTables", 1, "Associations", 0, "SubnetId"))
	assert.Equal(t, "10.0.1.0/24", aws.ToString(second.CidrBlock))

	ambiguous := laidOver(t, today, planOf(config("module.net.ids, module.net"), changes...))
	assert.Len(t, ambiguous.Doubts, 2)
	assert.False(t, ambiguous.RouteTables.Complete())
}

func TestAStateIsPartialFacts(t *testing.T) {
	t.Parallel()
	const state = `{format_version: '1.0', values: {root_module: {child_modules: [{address: module.net, resources: [
		{address: module.net.aws_subnet.a, type: aws_subnet, name: a, values: {id: subnet-2, availability_zone: eu-west-1b, availability_zone_id: euw1-az2}},
		{address: module.net.aws_ec2_tag.a, type: aws_ec2_tag, name: a, values: {resource_id: subnet-2, key: use, value: nodes}}]}]}}}`
	alone := laidOver(t, "Region: eu-west-1", state)
	assert.Equal(t, "[[Key:use Value:nodes]]", at(t, alone, "Subnets", 0, "Tags"))
	assert.False(t, alone.Subnets.Complete())
	assert.Len(t, laidOver(t, today, state).Subnets.Items(), 1, "a whole list outranks a state, which may be old")
}

func TestWhatIsNoGoodPlanIsRefused(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		"":                         "is empty",
		"PK\x03\x04":               "saved plan",
		`{"@level":"info"}` + "\n": "the log of",
		"{\n\"a\": hush":           "plan.json:2: this is not Terraform's JSON",
		`{"lineage": "x"}`:         "raw state",
		`{"kind": "NodePool"}`:     "no plan or state",
		`{"format_version": "1.2", "planned_values": {}, "errored": true}`:                           "planning failed",
		`{"format_version": "2.0", "planned_values": {}}`:                                            "unsupported plan format",
		`{"format_version": "1.2", "resource_changes": [null]}`:                                      "is empty",
		`{"format_version": "1.2", "resource_changes": [{"change": {"actions": ["transmogrify"]}}]}`: "not known to this version",
	} {
		_, err := Read(t.Context(), "", File{"plan.json", []byte(content)})
		require.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "plan.json")
	}
}
