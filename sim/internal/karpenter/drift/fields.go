package drift

import (
	"context"
	"fmt"
	"slices"

	v1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
)

// markReplacing flags the fields that replace nodes: those that a replacement blames or, with no nodes to judge, those that would.
func markReplacing(object *engine.Object, inPrinciple []string) {
	change := &object.Change
	blamed := map[string]bool{}
	for _, replaced := range change.Replaced {
		for _, path := range replaced.Fields {
			blamed[path] = true
		}
	}
	for i := range change.Fields {
		path := change.Fields[i].Path
		change.Fields[i].Replaces = blamed[path] || change.Nodes == 0 && object.Edited() && slices.Contains(inPrinciple, path)
	}
	if change.Nodes == 0 && len(object.EditsUnder(requirementsField)) > 0 {
		object.Notef("Nodes that do not meet the new requirements get replaced; none are at hand to check.")
	}
}

// replacingSelectors says, for a class with no nodes at hand, which edits of its selectors would replace some.
func (f *family) replacingSelectors(ctx context.Context) []string {
	if len(f.allClaims()) > 0 || f.class == nil {
		return nil
	}
	var paths []string
	for _, reason := range []string{imageDrift, groupDrift, subnetDrift, reservationDrift} {
		from := selectors[reason]
		edited := f.object.EditsUnder(from.field)
		if len(edited) == 0 {
			continue
		}
		before := f.uneditedClass(ctx)
		if before == nil || !f.class.Resolved(from.condition) || !before.Resolved(from.condition) && !before.Outcome(from.condition).StoodIn {
			f.object.LeaveUndecided("any node of "+f.name,
				fmt.Sprintf("the edit of %s replaces nodes if it selects something else, which AWS facts would show (--account)", from.field))
			continue
		}
		had, has := selectedIDs(before.Status, reason), selectedIDs(f.class.Status, reason)
		lost := slices.ContainsFunc(had, func(id string) bool { return !slices.Contains(has, id) })
		if len(had) > 0 && len(has) > 0 && (lost || reason == groupDrift && len(had) != len(has)) || lost && reason == reservationDrift {
			paths = append(paths, edited...)
		}
	}
	return paths
}

func selectedIDs(status v1.EC2NodeClassStatus, reason string) []string {
	switch reason {
	case imageDrift:
		return lo.Map(status.AMIs, func(a v1.AMI, _ int) string { return a.ID })
	case groupDrift:
		return lo.Map(status.SecurityGroups, func(g v1.SecurityGroup, _ int) string { return g.ID })
	case subnetDrift:
		return lo.Map(status.Subnets, func(s v1.Subnet, _ int) string { return s.ID })
	default:
		return lo.Map(status.CapacityReservations, func(r v1.CapacityReservation, _ int) string { return r.ID })
	}
}
