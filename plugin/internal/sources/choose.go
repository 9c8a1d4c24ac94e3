package sources

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/cluster"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
)

// local picks the sources that are read first: what stands in for AWS and the cluster, and the files over it.
func (f *Flags) local() []source.Source {
	switch {
	case f.snapshot != "":
		return []source.Source{source.Snapshot(f.snapshot), f.files}
	case f.UsesSandbox():
		return []source.Source{source.Sandbox(f.Sandbox), f.files}
	case f.demo:
		return []source.Source{source.Demo{}, f.files}
	default:
		return []source.Source{f.files}
	}
}

// rest picks the sources that follow the local ones. Which those are depends on what the local ones gave.
func (f *Flags) rest(facts source.Facts, need Need, scope lookup.Scope) ([]source.Source, error) {
	if f.aws.Profile != "" && !f.live {
		f.Warn("--profile has no effect here: only --live and snapshot call AWS")
	}
	stored := clusterSource{f.connection, scope}
	hasStates := len(f.files.States) > 0
	hasBase := f.files.Base != "" || len(facts.Base) > 0
	compares := need == State || need == Objects && len(facts.Manifests) == 0
	switch {
	case f.UsesSandbox():
		return []source.Source{source.SandboxIDs(f.Sandbox)}, nil
	case f.live:
		live := awsSource{f.awsConnection(), need, scope}
		// A question about manifests alone still has an answer with no cluster.
		standsAlone := need != State && len(facts.Manifests) > 0 || len(scope.Manifests) > 0 || hasBase
		if !f.lacksKubeconfig() || !hasStates && !standsAlone {
			return []source.Source{stored, live}, nil
		}
		if !hasStates {
			f.Warn(cluster.ErrNoKubeconfig.Error() + ", so --live reads only AWS")
		}
		return []source.Source{live}, nil
	case f.UsesCluster(need) && len(f.terraform) > 0 && len(facts.Manifests)+len(facts.Base) > 0 && f.lacksKubeconfig():
		return nil, nil // Terraform knows what it applied last
	case f.UsesCluster(need):
		return []source.Source{stored}, nil
	case compares && f.snapshot != "" && !hasStates && !hasBase && len(facts.Reads)+len(facts.State) == 0:
		return nil, fmt.Errorf("%s holds no objects of a cluster; add them with --state, or give it to --account to use the kubeconfig's cluster", f.snapshot)
	default:
		return []source.Source{source.Captured{Scope: scope, Compares: compares, Warn: f.Warn}}, nil
	}
}

func (f *Flags) awsConnection() awsConnection {
	options := f.aws
	options.Region = f.files.Region
	return awsConnection{f.connection, options, f.files.Stdin}
}

// UsesCluster reports whether the state comes from the kubeconfig's cluster alone, since nothing stands in for it.
func (f *Flags) UsesCluster(need Need) bool {
	switch {
	case f.UsesSandbox() && len(f.files.States) == 0:
		return true
	case f.offline() || len(f.files.States) > 0, f.baseStandsIn():
		return false
	case f.live:
		return !f.lacksKubeconfig()
	default:
		return need == State || need == Objects && !f.GivesManifests()
	}
}

// baseStandsIn reports whether the base is all the state. A pull request's plan must not hang on which context happens to be current.
func (f *Flags) baseStandsIn() bool {
	namesCluster := slices.ContainsFunc([]string{"kubeconfig", "context", "cluster", "server"}, f.sandbox.command.Flags().Changed)
	return f.files.Base != "" && !f.live && !namesCluster
}

// offline reports whether the origin stands in for both AWS and the cluster.
func (f *Flags) offline() bool {
	return f.demo || f.snapshot != "" || f.UsesSandbox()
}

// origins are the flags given of those that each fill both the account and the state.
func (f *Flags) origins() []string {
	given := map[string]bool{"--snapshot": f.snapshot != "", "--live": f.live, "--sandbox": f.UsesSandbox(), "--demo": f.demo}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(given)), func(flag string) bool { return !given[flag] })
}

// GivesManifests reports whether there is a -f, a -k or an --exec.
func (f *Flags) GivesManifests() bool { return f.files.GivesManifests() }

// HasDemoManifests reports whether the manifests are the demo's.
func (f *Flags) HasDemoManifests() bool {
	return f.demo && !f.GivesManifests()
}

// Watchable reports whether the objects are just those of a cluster, so that watches can follow them.
func (f *Flags) Watchable() bool {
	return f.UsesCluster(Objects) && !f.GivesManifests()
}

// ReadsAWS reports whether a load calls an AWS endpoint.
func (f *Flags) ReadsAWS() bool { return f.live || f.UsesSandbox() }

// Paths returns the files, folders and URLs that a load reads, and whether their subfolders count.
func (f *Flags) Paths() (paths []string, recursive bool) {
	paths = slices.Concat(f.files.Manifests, f.files.States, f.files.Accounts, []string{f.files.Kustomize, f.snapshot})
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" }), f.files.Recursive || f.files.Kustomize != ""
}

// Origin says in a few words where an input came from, with a cluster's context first.
func (f *Flags) Origin(input sim.Input) string {
	var parts []string
	add := func(label string, values ...string) {
		if text := strings.Join(values, ", "); text != "" {
			parts = append(parts, label+text)
		}
	}
	if f.UsesCluster(Objects) || f.live {
		if client, err := f.Cluster(); err == nil {
			add("context ", client.Name())
		}
	}
	for _, flag := range f.origins() {
		switch flag {
		case "--snapshot":
			add("snapshot ", fmt.Sprintf("%s of %s", f.snapshot, input.CapturedAt.UTC().Format(time.DateOnly)))
		case "--sandbox":
			add("sandbox ", f.sandbox.name)
		case "--live":
			add("", "live AWS")
		default:
			add("", strings.TrimPrefix(flag, "--"))
		}
	}
	add("files ", f.files.Manifests...)
	add("kustomization ", f.files.Kustomize)
	if len(f.files.Commands) > 0 {
		add("", "--exec")
	}
	add("state ", f.files.States...)
	add("account ", f.files.Accounts...)
	return strings.Join(parts, " · ")
}

// ClusterFlags returns those given that pick a cluster, for a command that a report suggests. None holds a credential.
func (f *Flags) ClusterFlags() []string {
	var given []string
	for _, name := range []string{"kubeconfig", "context", "cluster", "sandbox"} {
		if flag := f.sandbox.command.Flags().Lookup(name); flag.Changed {
			given = append(given, "--"+name+"="+flag.Value.String())
		}
	}
	return given
}
