package frame

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines"
)

func simulateOne(ctx context.Context, input Input, asked question, target Target) (*simulation, *engine.Object, error) {
	asked.stored, asked.target = true, &target
	s, err := simulate(ctx, input, asked)
	if err != nil {
		return nil, nil, err
	}
	if s.run.Focus != nil {
		return s, s.run.Focus, nil
	}
	object, err := s.find(target)
	return s, object, err
}

// focus spares the engines the objects that cannot bear on the target. A target that is not there yet may still be generated.
func (s *simulation) focus(target Target) error {
	if _, err := engines.Spelt(target.Kind); err != nil {
		return err
	}
	s.run.Focus, _ = s.find(target)
	for _, object := range s.run.Objects() {
		object.Subject = object == s.run.Focus || object.Subject && !object.Kind.Independent
	}
	return nil
}

func (s *simulation) find(target Target) (*engine.Object, error) {
	kind, err := engines.Spelt(target.Kind)
	if err != nil {
		return nil, err
	}
	var names []string
	var named []*engine.Object
	for _, object := range s.run.Objects() {
		if object.Kind.Kind != kind.Kind || kind.Role == engine.Workload && object.Kind != kind {
			continue
		}
		names = append(names, object.Name)
		if target.Name == "" || object.Name == target.Name {
			named = append(named, object)
		}
	}
	// With no namespace asked for, an object is found wherever it is, unless that is ambiguous.
	if kind.Namespaced && (len(named) > 1 || s.input.Namespace != "") {
		inNamespace := slices.DeleteFunc(slices.Clone(named), func(o *engine.Object) bool { return o.Namespace != cmp.Or(s.input.Namespace, "default") })
		if len(inNamespace) == 0 && len(named) > 0 && target.Name != "" {
			return nil, fmt.Errorf("%s/%s is in the namespace %s; pick one with -n", kind.Kind, target.Name, engine.Listed(namespaces(named)))
		}
		named = inNamespace
	}
	for _, e := range engines.All {
		if len(named) == 0 && e.Locate != nil {
			if object := e.Locate(s.run, kind, target.Name); object != nil {
				return object, nil
			}
		}
	}
	switch {
	case len(named) == 1:
		return named[0], nil
	case kind.Role == engine.Workload:
		return nil, fmt.Errorf("a %s is explained from its manifest, beside a NodePool: give it with -f, or ask why pod/NAME", kind.Kind)
	case len(names) == 0:
		return nil, fmt.Errorf("the manifests and the state have no %s%s", kind.Kind, s.lookedIn(kind))
	case target.Name == "":
		return nil, fmt.Errorf("name one %s of %s", kind.Kind, engine.Listed(names))
	default:
		return nil, fmt.Errorf("the manifests and the state have no %s named %q%s%s", kind.Kind, target.Name, s.lookedIn(kind),
			cmp.Or(didYouMean(target.Name, names), "; they have "+engine.Listed(names)))
	}
}

func (s *simulation) lookedIn(kind *engine.Kind) string {
	if !kind.Namespaced || s.input.Namespace == "" {
		return ""
	}
	return " in the namespace " + s.input.Namespace
}

func namespaces(objects []*engine.Object) []string {
	var names []string
	for _, object := range objects {
		names = append(names, object.Namespace)
	}
	return names
}

// Target is sim.Target.
type Target struct {
	Kind string
	Name string
}
