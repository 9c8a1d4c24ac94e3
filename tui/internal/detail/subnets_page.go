package detail

import (
	"cmp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

// Subnets returns those that the object selects today or, with no AWS facts, those that the controller last found.
func (s Subject) Subnets() []report.Choice {
	const what = "subnets"
	if s.Result != nil {
		if selection, found := lo.Find(s.Result.Selections, func(other report.Selection) bool { return other.What == what }); found {
			return selection.Chosen
		}
	}
	selector, _ := lo.Find(s.Selectors, func(other report.Selector) bool { return other.What == what })
	return selector.Resolved
}

// Subnets shows each of an object's subnets, with its room, its way out and all else that uses it.
func (p *Page) Subnets(s Subject) {
	facts := cmp.Or(s.World.Input.Account, account.New())
	tables := account.IndexRouteTables(facts.RouteTables.Items())
	for _, choice := range s.Subnets() {
		p.Section("  "+choice.ID, draw.Plain.Of(choice.Name))
		if described, found := facts.Subnets.Get(choice.ID); found {
			known, _ := subnetOf(facts, choice.ID)
			p.Add(append(draw.Line{draw.Plain.Fmt("    %s  %s  ", known.zone, aws.ToString(described.CidrBlock))}, known.room(barWidth)...)...)
			table, routed := tables[choice.ID]
			if !routed && facts.RouteTables.Complete() {
				table, routed = tables[aws.ToString(described.VpcId)]
			}
			p.Say(draw.Plain.Of(lo.Ternary(routed, wayOut(table), "its route table is not at hand")), draw.Faint.Of("    way out  "))
			tags := lo.Map(described.Tags, func(tag ec2types.Tag, _ int) string { return aws.ToString(tag.Key) + "=" + aws.ToString(tag.Value) })
			p.Say(draw.Plain.Of(strings.Join(tags, ", ")), draw.Faint.Of("    tags     "))
		} else {
			p.Say(draw.Faint.Of(strings.TrimSpace(choice.Detail+"  (the AWS facts do not have it)")), draw.Space(4))
		}
		p.users(s, choice.ID)
	}
}

func wayOut(table ec2types.RouteTable) string {
	id := aws.ToString(table.RouteTableId)
	route, found := lo.Find(table.Routes, func(route ec2types.Route) bool { return aws.ToString(route.DestinationCidrBlock) == "0.0.0.0/0" })
	if !found {
		return id + " has no default route for IPv4"
	}
	target := cmp.Or(route.NatGatewayId, route.GatewayId, route.TransitGatewayId, route.NetworkInterfaceId, route.VpcPeeringConnectionId, new("another target"))
	if route.State == ec2types.RouteStateBlackhole {
		return id + " leads to " + *target + ", which is gone"
	}
	return id + " leads to " + *target
}

func (p *Page) users(s Subject, id string) {
	nodes, others := lo.FilterReject(s.World.Inventory.Uses(id), func(use report.Use, _ int) bool { return use.Node != "" })
	others = lo.Reject(others, func(use report.Use, _ int) bool { return use.Kind == s.Kind && use.Name == s.Name })
	if len(nodes) > 0 {
		p.Add(draw.Faint.Of("    used by  "), draw.Plain.Of(report.Count(len(nodes), "node")))
	}
	for _, use := range lo.Slice(others, 0, mostRolling) {
		p.Add(draw.Faint.Of("    used by  "), draw.Plain.Of(use.Kind+"/"+use.Name))
		p.link(refOf(report.Relation{Group: use.Group, Kind: use.Kind, Namespace: use.Namespace, Name: use.Name}))
	}
	if more := len(others) - mostRolling; more > 0 {
		p.Add(draw.Faint.Fmt("             … and %d more", more))
	}
}
