package controller

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
)

// indexRouteTables finds a table by the id of a subnet that is associated with it, or of the VPC whose main table it is.
func indexRouteTables(facts *account.Account) map[string]ec2types.RouteTable {
	tables := map[string]ec2types.RouteTable{}
	for _, table := range facts.RouteTables.Items() {
		for _, association := range table.Associations {
			switch state := association.AssociationState; {
			case state != nil && state.State != ec2types.RouteTableAssociationStateCodeAssociated && state.State != ec2types.RouteTableAssociationStateCodeAssociating:
			case aws.ToBool(association.Main):
				tables[aws.ToString(table.VpcId)] = table
			case association.SubnetId != nil:
				tables[*association.SubnetId] = table
			}
		}
	}
	return tables
}

// RouteTableOf returns a subnet's own table, or else its VPC's main one. Only a whole list shows that it has none of its own.
func (c *Cluster) RouteTableOf(subnet ec2types.Subnet) (ec2types.RouteTable, bool) {
	if table, ok := c.routeTables[aws.ToString(subnet.SubnetId)]; ok || !c.Account.RouteTables.Complete() {
		return table, ok
	}
	table, ok := c.routeTables[aws.ToString(subnet.VpcId)]
	return table, ok
}
