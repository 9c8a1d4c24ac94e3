package joining

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/iampolicy"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Disk is an EBS volume of a node.
type Disk struct {
	Device string
	// Field is where the object describes it, or would. KeyField is where it names the Key.
	Field, KeyField string
	Encrypted       bool
	// Key is the id, ARN or alias of a KMS key, or "".
	Key string
	// Snapshot is the one that it is made from, if that is encrypted.
	Snapshot string
}

// WithImage adds to the disks of a request what an image says of them, and its other disks, whose Field is field. image may be nil.
func WithImage(disks []Disk, image *ec2types.Image, field string) []Disk {
	disks = slices.Clone(disks)
	if image == nil {
		return disks
	}
	for _, mapping := range image.BlockDeviceMappings {
		if mapping.Ebs == nil {
			continue
		}
		device := aws.ToString(mapping.DeviceName)
		at := slices.IndexFunc(disks, func(disk Disk) bool { return disk.Device == device })
		if at < 0 {
			disks = append(disks, Disk{Device: device, Field: field})
			at = len(disks) - 1
		}
		if aws.ToBool(mapping.Ebs.Encrypted) {
			disks[at].Encrypted = true
			disks[at].Snapshot = cmp.Or(disks[at].Snapshot, aws.ToString(mapping.Ebs.SnapshotId))
		}
	}
	return disks
}

// keyActions are the least that EC2 asks of a key when it makes and attaches a volume.
var keyActions = []string{"kms:CreateGrant", "kms:GenerateDataKeyWithoutPlaintext"}

// usedKey is a key as a disk comes by it.
type usedKey struct {
	name, origin, field string
}

func (c *check) checkDisks() {
	var devices engine.Groups[usedKey, string]
	for _, disk := range c.Disks {
		if key := c.keyOf(disk); key.name != "" && !isAWSKey(key.name) {
			devices.Add(key, disk.Device)
		}
	}
	for key, names := range devices.All() {
		finding := c.keyFault(key.name)
		if finding.Message == "" {
			continue
		}
		names = slices.Compact(slices.Sorted(slices.Values(names)))
		finding.Field = key.field
		finding.Message = fmt.Sprintf("each instance is terminated right after its launch: the key of %s is %s%s, and %s",
			engine.Listed(names), key.name, key.origin, finding.Message)
		c.raise(keyUnusable, finding)
	}
}

// isAWSKey finds the alias of a key that AWS manages, which is always enabled and open to the whole account.
func isAWSKey(name string) bool {
	return strings.Contains(name, "alias/aws/")
}

// keyOf has no name for a disk that is not encrypted, or whose key is not known.
func (c *check) keyOf(disk Disk) usedKey {
	if disk.Key != "" {
		return usedKey{name: disk.Key, field: cmp.Or(disk.KeyField, disk.Field)}
	}
	if disk.Snapshot != "" {
		snapshot, found := c.Facts.Snapshots.Get(disk.Snapshot)
		if !found {
			c.lack(c.Facts.Snapshots.LackOf("the key of "+disk.Snapshot, account.Query{ID: disk.Snapshot}).Or("it is not among Snapshots"))
			return usedKey{}
		}
		if !c.Facts.IsShared(snapshot.OwnerId) { // the volume of another account's snapshot gets the default key
			return usedKey{name: aws.ToString(snapshot.KmsKeyId), origin: ", as for " + disk.Snapshot, field: disk.Field}
		}
	}
	defaultKey, keyKnown := c.Facts.DefaultDiskKey.Setting()
	always, alwaysKnown := c.Facts.EncryptsDisks.Setting()
	switch encrypted := disk.Encrypted || always; {
	case !encrypted && alwaysKnown:
	case !keyKnown:
		c.lack(c.Facts.DefaultDiskKey.Lack("the account's default key for disks").Or("AWS named none"))
	case encrypted:
		return usedKey{name: defaultKey, origin: ", the account's default one", field: disk.Field}
	case !isAWSKey(defaultKey):
		c.lack(c.Facts.EncryptsDisks.Lack("whether the account encrypts every disk").Or("AWS did not say"))
	}
	return usedKey{}
}

