package account

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// blindSpot returns the proof that an export has left out what one query is about, or "". It may hold all for other queries.
type blindSpot func(Query) string

func (l *List[T]) blindTo(query Query) string {
	if l.blindSpot == nil || !l.isExport() {
		return ""
	}
	if proof := l.blindSpot(query); proof != "" {
		return l.narrowed(proof)
	}
	return ""
}

// unseenOwners finds what --owners left out. Every account sees the public images of others.
func (a *Account) unseenOwners() blindSpot {
	self, seen, anyPublic := a.ID(), map[string]bool{}, false
	for i := range a.Images.items {
		image := &a.Images.items[i]
		seen[aws.ToString(image.OwnerId)], seen[aws.ToString(image.ImageOwnerAlias)] = true, true
		anyPublic = anyPublic || image.ImageOwnerAlias != nil || aws.ToBool(image.Public) || a.IsShared(image.OwnerId)
	}
	isSelf, unlisted := func(owner string) bool { return owner == "self" || owner == self }, a.unlistedImage()
	return func(query Query) string {
		owners := slices.Concat(query.Owners, query.values("owner-id"), query.values("owner-alias"))
		for _, owner := range owners {
			if !isSelf(owner) && !seen[owner] {
				return "it has no image of the owner " + owner
			}
		}
		switch mayBeOwn := len(owners) == 0 || slices.ContainsFunc(owners, isSelf); {
		case query.ID != "" && !anyPublic:
			return "it has no public image"
		case mayBeOwn && !seen[self] && unlisted != "":
			return "it has none of the account's own images, nor " + unlisted + ", which an instance runs"
		default:
			return ""
		}
	}
}

// unlistedImage returns an image that an instance runs and Images lacks, or "". It may just have been deregistered.
func (a *Account) unlistedImage() string {
	for i := range a.Instances.items {
		instance := &a.Instances.items[i]
		if id := aws.ToString(instance.ImageId); id != "" && holdsOn(instance) && !a.Images.hasAny(id) {
			return id
		}
	}
	return ""
}

// unseenServices finds what --path left out. Every account sees the parameters that AWS publishes.
func (a *Account) unseenServices() blindSpot {
	seen := map[string]bool{"": true}
	for _, parameter := range a.Parameters.items {
		service := serviceOf(*parameter.Name)
		seen[service], seen[service+architectureOf(*parameter.Name)] = true, true
	}
	return func(query Query) string {
		switch service, architecture := serviceOf(query.ID), architectureOf(query.ID); {
		case !seen[service]:
			return "it has none under " + service
		case service != "" && !seen[service+architecture]:
			return "it has none for " + architecture + " under " + service
		default:
			return ""
		}
	}
}

// architectureOf returns the architecture that a parameter's name is for, or "".
func architectureOf(name string) string {
	for _, architecture := range []string{"arm64", "x86_64"} {
		if strings.Contains(name, "/"+architecture+"/") {
			return architecture
		}
	}
	return ""
}

// serviceOf returns the start of a public parameter's name, such as /aws/service/eks, or "".
func serviceOf(name string) string {
	const public = "/aws/service/"
	rest, isPublic := strings.CutPrefix(name, public)
	if !isPublic {
		return ""
	}
	service, _, _ := strings.Cut(rest, "/")
	return public + service
}

// unseenTables finds the VPCs of whose route tables some were left out.
func (a *Account) unseenTables() blindSpot {
	hasMain, hasOther, routedTo := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, table := range a.RouteTables.items {
		if slices.ContainsFunc(table.Associations, func(association ec2types.RouteTableAssociation) bool { return aws.ToBool(association.Main) }) {
			hasMain[aws.ToString(table.VpcId)] = true
		} else {
			hasOther[aws.ToString(table.VpcId)] = true
		}
		for _, route := range table.Routes {
			routedTo[aws.ToString(route.NatGatewayId)] = true
		}
	}
	return func(query Query) string {
		for _, id := range query.values("vpc-id") {
			if vpc, _ := a.Vpcs.Peek(id); !hasMain[id] && !a.IsShared(vpc.OwnerId) {
				return "it lacks the main table of " + id
			}
			for _, gateway := range a.NatGateways.items {
				if !hasOther[id] && aws.ToString(gateway.VpcId) == id && gateway.State == ec2types.NatGatewayStateAvailable && !routedTo[*gateway.NatGatewayId] {
					return "it has only the main table of " + id + ", and none that leads to " + *gateway.NatGatewayId
				}
			}
		}
		return ""
	}
}

func (q Query) values(filter string) []string {
	var values []string
	for _, f := range q.Filters {
		if f.Name == filter {
			values = append(values, f.Values...)
		}
	}
	return values
}
