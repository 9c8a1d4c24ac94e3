package sources

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/edit"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
)

// Watchable reports whether the objects are just those of a cluster, so that watches can follow them.
func (f *Flags) Watchable() bool {
	return f.UsesCluster(Objects) && !f.GivesManifests()
}

// Files reads what the flags name, but neither a cluster nor AWS.
func (f *Flags) Files(ctx context.Context) (sim.Input, error) {
	if err := f.check(Objects); err != nil {
		return sim.Input{}, err
	} else if f.UsesSandbox() {
		return f.settings()
	}
	return f.loadFiles(ctx)
}

// ReadsAWS reports whether a load calls an AWS endpoint.
func (f *Flags) ReadsAWS() bool { return f.live || f.UsesSandbox() }

// Paths returns the files, folders and URLs that a load reads, and whether their subfolders count.
func (f *Flags) Paths() (paths []string, recursive bool) {
	paths = slices.Concat(f.files, f.states, f.accounts, []string{f.kustomize, f.snapshot})
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" }), f.recursive || f.kustomize != ""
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
	add("files ", f.files...)
	add("kustomization ", f.kustomize)
	add("state ", f.states...)
	add("account ", f.accounts...)
	return strings.Join(parts, " · ")
}

// EditAmongManifests starts an edit of one of the files of -f. Unlike EditFile it asks nothing of a cluster.
func (f *Flags) EditAmongManifests(path string) (*edit.Overlay, error) {
	file, err := edit.OpenFile(path, nil, f.expand)
	if err != nil {
		return nil, err
	}
	return file.Overlay(), nil
}
