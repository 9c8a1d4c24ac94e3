package rollout

import (
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/clusterapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// settle lists outdated Machines as replaced, with their pace, or as undecided where it is up to somebody.
func settle(run *engine.Run, source clusterapi.MachineSource, outdated []report.Replacement, pace func(clusterapi.MachineSource) (atOnce int, limit string)) {
	if len(outdated) == 0 {
		return
	}
	change := &source.Change
	if why := whyHeld(run, source); why != "" {
		for _, machine := range outdated {
			source.LeaveUndecided(machine.Name, why)
		}
		return
	}
	atOnce, limit := pace(source)
	change.Replaced = outdated
	change.Rollouts = []report.Rollout{{OwnerKind: source.Kind.Kind, Owner: source.Name, AtOnce: atOnce, Rounds: (len(outdated) + atOnce - 1) / atOnce, Limit: limit}}
	if why := whyStalled(run, source); why != "" {
		source.Notef("The rollout stalls at its first new Machine: %s.", why)
	}
}

func whyHeld(run *engine.Run, source clusterapi.MachineSource) string {
	content := source.Current.Object
	cluster := run.Get(clusterapi.ClusterKind, source.Namespace, source.ClusterName)
	switch {
	case annotations.HasPaused(source.Current) || fieldpath.Get(content, "spec.paused") == true:
		return "the " + source.Kind.Kind + " is paused; its Machines are replaced once it is resumed"
	case cluster != nil && clusterapi.ReadCluster(cluster).Paused:
		return cluster.String() + " is paused; the Machines are replaced once it is resumed"
	case strategy(content, "type") == string(clusterv1.OnDeleteMachineDeploymentStrategyType):
		return "the strategy is OnDelete, so each Machine is replaced only when somebody deletes it"
	default:
		return ""
	}
}

// whyStalled reads the verdict that an earlier engine gave the new template.
func whyStalled(run *engine.Run, source clusterapi.MachineSource) string {
	ref := source.Infrastructure
	switch template := run.Lookup(&engine.Kind{GroupKind: ref.GroupKind}, source.Namespace, ref.Name); {
	case template == nil && (!run.Covered[ref.GroupKind] || len(run.ListOf(ref.GroupKind)) == 0): // not captured, or another provider's
		return ""
	case template == nil || template.Current == nil:
		return ref.String() + " does not exist after the apply"
	case template.Result.Verdict == report.NotReady:
		return ref.String() + " is not ready"
	default:
		return ""
	}
}
