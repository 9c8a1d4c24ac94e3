package controller

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	coreoptions "sigs.k8s.io/karpenter/pkg/operator/options"

	"context"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/release"
)

// The kinds that tie a pod to a zone.
var (
	VolumeClaimKind = &engine.Kind{
		GroupKind: schema.GroupKind{Kind: "PersistentVolumeClaim"}, Plural: "persistentvolumeclaims", Namespaced: true,
		Typed: &corev1.PersistentVolumeClaim{}, Beside: []*engine.Kind{PoolKind},
		Reads: engine.Reads{OnlyForNodes: true},
		Keep:  engine.Keep{NeverApplied: true, Trim: trimVolumeClaim},
	}
	VolumeKind = &engine.Kind{
		GroupKind: schema.GroupKind{Kind: "PersistentVolume"}, Plural: "persistentvolumes",
		Typed: &corev1.PersistentVolume{}, Beside: []*engine.Kind{PoolKind},
		Reads: engine.Reads{OnlyForNodes: true},
		Keep:  engine.Keep{NeverApplied: true, Trim: trimVolume},
	}
	StorageClassKind = &engine.Kind{
		GroupKind: schema.GroupKind{Group: storagev1.GroupName, Kind: "StorageClass"}, Plural: "storageclasses",
		Typed: &storagev1.StorageClass{}, Beside: []*engine.Kind{PoolKind},
		Reads: engine.Reads{OnlyForNodes: true},
		Keep:  engine.Keep{NeverApplied: true, Trim: trimStorageClass},
	}
)

// PodManifestKind is a Pod among the manifests. A stored one is of PodKind.
var PodManifestKind = &engine.Kind{
	GroupKind: PodKind.GroupKind, Plural: PodKind.Plural, Namespaced: true,
	Role: engine.Workload, Beside: []*engine.Kind{PoolKind}, Typed: &corev1.Pod{}, Explained: true,
}

// WorkloadKinds are the manifests that are told whether their pods get a node.
var WorkloadKinds = []*engine.Kind{
	PodManifestKind,
	workloadKind(appsv1.GroupName, "Deployment", "deploy"),
	workloadKind(appsv1.GroupName, "StatefulSet", "sts"),
	workloadKind(appsv1.GroupName, "ReplicaSet", "rs"),
	workloadKind("batch", "Job"),
	workloadKind("batch", "CronJob", "cj"),
}

func workloadKind(group, kind string, shortNames ...string) *engine.Kind {
	return &engine.Kind{
		GroupKind: schema.GroupKind{Group: group, Kind: kind}, Plural: strings.ToLower(kind) + "s", ShortNames: shortNames, Namespaced: true,
		Role: engine.Workload, Beside: []*engine.Kind{PoolKind}, Explained: true,
	}
}

// Scheduling holds the settings that Karpenter's scheduler goes by.
type Scheduling struct {
	Preferences coreoptions.PreferencePolicy
	MinValues   coreoptions.MinValuesPolicy
	// StaticOff means that the gate StaticCapacity is known to be off.
	StaticOff bool
	// TerminatesFirst means that a drifted node goes before its replacement starts, where there is no room for both.
	TerminatesFirst bool
}

func (c *Cluster) schedulingOf(container *corev1.Container, gates coreoptions.FeatureGates) Scheduling {
	scheduling := Scheduling{Preferences: coreoptions.PreferencePolicyRespect, MinValues: coreoptions.MinValuesPolicyStrict}
	if setting(container, preferencePolicy) == string(coreoptions.PreferencePolicyIgnore) {
		scheduling.Preferences = coreoptions.PreferencePolicyIgnore
	}
	if setting(container, minValuesPolicy) == string(coreoptions.MinValuesPolicyBestEffort) {
		scheduling.MinValues = coreoptions.MinValuesPolicyBestEffort
	}
	gatesRead := container != nil && lastVariable(container, featureGates).ValueFrom == nil
	scheduling.StaticOff = gatesRead && !gates.StaticCapacity
	if on, set := c.Run.FeatureGates["StaticCapacity"]; set {
		scheduling.StaticOff = !on
	}
	scheduling.TerminatesFirst = c.Release.Has(release.MayTerminateFirst) == release.Yes && c.gatesOf(setting(container, featureGates))[gateTerminateFirst]
	return scheduling
}

// SchedulingContext carries the options that upstream's scheduler takes from its context.
func (c *Cluster) SchedulingContext(ctx context.Context) context.Context {
	return coreoptions.ToContext(c.context(ctx), &coreoptions.Options{
		IgnoreDRARequests: true,
		PreferencePolicy:  c.Scheduling.Preferences,
		MinValuesPolicy:   c.Scheduling.MinValues,
		FeatureGates:      coreoptions.FeatureGates{ReservedCapacity: c.ReservedCapacity},
	})
}
