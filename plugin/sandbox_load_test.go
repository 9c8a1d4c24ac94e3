package plugin_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/testaws"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox"
)

// sandboxNetwork has what an emulator gets wrong or cannot hold, and names a VPC that it does not describe.
const sandboxNetwork = `
Region: eu-west-1
Account: '444455556666'
Subnets:
- {SubnetId: subnet-0a, VpcId: vpc-0a, CidrBlock: 10.7.0.0/24, AvailabilityZone: eu-west-1a, AvailabilityZoneId: euw1-az9, AvailableIpAddressCount: 40, Tags: [{Key: tier, Value: app}]}
- {SubnetId: subnet-0b, VpcId: vpc-0a, CidrBlock: 100.64.0.0/24, AvailabilityZone: eu-west-1b, AvailabilityZoneId: euw1-az8, AvailableIpAddressCount: 41}
- {SubnetId: subnet-0c, VpcId: vpc-0a, AvailabilityZone: eu-west-1b, AvailabilityZoneId: euw1-az8, AvailableIpAddressCount: 42}
- {SubnetId: subnet-0d, VpcId: vpc-0a, CidrBlock: 10.7.3.0/24, AvailabilityZone: eu-west-1-nowhere-1a, AvailabilityZoneId: euw1-n1, AvailableIpAddressCount: 43}
InternetGateways: [{InternetGatewayId: igw-0a, Attachments: [{VpcId: vpc-0a, State: available}]}]
RouteTables:
- RouteTableId: rtb-0a
  VpcId: vpc-0a
  Associations: [{SubnetId: subnet-0a}, {Main: true}]
  Routes: [{DestinationCidrBlock: 10.0.0.0/8, TransitGatewayId: tgw-0a}, {DestinationCidrBlock: 0.0.0.0/0, GatewayId: igw-0a}]
SecurityGroups:
- {GroupId: sg-0a, GroupName: default, VpcId: vpc-0a}
- GroupId: sg-0b
  GroupName: nodes
  VpcId: vpc-0a
  IpPermissions: [{IpProtocol: tcp, FromPort: 443, ToPort: 443, UserIdGroupPairs: [{GroupId: sg-0a}]}]
  IpPermissionsEgress: []
VpcEndpoints: [{VpcEndpointId: vpce-0a, VpcId: vpc-0a, ServiceName: com.amazonaws.eu-west-1.s3, VpcEndpointType: Gateway, RouteTableIds: [rtb-0a]}]
Parameters: [{Name: /images/base, Value: ami-0a}]
Partial: [SecurityGroups]
`

func sandboxAccount(t *testing.T) *account.Account {
	t.Helper()
	box, err := sandbox.Open(sandbox.DefaultName)
	require.NoError(t, err)
	input, err := box.Read(t.Context())
	require.NoError(t, err)
	return input.Account
}

func assertSameAccount(t *testing.T, want, got *account.Account) {
	t.Helper()
	wanted, err := want.Documents()
	require.NoError(t, err)
	documents, err := got.Documents()
	require.NoError(t, err)
	assert.Equal(t, wanted, documents)
}

func TestMotoSandboxLoadsAnAccount(t *testing.T) {
	_, moto := sandboxAttached(t)
	assert.NotEmpty(t, sandboxAccount(t).InstanceTypes.Items(), "until a load, the emulator is the whole account")

	file, want := writeFile(t, "network.yaml", sandboxNetwork), account.New()
	require.NoError(t, want.Load(t.Context(), file))
	first := sandboxRun(t, "sandbox", "load", "--account", file)
	assertGolden(t, "sandbox-load", first.stdout)
	assert.Contains(t, first.stderr, "region is now eu-west-1")
	assertSameAccount(t, want, sandboxAccount(t))
	ids := sandboxIDs(t)

	t.Run("twice", func(t *testing.T) {
		assert.Equal(t, first.stdout, sandboxRun(t, "sandbox", "load", "--account", file).stdout)
		require.NoError(t, os.Remove(filepath.Join(os.Getenv("KUBECTL_NODECLASS_HOME"), "sandboxes/default/account.json")), "as if the load had been interrupted")
		sandboxRun(t, "sandbox", "load", "--account", file)
		assert.Equal(t, ids, sandboxIDs(t))
		assertSameAccount(t, want, sandboxAccount(t))
	})
	t.Run("changes", func(t *testing.T) { sandboxShowsOnlyWhatChanged(t, ids) })
	t.Run("set back", func(t *testing.T) {
		sandboxRun(t, "sandbox", "load", "--account", file)
		assertSameAccount(t, want, sandboxAccount(t))
	})
	t.Run("another region", func(t *testing.T) {
		assert.Contains(t, run(t, "sandbox", "load", "--account", writeFile(t, "a.yaml", "Region: us-east-2\nVpcs: []")).stderr, "a sandbox has one region")
	})
	t.Run("an interrupted load", func(t *testing.T) {
		sandboxTool(t, "aws", "ssm", "put-parameter", "--name", "/kubectl-nodeclass/loaded", "--value", "under way", "--overwrite")
		assert.Contains(t, run(t, "plan", "--sandbox").stderr, "the emulator is being loaded")
		sandboxRun(t, "sandbox", "load", "--account", file)
		assertSameAccount(t, want, sandboxAccount(t))
	})
	t.Run("a restart", func(t *testing.T) {
		resetMoto(t, moto)
		assert.Contains(t, run(t, "plan", "--sandbox").stderr, "the emulator has lost what was loaded")
		assert.Equal(t, 2, run(t, "sandbox", "status").code)
		sandboxRun(t, "sandbox", "load", "--account", file)
		assertSameAccount(t, want, sandboxAccount(t))
	})
	t.Run("format 1", func(t *testing.T) { sandboxTakesFormat1(t, moto) })
}

