package overlay

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// ifAllowed makes a call unless it was refused.
func ifAllowed[In, Out any](ctx context.Context, refusal error, call func(context.Context, In, ...option) (*Out, error), in In) (*Out, error) {
	if refusal != nil {
		return nil, refusal
	}
	return call(ctx, in)
}

// CreateSubnet is EC2's call of that name.
func (l *Limited) CreateSubnet(ctx context.Context, in *ec2.CreateSubnetInput, _ ...option) (*ec2.CreateSubnetOutput, error) {
	refusal := l.mayCreate("CreateSubnet", ec2types.ResourceTypeSubnet, in.TagSpecifications)
	return ifAllowed(ctx, refusal, l.EC2.CreateSubnet, in)
}

// CreateInternetGateway is EC2's call of that name.
func (l *Limited) CreateInternetGateway(ctx context.Context, in *ec2.CreateInternetGatewayInput, _ ...option) (*ec2.CreateInternetGatewayOutput, error) {
	refusal := l.mayCreate("CreateInternetGateway", ec2types.ResourceTypeInternetGateway, in.TagSpecifications)
	return ifAllowed(ctx, refusal, l.EC2.CreateInternetGateway, in)
}

// CreateEgressOnlyInternetGateway is EC2's call of that name.
func (l *Limited) CreateEgressOnlyInternetGateway(ctx context.Context, in *ec2.CreateEgressOnlyInternetGatewayInput, _ ...option) (*ec2.CreateEgressOnlyInternetGatewayOutput, error) {
	refusal := l.mayCreate("CreateEgressOnlyInternetGateway", ec2types.ResourceTypeEgressOnlyInternetGateway, in.TagSpecifications)
	return ifAllowed(ctx, refusal, l.EC2.CreateEgressOnlyInternetGateway, in)
}

// CreateNatGateway is EC2's call of that name.
func (l *Limited) CreateNatGateway(ctx context.Context, in *ec2.CreateNatGatewayInput, _ ...option) (*ec2.CreateNatGatewayOutput, error) {
	refusal := l.mayCreate("CreateNatGateway", ec2types.ResourceTypeNatgateway, in.TagSpecifications)
	return ifAllowed(ctx, refusal, l.EC2.CreateNatGateway, in)
}

// CreateRouteTable is EC2's call of that name.
func (l *Limited) CreateRouteTable(ctx context.Context, in *ec2.CreateRouteTableInput, _ ...option) (*ec2.CreateRouteTableOutput, error) {
	refusal := l.mayCreate("CreateRouteTable", ec2types.ResourceTypeRouteTable, in.TagSpecifications)
	return ifAllowed(ctx, refusal, l.EC2.CreateRouteTable, in)
}

// CreateSecurityGroup is EC2's call of that name.
func (l *Limited) CreateSecurityGroup(ctx context.Context, in *ec2.CreateSecurityGroupInput, _ ...option) (*ec2.CreateSecurityGroupOutput, error) {
	refusal := l.mayCreate("CreateSecurityGroup", ec2types.ResourceTypeSecurityGroup, in.TagSpecifications)
	return ifAllowed(ctx, refusal, l.EC2.CreateSecurityGroup, in)
}

// CreateVpcEndpoint is EC2's call of that name.
func (l *Limited) CreateVpcEndpoint(ctx context.Context, in *ec2.CreateVpcEndpointInput, _ ...option) (*ec2.CreateVpcEndpointOutput, error) {
	refusal := l.mayCreate("CreateVpcEndpoint", ec2types.ResourceTypeVpcEndpoint, in.TagSpecifications)
	return ifAllowed(ctx, refusal, l.EC2.CreateVpcEndpoint, in)
}

// AttachInternetGateway is EC2's call of that name.
func (l *Limited) AttachInternetGateway(ctx context.Context, in *ec2.AttachInternetGatewayInput, _ ...option) (*ec2.AttachInternetGatewayOutput, error) {
	refusal := l.mayChange("AttachInternetGateway", ec2types.ResourceTypeInternetGateway)
	return ifAllowed(ctx, refusal, l.EC2.AttachInternetGateway, in)
}

// CreateRoute is EC2's call of that name.
func (l *Limited) CreateRoute(ctx context.Context, in *ec2.CreateRouteInput, _ ...option) (*ec2.CreateRouteOutput, error) {
	refusal := l.mayChange("CreateRoute", ec2types.ResourceTypeRouteTable)
	return ifAllowed(ctx, refusal, l.EC2.CreateRoute, in)
}

// AssociateRouteTable is EC2's call of that name.
func (l *Limited) AssociateRouteTable(ctx context.Context, in *ec2.AssociateRouteTableInput, _ ...option) (*ec2.AssociateRouteTableOutput, error) {
	refusal := l.mayChange("AssociateRouteTable", ec2types.ResourceTypeRouteTable)
	return ifAllowed(ctx, refusal, l.EC2.AssociateRouteTable, in)
}

// AuthorizeSecurityGroupIngress is EC2's call of that name.
func (l *Limited) AuthorizeSecurityGroupIngress(ctx context.Context, in *ec2.AuthorizeSecurityGroupIngressInput, _ ...option) (*ec2.AuthorizeSecurityGroupIngressOutput, error) {
	refusal := l.mayChange("AuthorizeSecurityGroupIngress", ec2types.ResourceTypeSecurityGroup)
	return ifAllowed(ctx, refusal, l.EC2.AuthorizeSecurityGroupIngress, in)
}

// DeleteRouteTable takes CAPA's clearing up after a route that was refused.
func (l *Limited) DeleteRouteTable(context.Context, *ec2.DeleteRouteTableInput, ...option) (*ec2.DeleteRouteTableOutput, error) {
	return &ec2.DeleteRouteTableOutput{}, nil
}

// DescribeVpcs is EC2's call of that name.
func (l *Limited) DescribeVpcs(ctx context.Context, in *ec2.DescribeVpcsInput, _ ...option) (*ec2.DescribeVpcsOutput, error) {
	return ifAllowed(ctx, l.mayRead("DescribeVpcs"), l.EC2.DescribeVpcs, in)
}

// DescribeSubnets is EC2's call of that name.
func (l *Limited) DescribeSubnets(ctx context.Context, in *ec2.DescribeSubnetsInput, _ ...option) (*ec2.DescribeSubnetsOutput, error) {
	return ifAllowed(ctx, l.mayRead("DescribeSubnets"), l.EC2.DescribeSubnets, in)
}

// DescribeRouteTables is EC2's call of that name.
func (l *Limited) DescribeRouteTables(ctx context.Context, in *ec2.DescribeRouteTablesInput, _ ...option) (*ec2.DescribeRouteTablesOutput, error) {
	return ifAllowed(ctx, l.mayRead("DescribeRouteTables"), l.EC2.DescribeRouteTables, in)
}

// DescribeNatGateways is EC2's call of that name.
func (l *Limited) DescribeNatGateways(ctx context.Context, in *ec2.DescribeNatGatewaysInput, _ ...option) (*ec2.DescribeNatGatewaysOutput, error) {
	return ifAllowed(ctx, l.mayRead("DescribeNatGateways"), l.EC2.DescribeNatGateways, in)
}

// DescribeSecurityGroups is EC2's call of that name.
func (l *Limited) DescribeSecurityGroups(ctx context.Context, in *ec2.DescribeSecurityGroupsInput, _ ...option) (*ec2.DescribeSecurityGroupsOutput, error) {
	return ifAllowed(ctx, l.mayRead("DescribeSecurityGroups"), l.EC2.DescribeSecurityGroups, in)
}