// keyFault has no message if the key serves, or that cannot be told.
func (c *check) keyFault(name string) report.Finding {
	parsed, _ := arn.Parse(name)
	if region := c.Facts.Region(); parsed.Region != "" && region != "" && parsed.Region != region {
		return report.Finding{Message: "EBS cannot use a key of another region than " + region}
	}
	key, absent := c.findKey(name)
	switch {
	case absent:
		return report.Finding{Message: "KMS has no such key"}
	case key == nil:
		return report.Finding{}
	case key.KeyState == kmstypes.KeyStatePendingDeletion:
		return report.Finding{Message: "it is pending deletion", Fix: "Run `aws kms cancel-key-deletion` and enable the key, or name another."}
	case key.KeyState == kmstypes.KeyStateDisabled:
		return report.Finding{Message: "it is disabled", Fix: "Enable it with `aws kms enable-key`, or name another."}
	case !slices.Contains([]kmstypes.KeyState{"", kmstypes.KeyStateEnabled, kmstypes.KeyStateUpdating, kmstypes.KeyStateCreating}, key.KeyState):
		return report.Finding{Message: "its state is " + string(key.KeyState)}
	case key.KeySpec != "" && key.KeySpec != kmstypes.KeySpecSymmetricDefault:
		return report.Finding{Message: fmt.Sprintf("it is of the kind %s, where EBS takes only symmetric keys", key.KeySpec)}
	case key.KeyManager == kmstypes.KeyManagerTypeAws && !c.Facts.IsShared(key.AWSAccountId):
		return report.Finding{}
	default:
		return c.accessFault(key)
	}
}

// findKey follows an alias. With nil for the key, absent says whether KMS is known to have none.
func (c *check) findKey(name string) (key *kmstypes.KeyMetadata, absent bool) {
	what := "the key " + name
	id := name
	if parsed, _ := arn.Parse(name); strings.HasPrefix(cmp.Or(parsed.Resource, name), "alias/") {
		if parsed.Resource != "" && !c.Facts.IsShared(&parsed.AccountID) {
			name = parsed.Resource
		}
		alias, found := c.Facts.KeyAliases.Get(name)
		if !found {
			return nil, isAbsent(c, &c.Facts.KeyAliases, what, name)
		}
		id = aws.ToString(alias.TargetKeyId)
	}
	described, found := c.Facts.Keys.Get(id)
	if !found {
		return nil, id != "" && isAbsent(c, &c.Facts.Keys, what, id)
	}
	return &described, false
}

// isAbsent is for an item that a list lacks. It notes the gap if AWS may have it all the same.
func isAbsent[T any](c *check, list *account.List[T], what, id string) bool {
	query := account.Query{ID: id}
	if list.Settles(query) {
		return true
	}
	c.lack(list.LackOf(what, query))
	return false
}

func (c *check) accessFault(key *kmstypes.KeyMetadata) report.Finding {
	what := "who may use the key " + *key.KeyId
	keyARN := cmp.Or(aws.ToString(key.Arn), c.Launcher.Regional("kms", "key/"+*key.KeyId))
	written, found := c.Facts.KeyPolicies.Get(cmp.Or(aws.ToString(key.Arn), *key.KeyId))
	switch {
	case !found:
		c.lack(c.Facts.KeyPolicies.LackOf(what, account.Query{ID: keyARN}))
		return report.Finding{}
	case c.Launcher.ARN == "":
		c.lack(c.Launcher.Lack(what))
		return report.Finding{}
	}
	policy := iampolicy.Parse("the key's policy", written.Policy)
	for _, action := range keyActions {
		switch decision := c.Launcher.DecideOnKey(action, keyARN, policy); decision.Allowed {
		case iampolicy.No:
			finding := report.Finding{Fix: c.keyFix(decision, policy, keyARN)}
			finding.Message = fmt.Sprintf("the role %s may not call %s on it: %s", c.Launcher.Name, action, decision.Why)
			if decision.Explicit {
				return finding
			}
			if finding, stands := c.unlessGranted(finding, keyARN, action); stands {
				return finding
			}
		case iampolicy.Maybe:
			c.doubt(what, decision.Why)
		case iampolicy.Yes:
		}
	}
	return report.Finding{}
}

func (c *check) keyFix(decision iampolicy.Decision, keyPolicy iampolicy.Policy, keyARN string) string {
	const actions = `["kms:CreateGrant","kms:Decrypt","kms:DescribeKey","kms:GenerateDataKey*","kms:ReEncrypt*"]`
	switch {
	case decision.Explicit:
		return "Narrow that Deny, or name another key."
	case decision.Where == keyPolicy.Name || c.Launcher != c.Controller: // the policies of a service's role cannot be edited
		return fmt.Sprintf(`Add to the key's policy: {"Effect":"Allow","Principal":{"AWS":%q},"Action":%s,"Resource":"*"}`, iampolicy.Spell(c.Launcher.ARN), actions)
	default:
		where := cmp.Or(decision.Where, "a policy of the role "+c.Launcher.Name)
		return fmt.Sprintf(`Add to %s: {"Effect":"Allow","Action":%s,"Resource":%q}`, where, actions, iampolicy.Spell(keyARN))
	}
}
