package karpenter

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	podutils "sigs.k8s.io/karpenter/pkg/utils/pod"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/schedule"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/inspect"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// mostFaults is how many pools give their reason for not taking a pod.
const mostFaults = 8

func workloads(run *engine.Run) []*engine.Object {
	return lo.Filter(run.Objects(), func(object *engine.Object, _ int) bool {
		return object.Kind.Role == engine.Workload && object.Edited()
	})
}

func placeWorkloads(ctx context.Context, run *engine.Run, world *schedule.World) error {
	for _, object := range workloads(run) {
		if _, err := placeWorkload(ctx, world, object); err != nil {
			return fmt.Errorf("finding nodes for %s: %w", object, err)
		}
	}
	return nil
}

// placeWorkload gives a workload its result. The placement is empty if the scheduler had no part in that.
func placeWorkload(ctx context.Context, world *schedule.World, object *engine.Object) (schedule.Placement, error) {
	object.DisregardStoredFailures()
	w, err := readWorkload(object)
	if err != nil {
		object.Result.Object = object.Current.Object
		object.Result.Rejections = []report.Rejection{{Field: "spec", Message: err.Error(), Source: object.SourceOf("spec")}}
		return schedule.Placement{}, nil //nolint:nilerr // it is in the object's result
	}
	object.Result.Verdict = report.Ready
	if w.needsNoScheduler() {
		return schedule.Placement{}, nil
	}
	placement, err := world.Place(ctx, w.Workload)
	if err != nil {
		return placement, err
	}
	w.recordGroups(placement.Groups)
	object.AddUnchecked(placement.Unchecked...)
	if placement.Stranded > 0 {
		w.recordStranded(placement)
	}
	if w.replicas > mostReplicas {
		object.Unchecked(fmt.Sprintf("the last %d of its pods", w.replicas-mostReplicas), fmt.Sprintf("only the first %d are simulated", mostReplicas))
	}
	if object.Stored == nil {
		object.CannotCheck("what admission adds to a pod", "LimitRanges, RuntimeClasses and injected sidecars are not read")
	}
	return placement, nil
}

// needsNoScheduler gives the result of a pod that has a node, has ended, is held back, or cannot be told.
func (w workload) needsNoScheduler() bool {
	object, pod := w.object, w.Template
	switch {
	case pod.Spec.NodeName != "" || podutils.IsTerminal(pod):
		object.Result.Tables = []report.Table{{
			Title:  "It waits for no node",
			Header: []string{"NODE", "PHASE"},
			Rows:   [][]string{{cmp.Or(pod.Spec.NodeName, "-"), cmp.Or(string(pod.Status.Phase), "-")}},
		}}
		if podutils.IsPending(pod) {
			object.Result.Verdict = report.Unknown
			object.Unchecked("why it does not start", "it has the node "+pod.Spec.NodeName+", so the cause is the kubelet's: see kubectl describe pod")
		}
	case len(pod.Spec.Containers) == 0:
		object.Result.Verdict = report.Unknown
		object.Unchecked("whether its pods get a node", w.podSpec+" has no containers")
	case len(pod.Spec.SchedulingGates) > 0 && object.Stored != nil:
		gate := pod.Spec.SchedulingGates[0].Name
		object.Result.Verdict = report.NotReady
		object.Find(podWaits, report.Finding{
			Field: "spec.schedulingGates", Condition: string(corev1.PodScheduled),
			Message: "no scheduler looks at it while it has the gate " + gate,
			Fix:     "See the controller that owns the gate.",
		})
	default:
		return false
	}
	return true
}

func (w workload) recordGroups(groups []schedule.Group) {
	if len(groups) == 0 {
		return
	}
	table := report.Table{Title: "Where its pods go", Header: []string{"PODS", "NODES", "NODEPOOL", "TYPE", "AN HOUR"}}
	priced := false
	var places []string
	for _, group := range groups {
		nodes, price := fmt.Sprintf("%d existing", group.Nodes), "-"
		if group.Offer != nil {
			nodes = fmt.Sprintf("%d new", group.Nodes)
			if dollars, listed := controller.Price(group.Type); listed {
				price = fmt.Sprintf("$%.2f", dollars*float64(group.Nodes))
				priced = true
			}
			if group.Offer.Readiness.Verdict != report.Ready {
				w.object.Result.Verdict = report.Unknown
			}
		}
		places = append(places, fmt.Sprintf("%s on %s %s", report.Count(group.Pods, "pod"), nodes, inspect.Words(" of ", cmp.Or(group.Type, report.Agree(group.Nodes, "node", "nodes")), group.Pool)))
		table.Rows = append(table.Rows, []string{strconv.Itoa(group.Pods), nodes, cmp.Or(group.Pool, "-"), cmp.Or(group.Type, "-"), price})
	}
	if priced {
		table.Title += ", with the cheapest type that would do, by us-east-1's on-demand prices"
	}
	w.object.Result.Tables = []report.Table{table}
	w.object.Result.Gist = strings.Join(places, ", ")
}

func (w workload) recordStranded(placement schedule.Placement) {
	object := w.object
	pods := "its pods"
	switch {
	case w.podSpec == "spec":
		pods = "it"
	case placement.Stranded < len(w.Names):
		pods = fmt.Sprintf("%d of its %d pods", placement.Stranded, len(w.Names))
	}
	finding := report.Finding{Field: w.podSpec, Message: fmt.Sprintf("no NodePool takes %s. %s", pods, spellFaults(placement))}
	if w.Refused {
		finding.Condition = string(corev1.PodScheduled)
	}
	doubt := placement.Doubt
	if w.Template.Spec.RuntimeClassName != nil && object.Stored == nil {
		doubt = cmp.Or(doubt, "its RuntimeClass is not read, and may add tolerations")
	}
	switch {
	case w.replicas == 0:
		finding.Severity = report.Warning
		finding.Message = "it has 0 replicas, and once it has more, " + finding.Message
	case doubt != "":
		finding.Severity = report.Warning
		object.Result.Verdict = report.Unknown
		object.Unchecked("whether a node can be had after all", doubt)
	default:
		object.Result.Verdict = report.NotReady
	}
	object.Find(podsGetNoNode, finding)
}

func spellFaults(placement schedule.Placement) string {
	if placement.Ignored != "" {
		return placement.Ignored
	}
	if len(placement.Faults) == 0 {
		return "There is none"
	}
	clauses := lo.Map(lo.Slice(placement.Faults, 0, mostFaults), func(fault schedule.Fault, _ int) string { return fault.String() })
	if more := len(placement.Faults) - mostFaults; more > 0 {
		clauses = append(clauses, fmt.Sprintf("%s no closer", report.Count(more, "other pool")+report.Agree(more, " comes", " come")))
	}
	return strings.Join(clauses, ". ")
}
