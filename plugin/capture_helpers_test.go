package plugin_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/testaws"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// captureClass is an EC2NodeClass with one image term, in flow style.
func captureClass(name, imageTerm string) string {
	return fmt.Sprintf(`---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: %s}
spec:
  role: node
  amiFamily: AL2023
  amiSelectorTerms: [{%s}]
  subnetSelectorTerms: [{tags: {use: nodes}}]
  securityGroupSelectorTerms: [{tags: {use: nodes}}]
`, name, imageTerm)
}

const captureTags = "<tagSet><item><key>use</key><value>nodes</value></item><item><key>a</key><value></value></item></tagSet>"

func captureSubnet(id string) string {
	return "<subnetSet><item><subnetId>" + id + "</subnetId><vpcId>vpc-1</vpcId><availabilityZone>us-west-2a</availabilityZone>" +
		"<availabilityZoneId>usw2-az1</availabilityZoneId><availableIpAddressCount>900</availableIpAddressCount>" + captureTags + "</item></subnetSet>"
}

// captureReleases are those of AL2023 in captureAccount, oldest first. Each exists for Kubernetes 1.34 to 1.36.
var captureReleases = []string{"v20260101", "v20260201", "v20260301", "v20260401", "v20260501", "v20260601", "v20260701"}

type captureImage struct{ id, name, release, version string }

func captureImages() []captureImage {
	images := []captureImage{{id: "ami-0600d", name: "golden-1", release: "v20260101"}, {id: "ami-0bad", name: "golden-2", release: "v20260201"}}
	for _, version := range []string{"1.34", "1.35", "1.36"} {
		for _, release := range captureReleases {
			images = append(images, captureImage{"ami-" + version[2:] + release[1:], "amazon-eks-node-al2023-x86_64-standard-" + version + "-" + release, release, version})
		}
	}
	return images
}

// captureAccount is a mock in which captureClass is ready.
func captureAccount(t *testing.T) *testaws.Mock {
	t.Helper()
	mock := testaws.StartMock(t)
	for action, body := range map[string]string{
		"ec2:DescribeSubnets":        captureSubnet("subnet-1"),
		"ec2:DescribeSecurityGroups": "<securityGroupInfo><item><groupId>sg-1</groupId><groupName>nodes</groupName><vpcId>vpc-1</vpcId>" + captureTags + "</item></securityGroupInfo>",
		"ec2:DescribeInstanceTypes": "<instanceTypeSet><item><instanceType>m5.large</instanceType><supportedUsageClasses><item>on-demand</item></supportedUsageClasses>" +
			"<supportedVirtualizationTypes><item>hvm</item></supportedVirtualizationTypes><processorInfo><supportedArchitectures><item>x86_64</item></supportedArchitectures></processorInfo>" +
			"<vCpuInfo><defaultVCpus>2</defaultVCpus></vCpuInfo><memoryInfo><sizeInMiB>8192</sizeInMiB></memoryInfo><networkInfo><defaultNetworkCardIndex>0</defaultNetworkCardIndex>" +
			"<ipv4AddressesPerInterface>10</ipv4AddressesPerInterface><networkCards><item><maximumNetworkInterfaces>3</maximumNetworkInterfaces></item></networkCards></networkInfo></item></instanceTypeSet>",
		"ec2:DescribeInstanceTypeOfferings": "<instanceTypeOfferingSet><item><instanceType>m5.large</instanceType><location>us-west-2a</location></item></instanceTypeOfferingSet>",
		"iam:ListRoles":                     "<Roles><member><RoleName>node</RoleName></member></Roles>",
		"iam:GetRole":                       "<Role><RoleName>node</RoleName><Tags><member><Key>team</Key><Value>platform</Value></member></Tags></Role>",
		"eks:ListClusters":                  `"clusters": ["shop"]`,
		"eks:DescribeCluster": `"cluster": {"name": "shop", "version": "1.34", "endpoint": "https://shop.example.com", "tags": {"Empty": ""},
			"kubernetesNetworkConfig": {"serviceIpv4Cidr": "172.20.0.0/16"}, "accessConfig": {"authenticationMode": "API"}, "connectorConfig": {"activationCode": "hush-code"}}`,
		"eks:ListAccessEntries": `"accessEntries": ["arn:aws:iam::111122223333:role/node"]`,
		"eks:ListAddons":        `"addons": ["vpc-cni"]`,
		"eks:DescribeAddon":     `"addon": {"addonName": "vpc-cni", "clusterName": "shop", "addonVersion": "v1.20.0"}`,
	} {
		mock.Reply(action, testaws.Reply{Body: body})
	}
	mock.Handle("ec2:DescribeImages", captureDescribeImages)
	mock.Handle("ssm:GetParameter", captureGetParameter)
	return mock
}

