package findings

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	v1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const prefixDelegation = "ENABLE_PREFIX_DELEGATION"

var poolCannotLaunch = &rule{
	Rule: report.Rule{
		ID: "pool-cannot-launch", Severity: report.Error,
		Summary: "A NodePool that uses the class can launch no node",
		When: "No instance type that the pool allows is on offer and has an image; or no zone that it allows has a subnet; or it allows only `reserved` and no reservation is active. " +
			"A note if only some types or zones are lost. Silent with no NodePool.",
		Fix: "Widen the pool's requirements, or the class's selectors.",
	},
	check: func(ctx context.Context, c *checker) {
		if len(c.Status.Subnets) == 0 {
			return
		}
		for _, pool := range c.Pools {
			if c.checkZones(pool) && c.checkReserved(pool) {
				c.checkTypes(ctx, pool)
			}
		}
	},
}

func (c *checker) checkZones(pool *controller.Pool) (canLaunch bool) {
	var zones []string
	for _, subnet := range c.Status.Subnets {
		zones = append(zones, subnet.Zone)
		canLaunch = canLaunch || pool.Allows(corev1.LabelTopologyZone, subnet.Zone) && pool.Allows(v1.LabelTopologyZoneID, subnet.ZoneID)
	}
	if !c.Resolved(v1.ConditionTypeSubnetsReady) {
		return canLaunch
	}
	zones = slices.Compact(slices.Sorted(slices.Values(zones)))
	finding := report.Finding{Field: "spec.subnetSelectorTerms", Fix: "Select a subnet in each zone that the pool asks for, or change the pool's zones."}
	if !canLaunch {
		finding.Message = fmt.Sprintf("NodePool %s launches nothing: it needs %s, and the subnets are in %s", pool.Name, spellRequirements(pool, corev1.LabelTopologyZone, v1.LabelTopologyZoneID), engine.Listed(zones))
		c.raise(finding)
	} else if asked := pool.Requirements.Get(corev1.LabelTopologyZone); asked.Operator() == corev1.NodeSelectorOpIn {
		if lost := slices.DeleteFunc(slices.Sorted(slices.Values(asked.Values())), func(zone string) bool { return slices.Contains(zones, zone) }); len(lost) > 0 {
			finding.Severity, finding.Message = report.Note, fmt.Sprintf("NodePool %s allows %s, where the class has no subnet", pool.Name, engine.Listed(lost))
			c.raise(finding)
		}
	}
	return canLaunch
}

func (c *checker) checkReserved(pool *controller.Pool) (canLaunch bool) {
	if pool.Allows(karpv1.CapacityTypeLabelKey, karpv1.CapacityTypeOnDemand) || pool.Allows(karpv1.CapacityTypeLabelKey, karpv1.CapacityTypeSpot) ||
		!pool.Allows(karpv1.CapacityTypeLabelKey, karpv1.CapacityTypeReserved) ||
		slices.ContainsFunc(c.Status.CapacityReservations, func(r v1.CapacityReservation) bool { return r.State != v1.CapacityReservationStateExpiring }) {
		return true
	}
	if c.Resolved(v1.ConditionTypeCapacityReservationsReady) {
		c.raise(report.Finding{
			Field:   "spec.capacityReservationSelectorTerms",
			Message: fmt.Sprintf("NodePool %s launches nothing: it allows only reserved capacity, and the class has no active reservation", pool.Name),
			Fix:     "Select an active reservation, or let the pool use on-demand capacity too.",
		})
	}
	return false
}

func (c *checker) checkTypes(ctx context.Context, pool *controller.Pool) {
	if len(c.Status.AMIs) == 0 || len(c.Hazards) > 0 {
		return
	}
	var with, without []string
	for _, t := range c.Launchable(ctx, pool) {
		if c.ImageFor(t) == "" {
			without = append(without, t.Name)
		} else {
			with = append(with, t.Name)
		}
	}
	finding := report.Finding{Field: "spec.amiSelectorTerms", Fix: "Select an image for those instance types, or narrow the pool to the types that have one."}
	switch gap := c.Cluster.TypesGap(); {
	case len(with) == 0 && gap != "":
		c.unchecked("whether NodePool "+pool.Name+" can launch", gap)
		return
	case len(with)+len(without) == 0:
		finding.Field, finding.Fix = "spec", "Widen the pool's requirements."+narrowedAdvice("InstanceTypes", c.facts.InstanceTypes.Files())
		finding.Message = fmt.Sprintf("NodePool %s launches nothing: no instance type that this class can use in its zones has %s", pool.Name, spellRequirements(pool, slices.Collect(maps.Keys(pool.Requirements))...))
	case len(without) == 0 || !c.Resolved(v1.ConditionTypeAMIsReady):
		return
	case len(with) == 0:
		finding.Message = fmt.Sprintf("NodePool %s launches nothing: none of its instance types (%s) has an image", pool.Name, engine.Listed(without))
	default:
		finding.Severity, finding.Message = report.Note, fmt.Sprintf("NodePool %s cannot use %s, which no image fits", pool.Name, engine.Listed(without))
	}
	c.raise(finding)
}

