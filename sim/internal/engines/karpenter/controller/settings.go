package controller

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"maps"

	awsoptions "github.com/aws/karpenter-provider-aws/pkg/operator/options"
	corev1 "k8s.io/api/core/v1"
	coreoptions "sigs.k8s.io/karpenter/pkg/operator/options"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/release"
)

// Karpenter's settings, by the names of their variables. Each stands for its flag too: --cluster-name.
const (
	clusterName      = "CLUSTER_NAME"
	clusterEndpoint  = "CLUSTER_ENDPOINT"
	clusterCABundle  = "CLUSTER_CA_BUNDLE"
	reservedENIs     = "RESERVED_ENIS"
	disableDryRun    = "DISABLE_DRY_RUN"
	eksControlPlane  = "EKS_CONTROL_PLANE"
	featureGates     = "FEATURE_GATES"
	awsFeatureGates  = "AWS_FEATURE_GATES"
	memoryOverhead   = "VM_MEMORY_OVERHEAD_PERCENT"
	preferencePolicy = "PREFERENCE_POLICY"
	minValuesPolicy  = "MIN_VALUES_POLICY"
)

// The gates of AWS_FEATURE_GATES, which came with 1.15, that bear on a class's validation.
const (
	gateExpressions = "NodeClassCEL"
	gateGPUSharing  = "DRANVIDIAGPU"
)

// gateTerminateFirst is one of FEATURE_GATES that the linked code lacks.
const gateTerminateFirst = "TerminateFirstDrift"

// Settings are all that are read of Karpenter's container, and so all that a snapshot keeps of it.
var Settings = []string{
	awsFeatureGates, clusterName, clusterEndpoint, clusterCABundle, reservedENIs, disableDryRun, eksControlPlane, featureGates, memoryOverhead,
	preferencePolicy, minValuesPolicy,
}

// takeOptions reads settings as upstream does: a value that does not parse counts as not set.
func (c *Cluster) takeOptions(container *corev1.Container) {
	c.options = awsoptions.Options{ClusterName: cmp.Or(c.Name, unknownName), VMMemoryOverheadPercent: 0.075}
	if overhead, err := strconv.ParseFloat(setting(container, memoryOverhead), 64); err == nil {
		c.options.VMMemoryOverheadPercent = overhead
	}
	c.options.ReservedENIs, _ = strconv.Atoi(setting(container, reservedENIs))
	c.options.DisableDryRun, _ = strconv.ParseBool(setting(container, disableDryRun))
	gates, _ := coreoptions.ParseFeatureGates(setting(container, featureGates))
	c.Scheduling = c.schedulingOf(container, gates)
	c.ReservedCapacity = gates.ReservedCapacity
	if !strings.Contains(setting(container, featureGates), "ReservedCapacity") {
		c.ReservedCapacity = c.Release.Has(release.SelectsReservations) == release.Yes
	}
	c.awsGates = c.gatesOf(setting(container, awsFeatureGates))
	if on, set := c.Run.FeatureGates["ReservedCapacity"]; set {
		c.ReservedCapacity = on
	}
}

// gatesOf reads NAME=true,… and lays the user's gates over them.
func (c *Cluster) gatesOf(text string) map[string]bool {
	gates := map[string]bool{}
	for pair := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(pair, "=")
		gates[strings.TrimSpace(name)], _ = strconv.ParseBool(strings.TrimSpace(value))
	}
	maps.Copy(gates, c.Run.FeatureGates)
	return gates
}

// noteUnreadSettings names the settings whose values stand in another object.
func (c *Cluster) noteUnreadSettings(container *corev1.Container) {
	for _, variable := range Settings {
		if lastVariable(container, variable).ValueFrom != nil && setting(container, variable) == "" {
			c.Run.Unchecked("Karpenter's "+variable, "its Deployment takes it from another object, which is not read; it was assumed not to be set")
		}
	}
}

// setting returns one of the controller's settings, from its flag or else its variable. Of several, the last counts.
func setting(container *corev1.Container, variable string) string {
	if container == nil {
		return ""
	}
	words, wanted := slices.Concat(container.Command, container.Args), "--"+strings.ReplaceAll(strings.ToLower(variable), "_", "-")
	for i, word := range slices.Backward(words) {
		switch flag, value, joined := strings.Cut(word, "="); {
		case flag != wanted:
		case joined:
			return value
		case variable == disableDryRun: // a boolean flag takes no second word
			return "true"
		case i+1 < len(words):
			return words[i+1]
		}
	}
	return lastVariable(container, variable).Value
}

func lastVariable(container *corev1.Container, name string) corev1.EnvVar {
	if container != nil {
		for _, variable := range slices.Backward(container.Env) {
			if variable.Name == name {
				return variable
			}
		}
	}
	return corev1.EnvVar{}
}
