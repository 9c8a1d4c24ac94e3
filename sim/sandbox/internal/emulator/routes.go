package emulator

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

const notAvailable = unfit("it is not available, and the emulator would make it so")

func (s *seeder) seedGateways(ctx context.Context) {
	seedEach(s, &s.facts.InternetGateways, func(g ec2types.InternetGateway) *string { return g.InternetGatewayId }, func(gateway ec2types.InternetGateway) error {
		made, err := ensure(ctx, s, &s.present.InternetGateways, gateway.InternetGatewayId, gateway.Tags,
			func(g ec2types.InternetGateway) (*string, []ec2types.Tag) { return g.InternetGatewayId, g.Tags },
			func() (*ec2types.InternetGateway, error) {
				out, err := s.ec2.CreateInternetGateway(ctx, &ec2.CreateInternetGatewayInput{})
				return orZero(out).InternetGateway, err
			})
		if err == nil && len(gateway.Attachments) > len(made.Attachments) {
			_, err := s.ec2.AttachInternetGateway(ctx, &ec2.AttachInternetGatewayInput{InternetGatewayId: made.InternetGatewayId, VpcId: s.emulated(gateway.Attachments[0].VpcId)})
			s.part(gateway.InternetGatewayId, "an attachment", err)
		}
		return err
	})
	seedEach(s, &s.facts.NatGateways, func(g ec2types.NatGateway) *string { return g.NatGatewayId }, func(gateway ec2types.NatGateway) error {
		if gateway.State != "" && gateway.State != ec2types.NatGatewayStateAvailable {
			return notAvailable
		}
		if present, _ := s.present.NatGateways.Get(*s.emulated(gateway.NatGatewayId)); present.State == ec2types.NatGatewayStateDeleted {
			s.release(ctx, gateway.NatGatewayId)
		}
		_, err := ensure(ctx, s, &s.present.NatGateways, gateway.NatGatewayId, gateway.Tags,
			func(g ec2types.NatGateway) (*string, []ec2types.Tag) { return g.NatGatewayId, g.Tags },
			func() (*ec2types.NatGateway, error) {
				out, err := s.ec2.CreateNatGateway(ctx, &ec2.CreateNatGatewayInput{SubnetId: s.emulated(gateway.SubnetId), ConnectivityType: gateway.ConnectivityType})
				return orZero(out).NatGateway, err
			})
		return err
	})
}

func isMain(table ec2types.RouteTable) bool {
	return slices.ContainsFunc(table.Associations, func(a ec2types.RouteTableAssociation) bool { return aws.ToBool(a.Main) })
}

func (s *seeder) seedRouteTables(ctx context.Context) {
	mainTables, associations := map[string]*ec2types.RouteTable{}, map[string]ec2types.RouteTableAssociation{}
	for _, table := range s.present.RouteTables.Items() {
		if isMain(table) {
			mainTables[aws.ToString(table.VpcId)] = &table
		}
		for _, association := range table.Associations {
			association.RouteTableId = table.RouteTableId
			associations[aws.ToString(association.SubnetId)] = association
		}
	}
	seedEach(s, &s.facts.RouteTables, func(t ec2types.RouteTable) *string { return t.RouteTableId }, func(table ec2types.RouteTable) error {
		made, err := ensure(ctx, s, &s.present.RouteTables, table.RouteTableId, table.Tags,
			func(t ec2types.RouteTable) (*string, []ec2types.Tag) { return t.RouteTableId, t.Tags },
			func() (*ec2types.RouteTable, error) {
				if main := mainTables[aws.ToString(s.emulated(table.VpcId))]; main != nil && isMain(table) {
					return main, nil
				}
				out, err := s.ec2.CreateRouteTable(ctx, &ec2.CreateRouteTableInput{VpcId: s.emulated(table.VpcId)})
				return orZero(out).RouteTable, err
			})
		if err != nil {
			return err
		}
		s.setRoutes(ctx, table, made)
		for _, association := range table.Associations {
			if subnet := s.emulated(association.SubnetId); subnet != nil {
				s.part(table.RouteTableId, "an association", s.associate(ctx, made.RouteTableId, subnet, associations[*subnet]))
			}
		}
		return nil
	})
}

