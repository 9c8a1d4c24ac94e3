package clusterapi

import (
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/capi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// holdFields are those that can hold a rollout back, and release it.
var holdFields = []string{"spec.paused", "spec.strategy.type", "spec.rollout.strategy.type", fieldpath.Key("metadata.annotations", capi.PausedAnnotation)}

// settle completes the entry of a MachineDeployment or a control plane from its outdated Machines, and vouches for what that decides.
func settle(run *engine.Run, graph *capi.Graph, source capi.MachineSource, outdated []report.Replacement, rolling []string, pace paceFunc) {
	before, change := capi.StoredMachineSource(source.Object), &source.Change
	counted := graph.Counted(source.Object)
	change.Nodes = len(graph.Machines(source.Object))
	for i := range change.Fields {
		change.Fields[i].Replaces = fieldpath.WithinAny(change.Fields[i].Path, rolling)
		change.Uncounted = change.Uncounted || change.Fields[i].Replaces && !counted
	}
	released := whyHeldItself(before) != "" && whyHeldItself(source) == ""
	for i := range outdated {
		outdated[i].Already = outdated[i].Already && !released
	}
	if whyHeldItself(before) == "" {
		source.VouchHarmless(holdFields...)
	} else if !released || counted && source.Kind == capi.MachineDeploymentKind {
		source.Vouch(holdFields...)
	}
	ownAreKnown := counted && change.Nodes > 0 && capi.IsControlPlane(source.Kind)
	if run.Unread(capi.MachineKind) && !ownAreKnown && !run.Verifying {
		source.LeaveAnyUndecided("not all Machines were read")
	}
	if source.Replicas > 0 || len(source.EditsUnder("spec.replicas")) == 0 {
		list(run, source, outdated, pace)
	}
	scale(graph, source.Object)
}

// list gives outdated Machines as replaced, with their pace, or as undecided where it is up to somebody.
func list(run *engine.Run, source capi.MachineSource, outdated []report.Replacement, pace paceFunc) {
	if len(outdated) == 0 {
		return
	}
	change := &source.Change
	if why := whyHeld(run, source); why != "" {
		for _, machine := range outdated {
			if machine.BlockedBy = why; machine.Already {
				change.Replaced = append(change.Replaced, machine)
			} else {
				source.LeaveUndecided(machine.Name, why)
			}
		}
		return
	}
	atOnce, limit := pace(source)
	change.Replaced = outdated
	change.Rollouts = []report.Rollout{{OwnerKind: source.Kind.Kind, Owner: source.Name, AtOnce: atOnce, Rounds: (len(outdated) + atOnce - 1) / atOnce, Limit: limit}}
}

func whyHeld(run *engine.Run, source capi.MachineSource) string {
	if cluster := run.Get(capi.ClusterKind, source.Namespace, source.ClusterName); cluster != nil && capi.ReadCluster(cluster).Paused {
		return cluster.String() + " is paused; the Machines are replaced once it is resumed"
	}
	return whyHeldItself(source)
}

func whyHeldItself(source capi.MachineSource) string {
	switch content := source.Current.Object; {
	case annotations.HasPaused(source.Current) || fieldpath.Get(content, "spec.paused") == true:
		return "the " + source.Kind.Kind + " is paused; its Machines are replaced once it is resumed"
	case strategy(content, "type") == string(clusterv1.OnDeleteMachineDeploymentStrategyType):
		return "the strategy is OnDelete, so each Machine is replaced only when somebody deletes it"
	default:
		return ""
	}
}
