package terraform

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/iampolicy"
)

func keys(e *edit) *account.List[kmstypes.KeyMetadata]          { return &e.Keys }
func keyAliases(e *edit) *account.List[kmstypes.AliasListEntry] { return &e.KeyAliases }
func parameters(e *edit) *account.List[ssmtypes.Parameter]      { return &e.Parameters }

func keyMappings() []*mapping {
	key := thing("aws_kms_key", "key", "id", keys, writeKey).then(func(e *edit) { e.writeKeyPolicy(e.after.text("id")) }, nil)
	key.remove = scheduleKeyDeletion
	return []*mapping{
		key,
		thing("aws_kms_alias", "", "name", keyAliases, writeAlias),
		{ // a key keeps its policy when this resource goes
			kind:   "aws_kms_key_policy",
			key:    "key_id",
			add:    func(e *edit) { e.writeKeyPolicy(e.after.text("key_id")) },
			remove: func(*edit) {},
		},
		{kind: "aws_kms_grant", key: "key_id", add: addGrant, remove: removeGrant},
		{
			kind:   "aws_ebs_default_kms_key",
			add:    setDefaultDiskKey,
			remove: func(e *edit) { e.DefaultDiskKey.Put("alias/aws/ebs") },
		},
		{
			kind:   "aws_ebs_encryption_by_default",
			add:    func(e *edit) { e.EncryptsDisks.Put(e.after["enabled"] != false) },
			remove: func(e *edit) { e.EncryptsDisks.Put(false) },
		},
		parameterMapping(),
	}
}

func writeKey(e *edit, key *kmstypes.KeyMetadata) {
	if e.before == nil {
		key.KeyId = e.after.pointer("id")
		key.Arn = e.after.pointer("arn")
		key.KeyManager = kmstypes.KeyManagerTypeCustomer
		key.KeySpec = kmstypes.KeySpec(e.after.text("customer_master_key_spec"))
		key.KeyUsage = kmstypes.KeyUsageType(e.after.text("key_usage"))
		e.KeyGrants.Put(account.KeyGrants{KeyID: e.after.text("id")})
	}
	if e.before == nil || e.sets("is_enabled") {
		key.Enabled = e.after["is_enabled"] != false
		key.KeyState = kmstypes.KeyStateEnabled
		if !key.Enabled {
			key.KeyState = kmstypes.KeyStateDisabled
		}
	}
}

func scheduleKeyDeletion(e *edit) {
	e.Keys.Edit(e.before.text("id"), func(key *kmstypes.KeyMetadata) {
		key.Enabled = false
		key.KeyState = kmstypes.KeyStatePendingDeletion
	})
}

func (e *edit) writeKeyPolicy(key string) {
	if e.sets("policy") && key != "" {
		e.KeyPolicies.Put(account.KeyPolicy{KeyID: key, Policy: e.after.text("policy")})
	}
	settle(e, &e.KeyPolicies, key)
}

func addGrant(e *edit) {
	key := e.after.text("key_id")
	if key == "" { // a grant only allows more
		return
	}
	grant := kmstypes.GrantListEntry{GranteePrincipal: e.after.pointer("grantee_principal")}
	for _, operation := range e.after.texts("operations") {
		grant.Operations = append(grant.Operations, kmstypes.GrantOperation(operation))
	}
	if holdsUnknown(e.after["grantee_principal"]) || holdsUnknown(e.after["operations"]) {
		grant.GranteePrincipal = aws.String(iampolicy.Open)
	}
	if len(e.after.blocks("constraints")) > 0 {
		grant.Constraints = &kmstypes.GrantConstraints{}
	}
	known, found := e.KeyGrants.Get(key)
	e.KeyGrants.Put(account.KeyGrants{KeyID: key, Grants: append(slices.Clip(known.Grants), grant), Partial: known.Partial || !found})
}

func removeGrant(e *edit) {
	found := e.KeyGrants.Edit(e.before.text("key_id"), func(known *account.KeyGrants) {
		known.Grants = slices.DeleteFunc(known.Grants, func(grant kmstypes.GrantListEntry) bool {
			return aws.ToString(grant.GrantId) == e.before.text("grant_id")
		})
	})
	if !found {
		e.doubtNodes("it can bear on nodes, and the grants of its key were not captured")
	}
}

func writeAlias(e *edit, alias *kmstypes.AliasListEntry) {
	if e.need(e.after, "target_key_id") {
		alias.AliasName = e.after.pointer("name")
		alias.TargetKeyId = e.after.pointer("target_key_id")
	}
}

func setDefaultDiskKey(e *edit) {
	if e.need(e.after, "key_arn") {
		e.DefaultDiskKey.Put(e.after.text("key_arn"))
	}
	settle(e, &e.DefaultDiskKey, e.DefaultDiskKey.Key())
}

// parameterMapping touches only the parameters that a spec names, so that the values of the others never enter a simulation.
func parameterMapping() *mapping {
	m := thing("aws_ssm_parameter", "", "name", parameters, writeParameter)
	ifNamed := func(apply func(*edit)) func(*edit) {
		return func(e *edit) {
			if e.namesParameter(e.before) || e.namesParameter(e.after) {
				apply(e)
			}
		}
	}
	m.add = ifNamed(m.add)
	m.update = ifNamed(m.update)
	m.remove = ifNamed(m.remove)
	return m
}

func (e *edit) namesParameter(v values) bool {
	name := v.text("name")
	return e.Names(name) || name != "" && e.Names("parameter/"+strings.TrimPrefix(name, "/")) || v.isUnknown("name") && e.Names("ssmParameter")
}

var imageID = regexp.MustCompile(`^ami-[0-9a-f]+$`)

// writeParameter keeps a value only if it is the id of an image. The provider marks every value as sensitive.
func writeParameter(e *edit, parameter *ssmtypes.Parameter) {
	parameter.Name = e.after.pointer("name")
	parameter.Type = ssmtypes.ParameterType(e.after.text("type"))
	value := cmp.Or(e.after.text("value"), e.after.text("insecure_value"))
	switch {
	case parameter.Type == ssmtypes.ParameterTypeSecureString:
		parameter.Value = aws.String("")
	case value == "":
		e.open = "value"
	case imageID.MatchString(value):
		parameter.Value = &value
	default:
		parameter.Value = aws.String("(sensitive)")
	}
}