func sandboxShowsOnlyWhatChanged(t *testing.T, ids map[string]string) {
	t.Helper()
	ec2 := func(line string) string {
		return sandboxTool(t, "aws", append([]string{"ec2"}, strings.Fields(line)...)...)
	}
	ec2("create-tags --tags Key=team,Value=a --resources " + ids["subnet-0a"])
	ec2("delete-subnet --subnet-id " + ids["subnet-0b"])
	ec2("delete-route --destination-cidr-block 0.0.0.0/0 --route-table-id " + ids["rtb-0a"])
	ec2("authorize-security-group-ingress --protocol tcp --port 443 --cidr 10.0.0.0/8 --group-id " + ids["sg-0b"])
	made := ec2("create-subnet --cidr-block 10.7.9.0/24 --availability-zone eu-west-1a --query Subnet.SubnetId --output text --vpc-id " + ids["vpc-0a"])
	defer ec2("delete-subnet --subnet-id " + made)
	sandboxTool(t, "aws", "iam", "create-instance-profile", "--instance-profile-name", "made")
	defer sandboxTool(t, "aws", "iam", "delete-instance-profile", "--instance-profile-name", "made")
	facts := sandboxAccount(t)

	tagged, _ := facts.Subnets.Get("subnet-0a")
	assert.Len(t, tagged.Tags, 2)
	assert.EqualValues(t, 40, *tagged.AvailableIpAddressCount)
	_, found := facts.Subnets.Get("subnet-0b")
	assert.False(t, found)
	table, _ := facts.RouteTables.Get("rtb-0a")
	require.Len(t, table.Routes, 1)
	assert.Equal(t, "tgw-0a", aws.ToString(table.Routes[0].TransitGatewayId), "a route that the emulator never had stays")
	group, _ := facts.SecurityGroups.Get("sg-0b")
	rules, err := json.Marshal(group.IpPermissions)
	require.NoError(t, err)
	assert.Regexp(t, `10.0.0.0/8.*"sg-0a"|"sg-0a".*10.0.0.0/8`, string(rules))
	fresh, _ := facts.Subnets.Get(made)
	assert.Equal(t, []string{"vpc-0a", "euw1-az9", "444455556666"}, aws.ToStringSlice([]*string{fresh.VpcId, fresh.AvailabilityZoneId, fresh.OwnerId}))
	assert.False(t, facts.SecurityGroups.Complete())
	assert.False(t, facts.Roles.Captured(), "what the files lack is not taken to be absent")
	assert.Len(t, facts.InstanceProfiles.Items(), 1)
	assert.False(t, facts.InstanceProfiles.Complete())
}

func resetMoto(t *testing.T, moto *testaws.Moto) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, moto.Endpoint+"/moto-api/reset", nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
}

func sandboxTakesFormat1(t *testing.T, moto *testaws.Moto) {
	t.Helper()
	resetMoto(t, moto)
	for _, file := range []string{"account.json", "objects.json"} {
		kept := fileText(t, filepath.Join("../fixtures/sandbox/format-1", file))
		require.NoError(t, os.WriteFile(filepath.Join(os.Getenv("KUBECTL_NODECLASS_HOME"), "sandboxes/default", file), []byte(kept), 0o600))
	}
	sandboxRun(t, "sandbox", "load", "--account", writeFile(t, "keys.yaml", "KeyPairs: []"))
	assert.Contains(t, sandboxIDs(t), "subnet-01a1")
	assert.Contains(t, sandboxRun(t, "snapshot", "--sandbox", "-").stdout, "karpenter/controller:1.14.1")
}
