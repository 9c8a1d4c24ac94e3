package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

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