func (s *seeder) associate(ctx context.Context, table, subnet *string, present ec2types.RouteTableAssociation) (err error) {
	switch aws.ToString(present.RouteTableId) {
	case *table:
	case "":
		_, err = s.ec2.AssociateRouteTable(ctx, &ec2.AssociateRouteTableInput{RouteTableId: table, SubnetId: subnet})
	default:
		_, err = s.ec2.ReplaceRouteTableAssociation(ctx, &ec2.ReplaceRouteTableAssociationInput{AssociationId: present.RouteTableAssociationId, RouteTableId: table})
	}
	return err
}

// isOwn reports whether a route is the table's own, rather than EC2's or an endpoint's.
func isOwn(route ec2types.Route) bool {
	return aws.ToString(route.GatewayId) != "local" && cmp.Or(route.DestinationCidrBlock, route.DestinationIpv6CidrBlock) != nil
}

func (s *seeder) setRoutes(ctx context.Context, table, present ec2types.RouteTable) {
	for _, route := range present.Routes {
		if isOwn(route) {
			_, err := s.ec2.DeleteRoute(ctx, &ec2.DeleteRouteInput{
				RouteTableId: present.RouteTableId, DestinationCidrBlock: route.DestinationCidrBlock, DestinationIpv6CidrBlock: route.DestinationIpv6CidrBlock,
			})
			s.part(table.RouteTableId, "the removal of a route", err)
		}
	}
	for _, route := range table.Routes {
		if !isOwn(route) {
			continue
		}
		var err error = unfit("its target is not in the emulator")
		if s.ids[aws.ToString(cmp.Or(route.GatewayId, route.NatGatewayId))] != "" {
			_, err = s.ec2.CreateRoute(ctx, &ec2.CreateRouteInput{
				RouteTableId: present.RouteTableId, DestinationCidrBlock: route.DestinationCidrBlock, DestinationIpv6CidrBlock: route.DestinationIpv6CidrBlock,
				GatewayId: s.emulated(route.GatewayId), NatGatewayId: s.emulated(route.NatGatewayId),
			})
		}
		s.part(table.RouteTableId, "a route", err)
	}
}

func (s *seeder) seedEndpoints(ctx context.Context) {
	seedEach(s, &s.facts.VpcEndpoints, func(e ec2types.VpcEndpoint) *string { return e.VpcEndpointId }, func(endpoint ec2types.VpcEndpoint) error {
		if endpoint.State != "" && !strings.EqualFold(string(endpoint.State), string(ec2types.StateAvailable)) {
			return notAvailable
		}
		if present, _ := s.present.VpcEndpoints.Get(*s.emulated(endpoint.VpcEndpointId)); strings.EqualFold(string(present.State), string(ec2types.StateDeleted)) {
			s.release(ctx, endpoint.VpcEndpointId)
		}
		_, err := ensure(ctx, s, &s.present.VpcEndpoints, endpoint.VpcEndpointId, endpoint.Tags,
			func(e ec2types.VpcEndpoint) (*string, []ec2types.Tag) { return e.VpcEndpointId, e.Tags },
			func() (*ec2types.VpcEndpoint, error) {
				out, err := s.ec2.CreateVpcEndpoint(ctx, &ec2.CreateVpcEndpointInput{
					VpcId: s.emulated(endpoint.VpcId), ServiceName: endpoint.ServiceName, VpcEndpointType: endpoint.VpcEndpointType, PrivateDnsEnabled: endpoint.PrivateDnsEnabled,
					SubnetIds: s.allEmulated(endpoint.SubnetIds), RouteTableIds: s.allEmulated(endpoint.RouteTableIds),
				})
				return orZero(out).VpcEndpoint, err
			})
		return err
	})
}
