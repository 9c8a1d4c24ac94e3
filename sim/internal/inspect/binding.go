package inspect

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

var bindingKind = schema.GroupKind{Group: setKind.Group, Kind: "ClusterResourceSetBinding"}

func bindingView() view {
	applied := func(x *Index, o *object) string { return outOf(x.bindingTally(o)) }
	return view{
		columns: []column{
			{name: "CLUSTER", cell: func(_ *Index, o *object) string { return clusterOf(o).Name }},
			{name: "APPLIED", cell: applied},
			{name: "SETS", cell: func(_ *Index, o *object) string {
				return few(texts(items(o.Object, "spec.bindings"), "clusterResourceSetName"))
			}},
			ageColumn,
		},
		drawsOn: []schema.GroupKind{setKind},
		readiness: func(x *Index, o *object) readiness {
			if applied, all := x.bindingTally(o); applied < all {
				return readiness{status: "False"}
			}
			return readiness{status: "True"}
		},
		selectors: bindingSelectors,
		links: func(_ *Index, o *object, link func(parent, child Ref)) {
			link(clusterOf(o), refOf(o))
			for _, entry := range items(o.Object, "spec.bindings") {
				link(refOf(o), sibling(o, setKind, text(entry, "clusterResourceSetName")))
			}
		},
		summary: func(x *Index, o *object) string { return applied(x, o) + " applied" },
	}
}

// delivery is one resource of a set, on its way to one Cluster.
type delivery struct {
	resource Ref
	applied  bool
	detail   string
}

// deliveries adds what the set lists but the binding lacks: the controller passes over a missing resource without a trace.
func (x *Index) deliveries(binding *object, entry any) []delivery {
	var all []delivery
	for _, resource := range items(entry, "resources") {
		d := delivery{resource: resourceRef(binding, resource), applied: fields(resource, "")["applied"] == true, detail: "not applied"}
		if age := x.age(text(resource, "lastAppliedTime")); d.applied && age != "" {
			d.detail = "applied " + age + " ago"
		} else if d.applied {
			d.detail = "applied"
		}
		all = append(all, d)
	}
	if set := x.Get(sibling(binding, setKind, text(entry, "clusterResourceSetName"))); set != nil {
		for _, resource := range items(set.Object, "spec.resources") {
			if ref := resourceRef(set, resource); !slices.ContainsFunc(all, func(d delivery) bool { return d.resource == ref }) {
				all = append(all, delivery{resource: ref, detail: "not applied: the set lists it, but it has no entry"})
			}
		}
	}
	return all
}

func tally(deliveries []delivery) (applied, all int) {
	for _, d := range deliveries {
		if d.applied {
			applied++
		}
	}
	return applied, len(deliveries)
}

func (x *Index) bindingTally(binding *object) (applied, all int) {
	var deliveries []delivery
	for _, entry := range items(binding.Object, "spec.bindings") {
		deliveries = append(deliveries, x.deliveries(binding, entry)...)
	}
	return tally(deliveries)
}

func bindingSelectors(x *Index, binding *object) []report.Selector {
	var selectors []report.Selector
	for _, entry := range items(binding.Object, "spec.bindings") {
		s := report.Selector{What: "resources", Field: "spec.bindings", Terms: []string{"set " + text(entry, "clusterResourceSetName")}, Known: true}
		for _, d := range x.deliveries(binding, entry) {
			s.Resolved = append(s.Resolved, report.Choice{ID: d.resource.Kind + "/" + d.resource.Name, Detail: d.detail})
		}
		selectors = append(selectors, s)
	}
	return selectors
}
