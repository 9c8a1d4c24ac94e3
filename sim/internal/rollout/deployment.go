package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/clusterapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const templatePath = "spec.template.spec."

// difference is one reason why a Machine is out of date.
type difference struct {
	reason, path, detail string
}

// differences compares the four fields that roll Machines. Labels, timeouts and the like are changed in place.
func differences(have, want clusterapi.MachineSource) []difference {
	bootstrap := func(source clusterapi.MachineSource) string {
		return strings.TrimSpace(source.Bootstrap.String() + " " + source.DataSecretName)
	}
	var found []difference
	for _, field := range []struct{ reason, name, have, want string }{
		{"VersionChanged", "version", strings.TrimPrefix(have.Version, "v"), strings.TrimPrefix(want.Version, "v")},
		{"InfrastructureChanged", "infrastructureRef", have.Infrastructure.String(), want.Infrastructure.String()},
		{"BootstrapChanged", "bootstrap", bootstrap(have), bootstrap(want)},
		{"FailureDomainChanged", "failureDomain", have.FailureDomain, want.FailureDomain},
	} {
		if field.have != field.want {
			found = append(found, difference{field.reason, templatePath + field.name, fmt.Sprintf("%s is %s, and %s is wanted", field.name, cmp.Or(field.have, "unset"), cmp.Or(field.want, "unset"))})
		}
	}
	return found
}

// rolloutAfter returns the time before which Machines are out of date, once that time has come.
func rolloutAfter(content map[string]any, now time.Time) (after time.Time, path string) {
	for _, path := range []string{"spec.rollout.after", "spec.rolloutAfter"} {
		if after, err := time.Parse(time.RFC3339, fieldpath.Text(content, path)); err == nil && !after.After(now) {
			return after, path
		}
	}
	return time.Time{}, ""
}

// outdated says why a Machine, made from a template, is not what a source wants.
func outdated(machine *engine.Object, template, want clusterapi.MachineSource, now time.Time) []difference {
	found := differences(template, want)
	after, path := rolloutAfter(want.Current.Object, now)
	created := machine.Stored.GetCreationTimestamp().Time
	justSet := slices.ContainsFunc(want.Change.Fields, func(field report.Field) bool { return field.Path == path })
	if path != "" && created.Before(after) && (justSet || !created.IsZero()) {
		found = append(found, difference{"RolloutRequested", path, "it is older than " + after.Format(time.RFC3339)})
	}
	return found
}

func planDeployment(run *engine.Run, after clusterapi.MachineSource, machines []*engine.Object, sets map[owner]clusterapi.MachineSource) {
	before, change := clusterapi.StoredMachineSource(after.Object), &after.Change
	change.Nodes = len(machines)
	causes := differences(before, after)
	if _, path := rolloutAfter(after.Current.Object, run.Now); path != "" {
		causes = append(causes, difference{path: path})
	}
	markCauses(change, causes)
	var replaced []report.Replacement
	for _, machine := range machines {
		// A MachineSet tells a Machine that an earlier rollout has not reached, or that a rollback keeps.
		template, ok := sets[owner{machine.Namespace, clusterv1.MachineSetNameLabel, machine.Stored.GetLabels()[clusterv1.MachineSetNameLabel]}]
		if !ok {
			template = before
		}
		if found := outdated(machine, template, after, run.Now); len(found) > 0 {
			replacement := replace(machine, after, found)
			replacement.Already = len(outdated(machine, template, before, run.Now)) > 0
			replaced = append(replaced, replacement)
		}
	}
	if after.Replicas == 0 && len(replaced) > 0 {
		after.Notef("replicas is 0, so the Machines are deleted and not replaced.")
		return
	}
	settle(run, after, replaced, deploymentPace)
}

func markCauses(change *report.Change, causes []difference) {
	for i := range change.Fields {
		field := &change.Fields[i]
		field.Replaces = slices.ContainsFunc(causes, func(cause difference) bool { return fieldpath.Within(field.Path, cause.path) })
	}
}

func replace(machine *engine.Object, source clusterapi.MachineSource, found []difference) report.Replacement {
	replacement := report.Replacement{
		Name: machine.Name, Node: fieldpath.Text(machine.Stored.Object, "status.nodeRef.name"), Owner: source.Name, Reason: found[0].reason, Fields: []string{},
	}
	var details []string
	for _, cause := range found {
		details = append(details, cause.detail)
		for _, field := range source.Change.Fields {
			if fieldpath.Within(field.Path, cause.path) {
				replacement.Fields = append(replacement.Fields, field.Path)
			}
		}
	}
	replacement.Detail = strings.Join(details, "; ")
	return replacement
}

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
