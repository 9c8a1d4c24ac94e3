package controller

import (
	"context"
	"errors"
	"slices"

	v1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"github.com/aws/karpenter-provider-aws/pkg/providers/amifamily"
	"github.com/aws/karpenter-provider-aws/pkg/providers/instancetype"
	"github.com/aws/karpenter-provider-aws/pkg/providers/instancetype/compatibility"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"

	"encoding/json"

	"github.com/aws/karpenter-provider-aws/pkg/providers/placementgroup"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/release"
)

func (c *Class) typeSet(ctx context.Context) *typeSet {
	if c.types == nil {
		c.types = c.catalog().setFor(c.Cluster.context(ctx), c.EC2NodeClass)
		c.compatible = c.types.fitting(c.fitted(), c.PlacementGroup)
	}
	return c.types
}

// fitting says which types a class can use. Most classes ask the same of them, so they share the answer.
func (s *typeSet) fitting(class *v1.EC2NodeClass, group *placementgroup.PlacementGroup) []bool {
	key, _ := json.Marshal(struct { // plain data
		Family     string
		Interfaces []*v1.NetworkInterface
		CPU        *v1.CPUOptions
		Tracking   *v1.ConnectionTracking
		Group      *placementgroup.PlacementGroup
	}{class.AMIFamily(), class.NetworkInterfaces(), class.CPUOptions(), class.ConnectionTracking(), group})
	if known, ok := s.fits.Load(string(key)); ok {
		return known.([]bool)
	}
	fits := make([]bool, len(s.all))
	for i, t := range s.all {
		fits[i] = s.crash == nil && compatibility.IsCompatibleWithNodeClass(*t.Info, class, group)
	}
	s.fits.Store(string(key), fits)
	return fits
}

// fitted is the class that types are held against. Of all that rules a type out, only the family is older than that check.
func (c *Class) fitted() *v1.EC2NodeClass {
	if c.Cluster.Release.Has(release.FitsTypesToClass) != release.No {
		return c.EC2NodeClass
	}
	anyFamily := *c.EC2NodeClass
	anyFamily.Spec.AMIFamily = new(v1.AMIFamilyCustom)
	return &anyFamily
}

// Release lets go of the class's instance types. They come back if they are asked for again.
func (c *Class) Release() {
	c.types, c.compatible = nil, nil
}

// allowedBy says which of the set's types the class can use and a pool allows. pool may be nil, for no limits.
func (c *Class) allowedBy(ctx context.Context, pool *Pool) []bool {
	set := c.typeSet(ctx)
	allowed := slices.Clone(c.compatible)
	if pool == nil {
		return allowed
	}
	for _, requirement := range pool.Requirements {
		for i, meets := range set.meeting(requirement) {
			allowed[i] = allowed[i] && meets
		}
	}
	return allowed
}

// Launchable returns, in order of name, the types that a pool may launch in the class's zones. pool may be nil, for no limits.
func (c *Class) Launchable(ctx context.Context, pool *Pool) []Type {
	if c.Fatal() || len(c.Status.Subnets) == 0 {
		return nil
	}
	all := c.typeSet(ctx).all
	launchable := make([]Type, 0, len(all))
	for i, allowed := range c.allowedBy(ctx, pool) {
		if allowed && all[i].Offered {
			launchable = append(launchable, all[i])
		}
	}
	return launchable
}

// ImageFor returns the id of the image that a type would boot, or "".
func (c *Class) ImageFor(t Type) string {
	image, known := c.imageBySignature[t.signature]
	if !known {
		for id := range amifamily.MapToInstanceTypes([]*cloudprovider.InstanceType{t.InstanceType}, c.Status.AMIs) {
			image = id
		}
		if c.imageBySignature == nil {
			c.imageBySignature = map[string]string{}
		}
		c.imageBySignature[t.signature] = image
	}
	return image
}

// AddressLimit returns how many pods the type has IP addresses for, without prefix delegation.
func (c *Class) AddressLimit(ctx context.Context, t Type) int64 {
	return instancetype.ENILimitedPods(ctx, *t.Info, c.Cluster.options.ReservedENIs, c.Spec.NetworkInterfaces).Value()
}

// validationTypes gives validation one type of each group that it cannot tell apart. It goes on with only one anyway.
type validationTypes struct {
	instancetype.Provider
	class *Class
}

// validationFallbacks are the types that validation prefers when no pool narrows its choice.
var validationFallbacks = []string{"m5.large", "m6g.large"}

func (p validationTypes) List(ctx context.Context, _ instancetype.NodeClass) ([]*cloudprovider.InstanceType, error) {
	c, catalog := p.class, p.class.Cluster.catalog
	if len(catalog.names) == 0 || len(catalog.zones) == 0 {
		if catalog.complete() {
			return nil, errors.New("the account has no instance types or no offerings")
		}
		_ = c.outcome(v1.ConditionTypeValidationSucceeded).client.Missing(c.Cluster.TypesLack("instance types"))
		return nil, errMissingFacts
	}
	set := c.typeSet(ctx)
	if set.crash != nil {
		panic(set.crash) // where upstream's provider would
	}
	type group struct {
		signature string
		inPool    bool
	}
	seen := map[group]bool{}
	var picked []*cloudprovider.InstanceType
	inPool := make([]bool, len(set.all))
	for _, pool := range c.Pools {
		for i, allowed := range c.allowedBy(ctx, pool) {
			inPool[i] = inPool[i] || allowed
		}
	}
	for i, t := range set.all {
		if key := (group{t.signature, inPool[i]}); c.compatible[i] && (!seen[key] || slices.Contains(validationFallbacks, t.Name)) {
			seen[key], picked = true, append(picked, t.InstanceType)
		}
	}
	return picked, nil
}

// FilterForNodeClass has nothing left to do: List gives only compatible types.
func (validationTypes) FilterForNodeClass(_ context.Context, types []*cloudprovider.InstanceType, _ instancetype.NodeClass) []*cloudprovider.InstanceType {
	return types
}
