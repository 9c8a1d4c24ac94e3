package clusterapi

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/capi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

var heldUp = &report.Rule{
	ID: "held-up", Severity: report.Error,
	Kinds:   []string{"Cluster", "KubeadmControlPlane", "MachineDeployment", "MachinePool", "Machine"},
	Summary: "Something that the object depends on is not ready",
	When: "`why` asks about the object, and its infrastructure, control plane, workers, templates or Machines fail. " +
		"It is a warning if the cluster calls the object ready all the same, since then only what is made next fails.",
	Fix: "Mend the last object that is shown, which is the cause.",
}

var worstFirst = []report.Verdict{report.Rejected, report.NotReady, report.Unknown, report.Ready, ""}

func worse(a, b report.Verdict) report.Verdict {
	return worstFirst[min(slices.Index(worstFirst, a), slices.Index(worstFirst, b))]
}

func verdictOf(object *engine.Object) report.Verdict {
	if object.Rejected() {
		return report.Rejected
	}
	return object.Result.Verdict
}

func leadsOn(run *engine.Run) bool {
	return run.Explaining && run.Focus != nil && run.Focus.Current != nil && !run.Focus.Rejected() && ownsNodes(run.Focus.Kind)
}

// widenFocus has the engines simulate all that the object in question depends on.
func widenFocus(run *engine.Run) {
	if !leadsOn(run) {
		return
	}
	graph := capi.ReadGraph(run)
	var widen func(object *engine.Object, depth int)
	widen = func(object *engine.Object, depth int) {
		object.Subject = true
		for _, part := range partsOf(run, graph, object, depth) {
			widen(part, depth+1)
		}
	}
	widen(run.Focus, 0)
}

// deepest bounds the way from a Cluster to a Machine's infrastructure, should references run in a circle.
const deepest = 3

// partsOf returns what an object depends on, in the order in which those have to come up. Of its Machines, it has those that are not known to be well.
func partsOf(run *engine.Run, graph *capi.Graph, object *engine.Object, depth int) []*engine.Object {
	if object.Current == nil || !ownsNodes(object.Kind) || depth >= deepest {
		return nil
	}
	follow := func(ref capi.Ref) *engine.Object {
		return run.Lookup(&engine.Kind{GroupKind: ref.GroupKind}, object.Namespace, ref.Name)
	}
	if object.Kind != capi.ClusterKind {
		source := capi.ReadMachineSource(object)
		parts := []*engine.Object{follow(source.Infrastructure), follow(source.Bootstrap)}
		for _, machine := range graph.Machines(object) {
			phase := fieldpath.Text(machine.Stored.Object, "status.phase")
			if machine != object && (machine.StoredCondition("Ready").Status != "True" || phase != "" && phase != string(clusterv1.MachinePhaseRunning)) {
				parts = append(parts, machine)
			}
		}
		return lo.Compact(parts)
	}
	cluster := capi.ReadCluster(object)
	parts := []*engine.Object{follow(cluster.Infrastructure), follow(cluster.ControlPlane)}
	if cluster.ControlPlane.Name != "" && cluster.Infrastructure.Kind == "AWSManagedCluster" { // it only waits for the control plane
		slices.Reverse(parts)
	}
	for _, workers := range slices.Concat(run.All(capi.MachineDeploymentKind), run.All(capi.MachinePool)) {
		if workers.Namespace == object.Namespace && capi.ClusterNameOf(workers) == object.Name {
			parts = append(parts, workers)
		}
	}
	return lo.Compact(parts)
}

// explain leads from the object in question to what holds it up.
func explain(run *engine.Run) {
	if !leadsOn(run) {
		return
	}
	focus, graph := run.Focus, capi.ReadGraph(run)
	run.Causes = append(run.Causes, causesOf(run, graph, focus, 0)...)
	if focus.Kind != capi.ClusterKind {
		return
	}
	table := report.Table{Title: "parts", Header: []string{"OBJECT", "VERDICT"}}
	shown := false
	for _, part := range partsOf(run, graph, focus, 0) {
		shown = shown || part.Kind.Role == engine.Simulated
		table.Rows = append(table.Rows, []string{part.String(), cmp.Or(string(verdictOf(part)), "nothing holds it up")})
	}
	if len(table.Rows) > 0 {
		focus.Result.Tables = append(focus.Result.Tables, table)
	}
	if focus.Result.Verdict == "" && shown && !capi.ReadCluster(focus).HasStatus && hasAllParts(run, focus) {
		focus.Result.Verdict = report.Ready
		focus.CannotCheck("whether a Cluster's Machines boot and join", "only its infrastructure and their launch are simulated")
	}
}

func hasAllParts(run *engine.Run, cluster *engine.Object) bool {
	read := capi.ReadCluster(cluster)
	for _, ref := range []capi.Ref{read.Infrastructure, read.ControlPlane} {
		if ref.Name != "" && run.Follow(ref.GroupKind, cluster.Namespace, ref.Name) == nil {
			cluster.Unchecked(ref.String(), run.WhyAbsent(ref.GroupKind, cluster.Namespace, ref.Name))
			return false
		}
	}
	return true
}

// causesOf settles an object's verdict, and returns the way to the first of its worst parts.
func causesOf(run *engine.Run, graph *capi.Graph, object *engine.Object, depth int) []*engine.Object {
	var way []*engine.Object
	worst := report.Ready
	for _, part := range partsOf(run, graph, object, depth) {
		below := causesOf(run, graph, part, depth+1)
		if verdict := worse(worst, verdictOf(part)); verdict != worst {
			worst = verdict
			way = append([]*engine.Object{part}, below...)
		}
	}
	switch {
	case len(way) == 0:
	case worst == report.Unknown && object.StoredAsReady():
		way = nil
	case worst == report.Unknown:
		object.Result.Verdict = worse(object.Result.Verdict, report.Unknown)
		object.Unchecked("whether "+way[0].String()+" holds it up", "facts about that are missing")
	case object.StoredAsReady():
		object.Find(heldUp, report.Finding{Severity: report.Warning, Message: fmt.Sprintf("it is up, but the verdict of %s is %s", way[0], worst)})
	default:
		object.Result.Verdict = report.NotReady
		object.Find(heldUp, report.Finding{Message: fmt.Sprintf("it waits for %s, whose verdict is %s", way[0], worst)})
	}
	run.HeedStoredFailures(object)
	return way
}
