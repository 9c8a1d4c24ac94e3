package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
)

// Selection is the stored objects that a command line asks for.
type Selection struct {
	Queries []lookup.Query
	// Namespace is "" for all.
	Namespace string
	// All means that the kinds were not named, so that one that is missing is no fault.
	All bool

	labels labels.Selector
}

// Select reads kubectl's ways to name objects: KIND[,KIND] [NAME…], KIND/NAME…, all, or the objects of -l.
func (l *Loader) Select(ctx context.Context, args []string, labelSelector string) (*Selection, error) {
	s := &Selection{}
	var err error
	if s.labels, err = labels.Parse(labelSelector); err != nil {
		return nil, fmt.Errorf("-l: %w", err)
	}
	if l.GivesManifests() && len(args) > 0 {
		return nil, errors.New("name objects with arguments or with -f, not both")
	}
	manifests, err := l.TakeManifests(ctx)
	if err == nil {
		err = s.read(args, manifests)
	}
	if err != nil {
		return nil, err
	}
	if s.Namespace, err = l.Namespace(); err != nil {
		return nil, err
	}
	for i := range s.Queries {
		query := &s.Queries[i]
		if query.Labels, query.Namespace = labelSelector, cmp.Or(query.Namespace, s.Namespace); !query.Kind.Namespaced {
			query.Namespace = ""
		}
	}
	return s, nil
}

func (s *Selection) read(args []string, manifests []*manifest.Object) error {
	if len(manifests) == 0 {
		return s.readArguments(args)
	}
	for _, read := range manifests {
		if kind, _ := inventory.KindOf(read.GroupVersionKind().GroupKind()); slices.Contains(inventory.Kinds(), kind) {
			s.Queries = append(s.Queries, lookup.Query{Kind: kind, Namespace: read.GetNamespace(), Name: read.GetName()})
		}
	}
	if len(s.Queries) == 0 {
		return errors.New("no manifest is of a kind that this plugin shows")
	}
	return nil
}

func (s *Selection) readArguments(args []string) error {
	kinds, names := []string{""}, args
	if len(args) > 0 && args[0] == "all" {
		s.All, kinds, names = true, nil, args[1:]
		for _, kind := range inventory.Kinds() {
			kinds = append(kinds, kind.Resource())
		}
	} else if len(args) > 0 && !strings.Contains(args[0], "/") {
		if target, _ := sim.ParseTarget(args[0]); target.Name == "" || strings.Contains(args[0], ",") {
			kinds, names = strings.Split(args[0], ","), args[1:]
		}
	}
	if len(names) == 0 {
		names = []string{""}
	}
	for _, spelt := range kinds {
		for _, name := range names {
			target := sim.Target{Kind: spelt, Name: name}
			if kind, rest, both := strings.Cut(name, "/"); both && spelt == "" {
				target = sim.Target{Kind: kind, Name: rest}
			} else if both {
				return fmt.Errorf("%s has its kind already; give KIND NAME or KIND/NAME", name)
			}
			kind, err := inventory.KindNamed(target.Kind)
			if err != nil {
				return err
			}
			s.Queries = append(s.Queries, lookup.Query{Kind: kind, Name: target.Name})
		}
	}
	return nil
}

// Kinds returns those asked for, each once.
func (s *Selection) Kinds() []inventory.Kind {
	var kinds []inventory.Kind
	for _, query := range s.Queries {
		if !slices.Contains(kinds, query.Kind) {
			kinds = append(kinds, query.Kind)
		}
	}
	return kinds
}

// WithColumns returns the queries, and those for what the kinds' columns draw on.
func (s *Selection) WithColumns() []lookup.Query {
	var whole []lookup.Query
	for _, query := range s.Queries {
		for _, kind := range query.Kind.ColumnKinds() {
			if needed := (lookup.Query{Kind: kind, Namespace: query.Namespace}); !slices.Contains(whole, needed) {
				whole = append(whole, needed)
			}
		}
	}
	own := slices.DeleteFunc(slices.Clone(s.Queries), func(query lookup.Query) bool {
		return slices.Contains(whole, lookup.Query{Kind: query.Kind, Namespace: query.Namespace})
	})
	for i, query := range whole {
		if !slices.Contains(s.Kinds(), query.Kind) {
			whole[i] = query.AsContext()
		}
	}
	return append(own, whole...)
}

// Scope is what a simulation of the objects needs.
func (s *Selection) Scope() lookup.Scope {
	scope := lookup.Scope{Manifests: []*manifest.Object{}, Shown: true}
	if slices.ContainsFunc(s.Queries, func(query lookup.Query) bool { return query.Kind.Namespaced && query.Namespace != s.Namespace }) {
		return scope
	}
	if scope.Namespace = s.Namespace; len(s.Kinds()) == 1 {
		scope.Target = &sim.Target{Kind: s.Queries[0].Kind.Kind}
	}
	if len(s.Queries) == 1 {
		scope.Target.Name = s.Queries[0].Name
	}
	return scope
}

// Matches reports whether an object is one of those asked for.
func (s *Selection) Matches(object *manifest.Object) bool {
	return slices.ContainsFunc(s.Queries, func(query lookup.Query) bool { return answers(object, query) }) && s.labels.Matches(labels.Set(object.GetLabels()))
}

func answers(object *manifest.Object, query lookup.Query) bool {
	return (query.Name == "" || query.Name == object.GetName()) && (query.Namespace == "" || query.Namespace == object.GetNamespace()) &&
		object.GroupVersionKind().GroupKind() == query.Kind.GroupKind
}

// Objects returns the objects of a kind that are asked for, and an error for each name that none has.
func (s *Selection) Objects(stock *inventory.Inventory, kind inventory.Kind) (objects []*manifest.Object, missing error) {
	all := stock.Objects(kind)
	for _, query := range s.Queries {
		if query.Kind == kind && query.Name != "" && !s.All && !slices.ContainsFunc(all, func(o *manifest.Object) bool { return answers(o, query) }) {
			missing = errors.Join(missing, notFound(all, query))
		}
	}
	return slices.DeleteFunc(all, func(object *manifest.Object) bool { return !s.Matches(object) }), missing
}

// Widen is for a search that must miss nothing. It takes in some kinds unless the command line named its own, and all namespaces.
func (s *Selection) Widen(kinds []inventory.Kind, anyKind, anyNamespace bool) {
	if first := s.Queries[0]; s.All || anyKind && first.Name == "" {
		s.All, s.Queries = true, nil
		for _, kind := range kinds {
			query := lookup.Query{Kind: kind, Labels: first.Labels}
			if kind.Namespaced {
				query.Namespace = s.Namespace
			}
			s.Queries = append(s.Queries, query)
		}
	}
	if anyNamespace {
		s.Namespace = ""
		for i := range s.Queries {
			s.Queries[i].Namespace = ""
		}
	}
}
