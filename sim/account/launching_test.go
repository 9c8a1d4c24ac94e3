package account_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
)

const launchReplies = `
cluster: {name: one}
---
accessEntry: {clusterName: one, principalArn: 'arn:aws:iam::111111111111:role/Nodes', type: EC2_LINUX, tags: {Team: web}}
---
association: {namespace: kube-system, serviceAccount: karpenter, roleArn: 'arn:aws:iam::111111111111:role/Scaler'}
---
associations: [{namespace: kube-system, serviceAccount: karpenter}, {namespace: kube-system, serviceAccount: ebs}]
---
UserDetailList: []
RoleDetailList:
- RoleName: Scaler
  RolePolicyList: [{PolicyName: main, PolicyDocument: {Statement: [{Effect: Allow, Action: '*', Resource: '*'}]}}]
Policies:
- Arn: 'arn:aws:iam::aws:policy/Some'
  PolicyVersionList: [{IsDefaultVersion: true, Document: {Statement: []}}]
---
KeyMetadata: {KeyId: abc, KeyState: Enabled, ValidTo: 1796947200.25}
Policy: '{"Statement":[]}'
PolicyName: default
Grants: [{GranteePrincipal: scaler, Operations: [CreateGrant], CreationDate: '2026-01-02T03:04:05+00:00'}]
Truncated: true
---
Aliases: [{AliasName: alias/disks, TargetKeyId: abc}]
---
KmsKeyId: alias/disks
---
EbsEncryptionByDefault: false
---
Quota: {QuotaCode: L-1216C47A, Value: 16.0}
---
NetworkAcls: [{NetworkAclId: acl-1, Entries: [{RuleNumber: 100, RuleAction: allow, Protocol: '-1'}]}]
---
Addresses: []
`

func rewritten(t *testing.T, facts *account.Account) *account.Account {
	t.Helper()
	documents, err := facts.Documents()
	require.NoError(t, err)
	var texts []string
	for _, document := range documents {
		text, err := json.Marshal(document)
		require.NoError(t, err)
		texts = append(texts, string(text))
	}
	return mustParseFiles(t, texts...)
}

func TestLaunchFactsAreReadAndWritten(t *testing.T) {
	t.Parallel()
	read := mustParseFiles(t, launchReplies)
	for _, facts := range []*account.Account{read, rewritten(t, read)} {
		entry, _ := facts.AccessEntry("one", "arn:aws:iam::111111111111:role/Nodes")
		assert.Equal(t, "EC2_LINUX", *entry.Type)
		assert.Equal(t, map[string]string{"Team": "web"}, entry.Tags)

		association, _ := facts.PodIdentity("one", "kube-system", "karpenter")
		assert.Contains(t, *association.RoleArn, "Scaler")
		_, settled := facts.PodIdentity("one", "kube-system", "ebs")
		assert.False(t, settled, "it is listed, but not described")
		_, settled = facts.PodIdentity("one", "kube-system", "aws-node")
		assert.True(t, settled)

		role, _ := facts.RoleDetails.Get("scaler")
		assert.Contains(t, *role.RolePolicyList[0].PolicyDocument, `"Effect":"Allow"`)
		assert.JSONEq(t, `{"Statement": []}`, *facts.Policies.Items()[0].PolicyVersionList[0].Document)
		assert.False(t, facts.Policies.Complete(), "--filter leaves no trace")

		policy, _ := facts.KeyPolicies.Get("arn:aws:kms:eu-west-1:111111111111:key/abc")
		assert.JSONEq(t, `{"Statement": []}`, policy.Policy)
		granted, _ := facts.KeyGrants.Get("abc")
		require.Len(t, granted.Grants, 1)
		assert.Equal(t, "scaler", *granted.Grants[0].GranteePrincipal)
		assert.True(t, granted.Partial)
		key, _ := facts.DefaultDiskKey.Setting()
		assert.Equal(t, "alias/disks", key)
		encrypts, known := facts.EncryptsDisks.Setting()
		assert.True(t, known)
		assert.False(t, encrypts)

		quota, _ := facts.Quotas.Get("L-1216C47A")
		assert.InDelta(t, 16, *quota.Value, 0)
		assert.Len(t, facts.KeyAliases.Items(), 1)
		assert.True(t, facts.NetworkAcls.Complete())
		assert.True(t, facts.Addresses.Complete())
	}
}

func TestFaultsInLaunchFacts(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"{Policy: '{}', PolicyName: default}":                  "one document with the KeyMetadata",
		"NetworkAcls: [{NetworkAclId: acl-1, Entries: [{}]}]":  "Entries.RuleNumber is missing",
		"EbsEncryptionByDefault: maybe":                        "true or false",
		"EbsEncryptionByDefault: null":                         "EbsEncryptionByDefault is empty",
		"association: {namespace: kube-system, roleArn: some}": "serviceAccount is missing",
	} {
		_, err := parseFiles(t, text)
		assert.ErrorContains(t, err, want)
	}
}
