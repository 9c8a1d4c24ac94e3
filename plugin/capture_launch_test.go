package plugin_test

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/testaws"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const launchState = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: karpenter, namespace: ops},
  spec: {template: {spec: {serviceAccountName: own, containers: [{name: controller}]}}}}`

const launchKey = "arn:aws:kms:us-west-2:" + testaws.Account + ":key/d15c"

// launchAccount is captureAccount with a controller that may not create a fleet, a default key that is disabled, and an access entry of the wrong type.
func launchAccount(t *testing.T) *testaws.Mock {
	t.Helper()
	const role = "arn:aws:iam::" + testaws.Account + ":role/"
	document := func(effect, action string) string {
		return url.PathEscape(fmt.Sprintf(`{"Statement": {"Effect": %q, "Action": %q, "Resource": "*"}}`, effect, action))
	}
	mock := captureAccount(t)
	for action, body := range map[string]string{
		"eks:ListPodIdentityAssociations":    `"associations": [{"namespace": "ops", "serviceAccount": "own", "associationId": "a-1"}, {"namespace": "ops", "serviceAccount": "other"}]`,
		"eks:DescribePodIdentityAssociation": `"association": {"namespace": "ops", "serviceAccount": "own", "externalId": "hush-id", "roleArn": "` + role + `scaler"}`,
		"eks:DescribeAccessEntry":            `"accessEntry": {"principalArn": "` + role + `node", "type": "STANDARD"}`,
		"iam:ListRolePolicies":               "<PolicyNames><member>main</member></PolicyNames>",
		"iam:GetRolePolicy":                  "<PolicyDocument>" + document("Allow", "*") + "</PolicyDocument>",
		"iam:ListAttachedRolePolicies":       "<AttachedPolicies><member><PolicyArn>arn:aws:iam::aws:policy/Fence</PolicyArn></member></AttachedPolicies>",
		"iam:GetPolicy":                      "<Policy><DefaultVersionId>v3</DefaultVersionId></Policy>",
		"iam:GetPolicyVersion":               "<PolicyVersion><VersionId>v3</VersionId><Document>" + document("Deny", "ec2:CreateFleet") + "</Document></PolicyVersion>",
		"ec2:GetEbsDefaultKmsKeyId":          "<kmsKeyId>alias/disks</kmsKeyId>",
		"kms:DescribeKey":                    `"KeyMetadata": {"KeyId": "d15c", "Arn": "` + launchKey + `", "KeyState": "Disabled"}`,
	} {
		mock.Reply(action, testaws.Reply{Body: body})
	}
	mock.Handle("iam:GetRole", func(call testaws.Call) testaws.Reply {
		return testaws.Reply{Body: "<Role><RoleName>" + call.Form.Get("RoleName") + "</RoleName></Role>"}
	})
	return mock
}

func rulesOf(result report.Result) []string {
	var rules []string
	for _, finding := range result.Findings {
		if finding.Severity == report.Error {
			rules = append(rules, finding.Rule)
		}
	}
	return rules
}

func TestCaptureReadsWhatALaunchNeeds(t *testing.T) {
	mock := launchAccount(t)
	file, _ := captured(t, "--state", writeFile(t, "state.yaml", launchState), "-f", writeFile(t, "in.yaml", capturePinned))

	result := captureResult(t, capturePinned, "--snapshot", file)

	assert.Subset(t, rulesOf(result), []string{"controller-denied", "disk-key-unusable", "role-not-admitted"})
	assert.Len(t, mock.Calls("eks:DescribePodIdentityAssociation"), 1, "only the one in use")
	assert.Len(t, mock.Calls("iam:ListRolePolicies"), 2, "the controller's role and the nodes'")
	assert.NotContains(t, captureText(t, file), "hush-id")
}

func TestCaptureReadsTheGrantsOfAKeyThatNoPolicyOpens(t *testing.T) {
	const ofAVolume = `{"GranteePrincipal": "aws:ec2-infrastructure:i-0123"}`
	const ofTheController = `{"GranteePrincipal": "arn:aws:iam::` + testaws.Account + `:role/scaler", "Operations": ["CreateGrant", "GenerateDataKeyWithoutPlaintext"]}`
	for name, c := range map[string]struct {
		reply testaws.Reply
		want  []report.Severity
	}{
		"granted": {testaws.Reply{Body: `"Grants": [` + ofAVolume + "," + ofTheController + "]"}, nil},
		"none":    {testaws.Reply{Body: `"Grants": [` + ofAVolume + "]"}, []report.Severity{report.Error}},
		"denied":  {testaws.Reply{Code: "AccessDeniedException"}, []report.Severity{report.Warning}},
	} {
		t.Run(name, func(t *testing.T) {
			mock := launchAccount(t)
			mock.Reply("kms:DescribeKey", testaws.Reply{Body: `"KeyMetadata": {"KeyId": "d15c", "Arn": "` + launchKey + `", "KeyState": "Enabled"}`})
			mock.Reply("kms:GetKeyPolicy", testaws.Reply{Body: `"Policy": "{\"Statement\": []}"`})
			mock.Reply("kms:ListGrants", c.reply)
			file, _ := captured(t, "--state", writeFile(t, "state.yaml", launchState), "-f", writeFile(t, "in.yaml", capturePinned))

			var severities []report.Severity
			for _, finding := range captureResult(t, capturePinned, "--snapshot", file).Findings {
				if finding.Rule == "disk-key-unusable" {
					severities = append(severities, finding.Severity)
				}
			}
			assert.Equal(t, c.want, severities)
			assert.NotContains(t, captureText(t, file), "ec2-infrastructure")
		})
	}
}

func TestCaptureWithFewerRightsLosesNoVerdict(t *testing.T) {
	mock := launchAccount(t)
	mock.Reply("iam:GetRolePolicy", testaws.Reply{Code: "AccessDenied"})
	mock.Reply("ec2:DescribeNetworkAcls", testaws.Reply{Code: "UnauthorizedOperation"})
	for _, action := range []string{"kms:DescribeKey", "eks:DescribeAccessEntry", "servicequotas:GetServiceQuota"} {
		mock.Reply(action, testaws.Reply{Code: "AccessDeniedException"})
	}
	file, _ := captured(t, "--state", writeFile(t, "state.yaml", launchState), "-f", writeFile(t, "in.yaml", capturePinned))

	result := captureResult(t, capturePinned, "--snapshot", file)

	assert.Equal(t, report.Ready, result.Verdict)
	assert.NotContains(t, rulesOf(result), "disk-key-unusable")
	for _, action := range []string{"iam:GetRolePolicy", "ec2:DescribeNetworkAcls", "kms:DescribeKey", "eks:DescribeAccessEntry"} {
		assert.Contains(t, fmt.Sprint(result.Unchecked), action+" was denied")
	}
}
