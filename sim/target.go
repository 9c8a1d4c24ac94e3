package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
)

const defaultKind = "EC2NodeClass"

// Target names the object that Why or Render is about.
type Target struct {
	// Kind takes kubectl's spellings: any letter case, the plural, a short name, resource.group. The default is EC2NodeClass.
	Kind string
	// Name may be empty if there is only one object of the kind.
	Name string
}

// ParseTarget reads KIND/NAME, KIND NAME, or a lone word, which is a kind if it spells one and else a name.
func ParseTarget(args ...string) (Target, error) {
	var target Target
	switch {
	case len(args) == 0:
	case len(args) == 2 && !strings.Contains(args[0], "/"):
		target = Target{Kind: args[0], Name: args[1]}
	case len(args) > 1:
		return target, errors.New("name one object, as KIND/NAME")
	case strings.Contains(args[0], "/"):
		target.Kind, target.Name, _ = strings.Cut(args[0], "/")
	case spelledKind(args[0]) != nil:
		target.Kind = args[0]
	default:
		target.Name = args[0]
	}
	kind, err := target.kind()
	if err != nil {
		return target, err
	}
	target.Kind = kind.Kind
	return target, nil
}

func (t Target) kind() (*engine.Kind, error) {
	if kind := spelledKind(cmp.Or(t.Kind, defaultKind)); kind != nil {
		return kind, nil
	}
	var names []string
	for _, kind := range allKinds() {
		if isTarget(kind) {
			names = append(names, strings.ToLower(kind.Kind))
		}
	}
	return nil, fmt.Errorf("%q is not one of the kinds %s", t.Kind, strings.Join(names, ", "))
}

func isTarget(kind *engine.Kind) bool {
	return kind.InPlans() || kind.Explained || kind.Render != nil
}

func spelledKind(word string) *engine.Kind {
	resource, group, _ := strings.Cut(strings.ToLower(word), ".")
	for _, kind := range allKinds() {
		spelt := resource == strings.ToLower(kind.Kind) || resource == kind.Plural || slices.Contains(kind.ShortNames, resource)
		_, afterVersion, _ := strings.Cut(group, ".")
		if spelt && isTarget(kind) && (strings.HasPrefix(kind.Group, group) || afterVersion == kind.Group && strings.HasPrefix(group, "v")) {
			return kind
		}
	}
	return nil
}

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
	if _, err := target.kind(); err != nil {
		return err
	}
	s.run.Focus, _ = s.find(target)
	for _, object := range s.run.Objects() {
		object.Subject = object == s.run.Focus || object.Subject && !object.Kind.Independent
	}
	return nil
}

func (s *simulation) find(target Target) (*engine.Object, error) {
	kind, err := target.kind()
	if err != nil {
		return nil, err
	}
	var names []string
	var named []*engine.Object
	for _, object := range s.run.Objects() {
		if object.Kind.Kind != kind.Kind {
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
	for _, e := range engines {
		if len(named) == 0 && e.Locate != nil {
			if object := e.Locate(s.run, kind, target.Name); object != nil {
				return object, nil
			}
		}
	}
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(names) == 0:
		return nil, fmt.Errorf("the manifests and the state have no %s", kind.Kind)
	case target.Name == "":
		return nil, fmt.Errorf("name one %s of %s", kind.Kind, engine.Listed(names))
	default:
		return nil, fmt.Errorf("the manifests and the state have no %s named %q%s", kind.Kind, target.Name,
			cmp.Or(didYouMean(target.Name, names), "; they have "+engine.Listed(names)))
	}
}

func namespaces(objects []*engine.Object) []string {
	var names []string
	for _, object := range objects {
		names = append(names, object.Namespace)
	}
	return names
}
