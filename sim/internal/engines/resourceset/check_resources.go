package resourceset

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/near"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

func resourceField(i int) string {
	return fieldpath.Index("spec.resources", i)
}

// checkResources finds what is wrong with the resources, whether or not a Cluster matches.
func (w *world) checkResources(s *set) {
	for i, listed := range s.sources {
		switch {
		case listed.object == nil:
			w.checkMissing(s, resourceField(i), listed)
		case listed.wrongType():
			s.Find(wrongSecretType, report.Finding{Field: resourceField(i), Condition: appliedCondition, Message: fmt.Sprintf(
				"%s has the type %s instead of %s, which stops the whole set", listed, listed.secretType, addonsv1.ClusterResourceSetSecretType)})
		default:
			s.checkValues(resourceField(i), listed)
			s.checkRefusals(resourceField(i), listed)
		}
	}
	s.checkOrder()
}

func (w *world) checkMissing(s *set, field string, listed *source) {
	const passedOver = "the controller passes over it and still reports ResourcesApplied=True"
	if !listed.absent {
		s.Unchecked("the objects and binding entries of "+listed.String(), w.run.WhyAbsent(schema.GroupKind{Kind: listed.Kind}, s.Namespace, listed.Name))
	}
	finding := report.Finding{Field: field, Message: fmt.Sprintf("%s does not exist in the namespace %s; %s", listed, s.Namespace, passedOver)}
	elsewhere := w.misplaced(listed)
	switch {
	case len(elsewhere) > 0:
		finding.Message = fmt.Sprintf("%s is wanted in the namespace %s, but is at hand only as %s; %s", listed, s.Namespace, engine.Listed(elsewhere), passedOver)
		finding.Fix = "Put it in the namespace of the set, and list it under its own kind."
	case !listed.absent:
		finding.Severity = report.Warning
		finding.Message = fmt.Sprintf("%s is not among the inputs; if it does not exist, %s", listed, passedOver)
		finding.Fix = "Add it with -f or --state, or check that it exists."
	}
	if len(elsewhere) == 0 {
		finding.Nearest, _ = near.Closest(listed.Name, w.neighbours[sourceName{s.Namespace, addonsv1.ResourceRef{Kind: listed.Kind}}])
		finding.Edit = report.EditTo(finding.Field+".name", finding.Nearest)
	}
	s.Find(resourceMissing, finding)
}

// misplaced spells the objects that were probably meant to be a resource, but are of another kind or namespace.
// One that some set lists is where it belongs, and a stored one proves nothing while the resource may exist too.
func (w *world) misplaced(listed *source) []string {
	var found []string
	for _, namesake := range w.namesakes[listed.Name] {
		inUse := w.sources[sourceName{namesake.Namespace, addonsv1.ResourceRef{Kind: namesake.Kind.Kind, Name: namesake.Name}}] != nil
		if !inUse && (listed.absent || namesake.Manifest != nil) {
			found = append(found, fmt.Sprintf("a %s in the namespace %s", namesake.Kind.Kind, namesake.Namespace))
		}
	}
	return found
}

func (s *set) checkValues(field string, listed *source) {
	const spoilt = "so none of the resource's objects is applied"
	if len(listed.values) == 0 {
		s.Findf(resourceUnreadable, field, "%s has no data, and binaryData is not read", listed)
	}
	for _, v := range listed.values {
		where := fmt.Sprintf("the key %s of %s", v.key, listed)
		cause := ""
		if v.cause != "" {
			cause = " (" + v.cause + ")"
		}
		switch v.flaw {
		case tooShort:
			s.Findf(resourceUnreadable, field, "%s is shorter than %d bytes, which the controller takes for an error (EOF), %s", where, peekSize, spoilt)
		case notMappings:
			s.Findf(resourceUnreadable, field, "%s does not hold YAML mappings%s, %s", where, cause, spoilt)
		case notJSONList:
			s.Findf(resourceAppliesNothing, field, "%s starts with [ but is no JSON list of objects%s; the controller applies nothing from it and calls it applied", where, cause)
		case noObjects:
			s.Findf(resourceHoldsNothing, field, "%s holds no object", where)
		case sound:
		}
	}
}

// checkRefusals gives one finding for each cause, since a rendered chart may lack the namespace on every object.
func (s *set) checkRefusals(field string, listed *source) {
	type cause struct{ key, why string }
	var refusals engine.Groups[cause, string]
	for _, object := range listed.items {
		if why := object.refusal(s.reconciles()); why != "" {
			refusals.Add(cause{object.key, why}, object.String())
		}
	}
	for found, objects := range refusals.All() {
		s.Find(objectRefused, report.Finding{Field: field, Condition: appliedCondition, Message: fmt.Sprintf(
			"a Cluster refuses %s, in the key %s of %s: %s", eachOf(objects), found.key, listed, found.why)})
	}
}

func eachOf(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return "each of " + engine.Listed(names)
}

var builtInNamespaces = []string{"default", "kube-system", "kube-public", "kube-node-lease"}

// checkOrder finds, for each resource, the first object that comes before something it needs.
func (s *set) checkOrder() {
	makers := map[identity]item{} // those that are still to come
	for _, listed := range s.sources {
		for _, object := range listed.items {
			if made, ok := object.makes(); ok {
				makers[made] = object
			}
		}
	}
	for i, listed := range s.sources {
		noted := false
		for _, object := range listed.items {
			if made, ok := object.makes(); ok {
				delete(makers, made)
			}
			for _, need := range []identity{{namespace: object.namespace}, {GroupKind: object.GroupKind}} {
				if maker, late := makers[need]; late && !noted {
					noted = true
					s.Findf(needsRetry, resourceField(i),
						"%s, in %s, comes before the %s that it needs; it fails once, and this preview shows the state after the retry", object, listed, maker)
				}
			}
		}
	}
}

// makes returns the namespace or the kind that an object adds to a cluster.
func (i item) makes() (identity, bool) {
	if i.GroupKind == namespaceKind {
		return identity{namespace: i.name}, i.name != "" && !slices.Contains(builtInNamespaces, i.name)
	}
	return identity{GroupKind: i.defines}, i.defines.Kind != ""
}
