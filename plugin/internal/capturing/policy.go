package capturing

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/capture"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
)

// PrintPolicy prints the IAM policy as JSON, the ClusterRole as YAML, or both as one YAML stream.
func PrintPolicy(out io.Writer, which, region string) error {
	policy, err := json.MarshalIndent(leastPolicy(region), "", "  ")
	if err != nil {
		return err
	}
	role, err := yaml.Marshal(map[string]any{
		"apiVersion": rbacv1.SchemeGroupVersion.String(), "kind": "ClusterRole",
		"metadata": map[string]string{"name": "kubectl-nodeclass-snapshot"}, "rules": leastRules(),
	})
	if err != nil {
		return err
	}
	switch which {
	case "iam":
		_, err = fmt.Fprintf(out, "%s\n", policy)
	case "rbac":
		_, err = out.Write(role)
	case "both":
		_, err = fmt.Fprintf(out, "# For IAM. To read SSM parameters of your own, add their ARNs.\n%s\n---\n"+
			"# For the cluster. Without the rule for secrets, only what depends on a Secret is left open.\n%s", policy, role)
	default:
		err = fmt.Errorf("--print-policy=%s must be iam, rbac or both", which)
	}
	return err
}

type iamPolicy struct {
	Version   string
	Statement []iamStatement
}

type iamStatement struct {
	Sid, Effect      string
	Action, Resource []string
}

// leastPolicy allows the calls of a capture and no other. Of SSM it allows only the parameters that AWS publishes.
func leastPolicy(region string) iamPolicy {
	reads := iamStatement{Sid: "DescribeAccount", Effect: "Allow", Resource: []string{"*"}}
	parameters := iamStatement{Sid: "ReadImageParameters", Effect: "Allow", Resource: []string{"arn:" + account.PartitionOf(region) + ":ssm:*::parameter/aws/service/*"}}
	for _, action := range capture.Actions() {
		if strings.HasPrefix(action, "ssm:") {
			parameters.Action = append(parameters.Action, action)
		} else {
			reads.Action = append(reads.Action, action)
		}
	}
	return iamPolicy{Version: "2012-10-17", Statement: []iamStatement{reads, parameters}}
}

// leastRules come from the queries that a snapshot makes.
func leastRules() []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	for _, query := range slices.Concat(lookup.Scope{}.SnapshotQueries(lookup.UsuallyUndeclared()), lookup.SnapshotQueriesOfAnyName()) {
		rule := ruleFor(query)
		at := slices.IndexFunc(rules, func(other rbacv1.PolicyRule) bool { return canJoin(other, rule) })
		if at < 0 {
			rules = append(rules, rule)
			continue
		}
		rules[at].Resources, rules[at].ResourceNames = union(rules[at].Resources, rule.Resources), union(rules[at].ResourceNames, rule.ResourceNames)
	}
	// A list of all the kind takes in those by name.
	whole := slices.DeleteFunc(slices.Clone(rules), func(rule rbacv1.PolicyRule) bool { return len(rule.ResourceNames) > 0 })
	rules = slices.DeleteFunc(rules, func(rule rbacv1.PolicyRule) bool {
		return len(rule.ResourceNames) > 0 && slices.ContainsFunc(whole, func(wide rbacv1.PolicyRule) bool {
			return sameAccess(wide, rule) && slices.Contains(wide.Resources, rule.Resources[0])
		})
	})
	slices.SortStableFunc(rules, func(a, b rbacv1.PolicyRule) int { return strings.Compare(a.APIGroups[0], b.APIGroups[0]) })
	return rules
}

func ruleFor(query lookup.Query) rbacv1.PolicyRule {
	rule := rbacv1.PolicyRule{APIGroups: []string{query.Kind.Group}, Resources: []string{query.Kind.Plural}, Verbs: []string{"list"}}
	// A name in every namespace is found by a list with a selector, which RBAC can narrow by name too.
	if query.Name == "*" || query.Name != "" && !query.Kind.Namespaced {
		rule.Verbs = []string{"get"}
	}
	if query.Name != "" && query.Name != "*" {
		rule.ResourceNames = []string{query.Name}
	}
	return rule
}

func sameAccess(a, b rbacv1.PolicyRule) bool {
	return slices.Equal(a.APIGroups, b.APIGroups) && slices.Equal(a.Verbs, b.Verbs)
}

// canJoin keeps secrets in a rule of their own, which is easy to take out.
func canJoin(a, b rbacv1.PolicyRule) bool {
	if len(a.ResourceNames) > 0 || len(b.ResourceNames) > 0 {
		return sameAccess(a, b) && len(a.ResourceNames) > 0 && len(b.ResourceNames) > 0 && slices.Equal(a.Resources, b.Resources)
	}
	return sameAccess(a, b) && a.Verbs[0] == "list"
}

func union(a, b []string) []string {
	if slices.Contains(a, rbacv1.ResourceAll) || slices.Contains(b, rbacv1.ResourceAll) {
		return []string{rbacv1.ResourceAll}
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
