package findings

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	v1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/awsapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/near"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

var termMatchesNothing = &rule{
	Rule: report.Rule{
		ID: "term-matches-nothing", Severity: report.Error,
		Summary: "A selector term matches no subnet, security group, image or placement group",
		When: "The term's own query is empty. An error if all terms of the list miss, else a warning, since Karpenter then says nothing. " +
			"The message names what comes closest, and the one thing that differs. Silent for an image that matches and loses to another.",
		Fix: "Correct the term, or tag the resource.",
	},
	check: func(_ context.Context, c *checker) {
		raiseMisses(c, v1.ConditionTypeSubnetsReady, "subnet", c.Terms.Subnets, &c.facts.Subnets,
			func(s ec2types.Subnet, _ controller.Term[ec2types.Subnet]) candidate {
				return candidate{id: *s.SubnetId, tags: s.Tags, owned: true}
			})
		raiseMisses(c, v1.ConditionTypeSecurityGroupsReady, "security group", c.Terms.Groups, &c.facts.SecurityGroups,
			func(g ec2types.SecurityGroup, _ controller.Term[ec2types.SecurityGroup]) candidate {
				return candidate{id: *g.GroupId, name: *g.GroupName, tags: g.Tags, owned: true}
			})
		self := c.facts.ID()
		raiseMisses(c, v1.ConditionTypeAMIsReady, "image", c.Terms.Images, &c.facts.Images,
			func(i ec2types.Image, term controller.Term[ec2types.Image]) candidate {
				item := candidate{id: *i.ImageId, name: aws.ToString(i.Name), tags: i.Tags, owner: aws.ToString(i.OwnerId)}
				if item.owned = len(term.Owners) == 0 || awsapi.OwnedBy(&i, term.Owners, self); i.State != ec2types.ImageStateAvailable {
					item.excluded = "the state is " + string(i.State)
				}
				return item
			})
		c.raisePlacementMiss()
	},
}

func raiseMisses[T any](c *checker, condition, noun string, terms []controller.Term[T], list *account.List[T], describe func(T, controller.Term[T]) candidate) {
	for _, term := range terms {
		if !term.Answered || len(term.Matches) > 0 {
			continue
		}
		finding := report.Finding{Field: term.Field, Severity: report.Warning, Fix: c.rule.Fix + narrowedAdvice(list.Key(), list.Files())}
		if c.Fails(condition) {
			finding.Severity, finding.Condition = report.Error, condition
		}
		if term.Parameter != "" && term.ID == "" {
			finding.Message, finding.Nearest = c.parameterMiss(term.Parameter)
			finding.Edit = report.EditTo(term.Field+".ssmParameter", finding.Nearest)
			finding.Fix = "Name a parameter whose value is an image's id."
		} else {
			candidates := make([]candidate, len(list.Items()))
			for i, item := range list.Items() {
				candidates[i] = describe(item, term)
			}
			finding.Message = fmt.Sprintf("no %s matches %s", noun, spellWithValue(term))
			finding = withNearMisses(finding, term, candidates)
		}
		c.raise(finding)
	}
}

func spellWithValue[T any](term controller.Term[T]) string {
	if term.Parameter != "" {
		return fmt.Sprintf("%s, whose value is %s", term, term.ID)
	}
	return term.String()
}

// narrowedAdvice is needed because an export that --filters narrowed looks whole.
func narrowedAdvice(key string, files []string) string {
	if len(files) == 0 { // a capture knows whether it is whole
		return ""
	}
	return fmt.Sprintf(" If an export was narrowed (%s), say so with `Partial: [%s]`.", engine.Listed(files), key)
}

func (c *checker) parameterMiss(name string) (message, nearest string) {
	var names []string
	for _, parameter := range c.facts.Parameters.Items() {
		if *parameter.Name == name {
			return fmt.Sprintf("the SSM parameter %s does not hold an image's id", name), ""
		}
		names = append(names, *parameter.Name)
	}
	nearest, _ = near.Closest(name, names)
	return "there is no SSM parameter " + name, nearest
}

func (c *checker) raisePlacementMiss() {
	const condition = v1.ConditionTypePlacementGroupReady
	selector := c.Spec.PlacementGroupSelector
	if selector == nil || !c.Fails(condition) || c.Outcome(condition).StoodIn {
		return
	}
	term := controller.Term[ec2types.PlacementGroup]{ID: aws.ToString(selector.ID), Name: aws.ToString(selector.Name)}
	var candidates []candidate
	for _, group := range c.facts.PlacementGroups.Items() {
		item := candidate{id: *group.GroupId, name: *group.GroupName, owned: true}
		if group.State != ec2types.PlacementGroupStateAvailable {
			item.excluded = "the state is " + string(group.State)
		}
		candidates = append(candidates, item)
	}
	finding := report.Finding{
		Field: "spec.placementGroupSelector", Condition: condition, Fix: "Create the placement group, or correct the selector.",
		Message: "no placement group matches " + term.String(),
	}
	c.raise(withNearMisses(finding, term, candidates))
}

var termMatchesEverything = &rule{
	Rule: report.Rule{
		ID: "term-matches-everything", Severity: report.Warning,
		Summary: "A selector term has no filter, so it matches all that the account can see",
		When:    "A subnet, security group or image term is left with `tags: {}`, as happens when a tag's value is empty in a template: the API server drops the null.",
		Fix:     "Give the tag a value. If a variable fills it in, check that the variable is set.",
	},
	check: func(_ context.Context, c *checker) {
		raiseUnfiltered(c, "subnet", c.Terms.Subnets)
		raiseUnfiltered(c, "security group", c.Terms.Groups)
		raiseUnfiltered(c, "image", c.Terms.Images)
	},
}

func raiseUnfiltered[T any](c *checker, noun string, terms []controller.Term[T]) {
	for _, term := range terms {
		if term.Unfiltered() && !c.Cluster.SkipsBlankTerms() {
			message := fmt.Sprintf("this term has no filter, so it matches every %s, in whichever VPC", noun)
			if noun == "image" {
				message = "this term has no filter, so it matches every image of " + cmp.Or(strings.Join(term.Owners, " and "), "every owner, public ones too")
			}
			c.raise(report.Finding{Field: term.Field, Message: message})
		}
	}
}