func spellRequirements(pool *controller.Pool, keys ...string) string {
	var parts []string
	for _, key := range slices.Sorted(slices.Values(keys)) {
		if pool.Requirements.Has(key) && karpv1.WellKnownLabels.Has(key) {
			parts = append(parts, pool.Requirements.Get(key).String())
		}
	}
	return strings.Join(parts, ", ")
}

var tooManyPods = &rule{
	Rule: report.Rule{
		ID: "too-many-pods", Severity: report.Warning,
		Summary: "maxPods is more than an instance type has IP addresses for",
		When: "`kubelet.maxPods` is above ENIs × (addresses − 1) + 2 for a type that a pool allows, and `aws-node` or the add-on has prefix delegation off. " +
			"A note if that setting was not seen. Silent with prefix delegation, `ipPrefixCount` or IPv6.",
		Fix: "Turn on prefix delegation in the VPC CNI, lower maxPods, or remove it to let Karpenter work it out for each type.",
	},
	check: func(ctx context.Context, c *checker) {
		on, seen := c.prefixDelegation()
		if c.Spec.Kubelet == nil || c.Spec.Kubelet.MaxPods == nil || on || aws.ToInt32(c.Spec.IPPrefixCount) > 0 || c.Cluster.IPv6() {
			return
		}
		limits := map[string]int64{}
		for _, pool := range c.Pools {
			for _, t := range c.Launchable(ctx, pool) {
				if limit := c.AddressLimit(ctx, t); t.Pods > limit && c.ImageFor(t) != "" {
					limits[t.Name] = limit
				}
			}
		}
		if gap := c.Cluster.TypesGap(); len(limits) == 0 && gap != "" && len(c.Pools) > 0 {
			c.unchecked("maxPods against the instance types' addresses", gap)
		}
		var short []string
		for _, name := range slices.Sorted(maps.Keys(limits)) {
			short = append(short, fmt.Sprintf("%s for %d", name, limits[name]))
		}
		if len(short) == 0 {
			return
		}
		finding := report.Finding{Field: "spec.kubelet.maxPods", Message: fmt.Sprintf(
			"maxPods is %d, but without prefix delegation some types have addresses for fewer pods: %s", *c.Spec.Kubelet.MaxPods, engine.Listed(short))}
		if !seen {
			finding.Severity, finding.Message = report.Note, finding.Message+". Whether it is on was not seen: add the DaemonSet aws-node to --state"
		}
		c.raise(finding)
	},
}

// prefixDelegation reads the VPC CNI's setting from what runs, or else from the add-on's configuration.
func (c *checker) prefixDelegation() (on, seen bool) {
	if daemonSet := c.Cluster.Run.Get(controller.DaemonSetKind, metav1.NamespaceSystem, "aws-node"); daemonSet != nil {
		for _, container := range fieldpath.Items(daemonSet.Current.Object, "spec.template.spec.containers") {
			for _, variable := range fieldpath.Items(container, "env") {
				if value := fieldpath.Get(variable, "value"); fieldpath.Get(variable, "name") == prefixDelegation {
					return isTrue(value), value != nil
				}
			}
		}
		return false, true // its default
	}
	addon, _ := c.facts.Extras(c.Cluster.Name).Addons.Get("vpc-cni")
	var configuration struct {
		Env map[string]json.RawMessage `json:"env"`
	}
	if yaml.Unmarshal([]byte(aws.ToString(addon.ConfigurationValues)), &configuration) != nil {
		return false, false
	}
	value, seen := configuration.Env[prefixDelegation]
	return isTrue(strings.Trim(string(value), `"`)), seen
}

func isTrue(value any) bool {
	return strings.EqualFold(fmt.Sprint(value), "true")
}
