package joining

import (
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/iampolicy"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// unlessGranted is for an action that no policy allows and none denies. It reports whether the finding stands.
func (c *check) unlessGranted(finding report.Finding, keyARN, action string) (report.Finding, bool) {
	what := "the grants of the key " + keyARN
	known, found := c.Facts.KeyGrants.Get(keyARN)
	granted := iampolicy.No
	for _, grant := range known.Grants {
		granted = max(granted, grantAllows(grant, c.Launcher.ARN, action))
	}
	switch {
	case granted == iampolicy.Yes:
		return finding, false
	case granted == iampolicy.Maybe:
		c.doubt(what, "one may allow "+action+", depending on its constraints or its grantee")
		return finding, false
	case found && !known.Partial:
		finding.Message += ". No grant allows it"
		return finding, true
	}
	query := account.Query{ID: keyARN}
	c.lack(c.Facts.KeyGrants.LackOf(what, query))
	finding.Message += ". Only a grant could still allow it"
	// AWS's guide lets a service's role in by a grant, and a denied read says nothing of any role.
	if c.Launcher != c.Controller || c.Facts.KeyGrants.Asked(query) {
		finding.Severity = report.Warning
	}
	return finding, true
}

func grantAllows(grant kmstypes.GrantListEntry, roleARN, action string) iampolicy.Truth {
	grantee := aws.ToString(grant.GranteePrincipal)
	operation := kmstypes.GrantOperation(strings.TrimPrefix(action, "kms:"))
	switch {
	case grantee == iampolicy.Open:
		return iampolicy.Maybe
	case !slices.Contains(grant.Operations, operation):
		return iampolicy.No
	case grantee == roleARN && grant.Constraints == nil:
		return iampolicy.Yes
	case grantee == roleARN || isSessionOrAccountOf(grantee, roleARN):
		return iampolicy.Maybe
	default:
		return iampolicy.No
	}
}

func isSessionOrAccountOf(principal, roleARN string) bool {
	named, _ := arn.Parse(principal)
	role, _ := arn.Parse(roleARN)
	isSession := strings.HasPrefix(named.Resource, "assumed-role/"+path.Base(role.Resource)+"/")
	return named.AccountID == role.AccountID && (isSession || named.Resource == "root")
}
