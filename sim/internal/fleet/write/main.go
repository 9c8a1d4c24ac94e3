// Command write puts the fleets that make bench times into a folder, one subfolder each.
package main

import (
	"context"
	"log"
	"os"
	"path/filepath"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fleet"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: write FOLDER")
	}
	if err := writeAll(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func writeAll(ctx context.Context, root string) error {
	fleets := map[string]fleet.Files{
		"machines-small": fleet.Machines(100), "machines": fleet.Machines(1000),
		"sets-small": fleet.ResourceSets(50, 20), "sets": fleet.ResourceSets(500, 20),
	}
	for name, size := range map[string]fleet.Size{
		"one":             {Classes: 1, InstanceTypes: 800},
		"karpenter-small": {Classes: 20, Nodes: 500, InstanceTypes: 800},
		"karpenter":       {Classes: 200, Nodes: 5000, InstanceTypes: 800, Pods: 10},
		"karpenter-large": {Classes: 2000, Nodes: 50000, InstanceTypes: 800},
	} {
		var err error
		if fleets[name], err = size.Karpenter(ctx); err != nil {
			return err
		}
	}
	for name, files := range fleets {
		if err := os.MkdirAll(filepath.Join(root, name), 0o755); err != nil {
			return err
		}
		for file, text := range map[string][]byte{
			"account": files.Account, "manifests": files.Manifests, "edited": files.Edited, "state": files.State, "workloads": files.Workloads,
		} {
			if text == nil {
				continue
			}
			if err := os.WriteFile(filepath.Join(root, name, file+".json"), text, 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}
