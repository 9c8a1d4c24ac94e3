package awsapi

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// The resources that CAPA reads to build or adopt a network.
var (
	Zones = &Resource[ec2types.AvailabilityZone]{
		Noun: "availability zone", NotFoundCode: "InvalidParameterValue", IDFilter: "zone-name",
		ID: func(z *ec2types.AvailabilityZone) *string { return z.ZoneName },
		Filters: map[string]func(*ec2types.AvailabilityZone) []string{
			"opt-in-status": func(z *ec2types.AvailabilityZone) []string { return OrDefault(z.OptInStatus, "opt-in-not-required") },
			"state":         func(z *ec2types.AvailabilityZone) []string { return State(z.State) },
		},
	}
	Vpcs = &Resource[ec2types.Vpc]{
		Noun: "VPC", NotFoundCode: "InvalidVpcID.NotFound", IDFilter: "vpc-id",
		ID:   func(v *ec2types.Vpc) *string { return v.VpcId },
		Tags: func(v *ec2types.Vpc) []ec2types.Tag { return v.Tags },
		Filters: map[string]func(*ec2types.Vpc) []string{
			"state": func(v *ec2types.Vpc) []string { return State(v.State) },
		},
	}
	RouteTables = &Resource[ec2types.RouteTable]{
		Noun: "route table", NotFoundCode: "InvalidRouteTableID.NotFound", IDFilter: "route-table-id",
		ID:   func(t *ec2types.RouteTable) *string { return t.RouteTableId },
		Tags: func(t *ec2types.RouteTable) []ec2types.Tag { return t.Tags },
		Filters: map[string]func(*ec2types.RouteTable) []string{
			"vpc-id": func(t *ec2types.RouteTable) []string { return Text(t.VpcId) },
		},
	}
	InternetGateways = &Resource[ec2types.InternetGateway]{
		Noun: "internet gateway", NotFoundCode: "InvalidInternetGatewayID.NotFound", IDFilter: "internet-gateway-id",
		ID:   func(g *ec2types.InternetGateway) *string { return g.InternetGatewayId },
		Tags: func(g *ec2types.InternetGateway) []ec2types.Tag { return g.Tags },
		Filters: map[string]func(*ec2types.InternetGateway) []string{
			"attachment.vpc-id": func(g *ec2types.InternetGateway) (vpcs []string) {
				for _, attachment := range g.Attachments {
					vpcs = append(vpcs, aws.ToString(attachment.VpcId))
				}
				return vpcs
			},
		},
	}
	NatGateways = &Resource[ec2types.NatGateway]{
		Noun: "NAT gateway", NotFoundCode: "NatGatewayNotFound", IDFilter: "nat-gateway-id",
		ID:   func(g *ec2types.NatGateway) *string { return g.NatGatewayId },
		Tags: func(g *ec2types.NatGateway) []ec2types.Tag { return g.Tags },
		Filters: map[string]func(*ec2types.NatGateway) []string{
			"state":  func(g *ec2types.NatGateway) []string { return State(g.State) },
			"vpc-id": func(g *ec2types.NatGateway) []string { return Text(g.VpcId) },
		},
	}
	VpcEndpoints = &Resource[ec2types.VpcEndpoint]{
		Noun: "VPC endpoint", NotFoundCode: "InvalidVpcEndpointId.NotFound", IDFilter: "vpc-endpoint-id",
		ID:   func(e *ec2types.VpcEndpoint) *string { return e.VpcEndpointId },
		Tags: func(e *ec2types.VpcEndpoint) []ec2types.Tag { return e.Tags },
		Filters: map[string]func(*ec2types.VpcEndpoint) []string{
			"service-name": func(e *ec2types.VpcEndpoint) []string { return Text(e.ServiceName) },
			"vpc-id":       func(e *ec2types.VpcEndpoint) []string { return Text(e.VpcId) },
		},
	}
	EC2Instances = &Resource[ec2types.Instance]{
		Noun: "instance", NotFoundCode: "InvalidInstanceID.NotFound", IDFilter: "instance-id",
		ID:   func(i *ec2types.Instance) *string { return i.InstanceId },
		Tags: func(i *ec2types.Instance) []ec2types.Tag { return i.Tags },
		Filters: map[string]func(*ec2types.Instance) []string{
			"instance-state-name": func(i *ec2types.Instance) []string { return []string{string(i.State.Name)} },
		},
	}
)
