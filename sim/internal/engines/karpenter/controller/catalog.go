package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	v1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"github.com/aws/karpenter-provider-aws/pkg/providers/instancetype"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/lru"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	awscache "github.com/aws/karpenter-provider-aws/pkg/cache"
	"github.com/aws/karpenter-provider-aws/pkg/providers/arczonalshift"
	"github.com/aws/karpenter-provider-aws/pkg/providers/capacityreservation"
	"github.com/aws/karpenter-provider-aws/pkg/providers/instancetype/offering"
	"github.com/aws/karpenter-provider-aws/pkg/providers/pricing"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// A set of 800 types takes some megabytes, and most classes of a cluster share theirs.
const typeSetsKept = 8

// imageLabels are all that upstream's image requirements speak of.
var imageLabels = []string{corev1.LabelArchStable, corev1.LabelOSStable, corev1.LabelWindowsBuild, v1.LabelInstanceGPUCount, v1.LabelInstanceAcceleratorCount}

// catalog stands in for upstream's instance type provider, which builds every offering of every type for each question.
// It calls the same resolver, once for all classes that it cannot tell apart, and leaves offerings to the few questions that need them.
type catalog struct {
	cluster  *Cluster
	resolver *instancetype.DefaultResolver
	infos    map[ec2types.InstanceType]ec2types.InstanceTypeInfo
	names    []ec2types.InstanceType
	zones    map[ec2types.InstanceType][]string
	allZones sets.Set[string]

	mu   sync.Mutex
	sets *lru.Cache
	// standIns are the catalogs that make up for what this one lacks, by the zones that they offer.
	standIns map[string]*catalog
}

// Type is an instance type as Karpenter sees it for one class, without its offerings.
type Type struct {
	*cloudprovider.InstanceType
	Info *ec2types.InstanceTypeInfo
	// Pods is how many the kubelet would take.
	Pods int64
	// Offered is false if the type is in none of the class's zones.
	Offered bool
	// signature is equal for types that no image can tell apart.
	signature string
}

// typeSet is every type, for all classes that the resolver cannot tell apart.
type typeSet struct {
	all []Type
	// crash is upstream's panic on a class that it cannot size.
	crash error
	// meets holds, for each requirement that was asked about, which of all meet it.
	meets sync.Map
	// fits holds, for each sort of class, which of all it can use.
	fits sync.Map
	// offered holds the types with their offerings, for each group of classes that have the same.
	offered sync.Map
	sorting sync.Once
	order   []int
}

// meeting tests one requirement against every type, once: a cluster's pools mostly ask for the same few things.
func (s *typeSet) meeting(requirement *scheduling.Requirement) []bool {
	alone := scheduling.NewRequirements(requirement)
	key, _ := json.Marshal(alone.NodeSelectorRequirements()) // plain strings and numbers
	if known, ok := s.meets.Load(string(key)); ok {
		return known.([]bool)
	}
	meets := make([]bool, len(s.all))
	for i, t := range s.all {
		meets[i] = !t.Requirements.Has(requirement.Key) || t.Requirements.Intersects(alone) == nil
	}
	s.meets.Store(string(key), meets)
	return meets
}

func newCatalog(cluster *Cluster) *catalog {
	return catalogOf(cluster, cluster.Account.InstanceTypes.Items(), cluster.Account.InstanceTypeOfferings.Items())
}

func catalogOf(cluster *Cluster, infos []ec2types.InstanceTypeInfo, offerings []ec2types.InstanceTypeOffering) *catalog {
	c := &catalog{
		cluster: cluster, resolver: instancetype.NewDefaultResolver(cluster.region), sets: lru.New(typeSetsKept),
		infos: map[ec2types.InstanceType]ec2types.InstanceTypeInfo{}, zones: map[ec2types.InstanceType][]string{}, allZones: sets.New[string](),
	}
	for _, info := range infos {
		// The filters of upstream's own query.
		architectures := info.ProcessorInfo.SupportedArchitectures
		if slices.Contains(info.SupportedVirtualizationTypes, ec2types.VirtualizationTypeHvm) &&
			(slices.Contains(architectures, ec2types.ArchitectureTypeX8664) || slices.Contains(architectures, ec2types.ArchitectureTypeArm64)) {
			c.infos[info.InstanceType], c.names = info, append(c.names, info.InstanceType)
		}
	}
	for _, offering := range offerings {
		c.zones[offering.InstanceType] = append(c.zones[offering.InstanceType], aws.ToString(offering.Location))
		c.allZones.Insert(aws.ToString(offering.Location))
	}
	return c
}