func captureDescribeImages(call testaws.Call) testaws.Reply {
	var items strings.Builder
	for _, image := range captureImages() {
		named, _ := path.Match(strings.Join(call.Filter("name"), ""), image.name)
		if named || slices.Contains(call.Filter("image-id"), image.id) {
			fmt.Fprintf(&items, "<item><imageId>%s</imageId><name>%s</name><architecture>x86_64</architecture><imageState>available</imageState>"+
				"<imageOwnerId>602401143452</imageOwnerId><imageOwnerAlias>amazon</imageOwnerAlias><creationDate>2026-%s-01T00:00:00.000Z</creationDate></item>",
				image.id, image.name, image.release[5:7])
		}
	}
	return testaws.Reply{Body: "<imagesSet>" + items.String() + "</imagesSet>"}
}

func captureGetParameter(call testaws.Call) testaws.Reply {
	values := map[string]string{"/golden": "ami-0bad", "/golden:1": "ami-0600d", "/hidden": "hush-cipher"}
	for _, image := range captureImages() {
		folder := "/aws/service/eks/optimized-ami/" + image.version + "/amazon-linux-2023/x86_64/standard/"
		values[folder+image.name+"/image_id"], values[folder+"recommended/image_id"] = image.id, image.id
	}
	asked, kind := call.Form.Get("Name"), "String"
	if values[asked] == "" {
		return testaws.Reply{Code: "ParameterNotFound"}
	} else if asked == "/hidden" {
		kind = "SecureString"
	}
	name, _, _ := strings.Cut(asked, ":")
	return testaws.Reply{Body: fmt.Sprintf(`"Parameter": {"Name": %q, "Type": %q, "Value": %q}`, name, kind, values[asked])}
}

// captured takes a snapshot, and returns its path and what was printed.
func captured(t *testing.T, args ...string) (string, ran) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "snapshot.json")
	got := run(t, append([]string{"snapshot", file}, args...)...)
	require.Zero(t, got.code, got.stderr)
	return file, got
}

// capturedFor takes a snapshot of AWS alone for some manifests.
func capturedFor(t *testing.T, manifests string, args ...string) (string, ran) {
	t.Helper()
	return captured(t, append(args, "--no-cluster", "-f", writeFile(t, "in.yaml", manifests))...)
}

func captureText(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(text)
}

// captureResult simulates manifests, and returns the first result.
func captureResult(t *testing.T, manifests string, args ...string) report.Result {
	t.Helper()
	rep := runWithInput(t, manifests, append([]string{"simulate", "-f", "-", "-o", "json"}, args...)...).report(t)
	require.NotEmpty(t, rep.Results)
	return rep.Results[0]
}

// captureOutcomes are the parts of a report that must not depend on where the facts came from.
func captureOutcomes(rep report.Report) map[string]any {
	outcomes := map[string]any{}
	for _, result := range rep.Results {
		var rules []string
		for _, finding := range result.Findings {
			rules = append(rules, finding.Rule)
		}
		outcomes[result.Kind+"/"+result.Name] = []any{result.Verdict, result.Object["spec"], result.Object["status"], rules, result.Actions}
	}
	for _, change := range rep.Changes {
		outcomes["change of "+change.Kind+"/"+change.Name] = change
	}
	return outcomes
}