func (c *catalog) complete() bool {
	return c.cluster.KnowsAllTypes()
}

// TypesLack has no reason if the account has all instance types and their zones.
func (c *Cluster) TypesLack(what string) report.Unchecked {
	if !c.Account.InstanceTypes.Complete() {
		return c.Account.InstanceTypes.Lack(what)
	}
	return c.Account.InstanceTypeOfferings.Lack(what)
}

func (c *catalog) resolve(ctx context.Context, class *v1.EC2NodeClass, name ec2types.InstanceType) Type {
	info := c.infos[name]
	resolved := c.resolver.Resolve(ctx, info, c.zones[name], class)
	if c != c.cluster.catalog {
		openUnknownPlaces(resolved.Requirements)
	}
	var signature strings.Builder
	for _, label := range imageLabels {
		fmt.Fprint(&signature, resolved.Requirements.Get(label).Values())
	}
	return Type{InstanceType: resolved, Info: &info, Pods: resolved.Capacity.Pods().Value(),
		Offered: resolved.Requirements.Get(corev1.LabelTopologyZone).Len() > 0, signature: signature.String()}
}

// resolveAll uses every core, since all classes that share the set wait for it.
func (c *catalog) resolveAll(ctx context.Context, class *v1.EC2NodeClass) *typeSet {
	all, crashes := make([]Type, len(c.names)), make([]error, runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for worker := range crashes {
		group.Go(func() {
			crashes[worker] = engine.Recover(func() {
				for i := worker * len(all) / len(crashes); i < (worker+1)*len(all)/len(crashes); i++ {
					all[i] = c.resolve(ctx, class, c.names[i])
				}
			})
		})
	}
	group.Wait()
	if crash := cmp.Or(crashes...); crash != nil {
		return &typeSet{crash: crash}
	}
	return &typeSet{all: all}
}

func (c *catalog) setFor(ctx context.Context, class *v1.EC2NodeClass) *typeSet {
	var zones []string
	for _, zone := range class.ZoneInfo() {
		zones = append(zones, zone.Zone+"="+zone.ZoneID)
	}
	slices.Sort(zones)
	key := fmt.Sprint(c.resolver.CacheKey(class), zones, class.Status.CapacityReservations)
	c.mu.Lock()
	once, ok := c.sets.Get(key)
	if !ok {
		class := class.DeepCopy()
		once = sync.OnceValue(func() *typeSet { return c.resolveAll(ctx, class) })
		c.sets.Add(key, once)
	}
	c.mu.Unlock()
	return once.(func() *typeSet)()
}

// allAvailable is only ever read: nothing is launched, so no offering runs out.
var allAvailable = sync.OnceValue(awscache.NewUnavailableOfferings)

// withOfferings adds the zones and capacity types in which each type can be had.
func (c *Class) withOfferings(ctx context.Context, types ...*cloudprovider.InstanceType) []*cloudprovider.InstanceType {
	provider := offering.NewDefaultProvider(flatPrice{}, freeSlots{facts: c.Cluster.Account}, placementProvider{c},
		allAvailable(), newCache(), arczonalshift.NewNoopProvider(), nil)
	return provider.InjectOfferings(ctx, types, c.catalog().infos, c.fitted(), c.catalog().allZones)
}

// flatPrice makes every offering available. The controller asks AWS for prices, so a type that the built-in list lacks still has one.
type flatPrice struct{ pricing.Provider }

func (flatPrice) OnDemandPrice(ec2types.InstanceType) (float64, bool)     { return 1, true }
func (flatPrice) SpotPrice(ec2types.InstanceType, string) (float64, bool) { return 1, true }

type freeSlots struct {
	capacityreservation.Provider
	facts *account.Account
}

func (s freeSlots) GetAvailableInstanceCount(id string) int {
	reservation, _ := s.facts.CapacityReservations.Get(id)
	return int(aws.ToInt32(reservation.AvailableInstanceCount))
}

// KnowsAllTypes reports whether the account has every instance type, and where each is on offer.
func (c *Cluster) KnowsAllTypes() bool {
	return c.TypesLack("instance types").Why == ""
}
