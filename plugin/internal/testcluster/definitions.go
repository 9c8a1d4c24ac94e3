package testcluster

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

const ownModule = "github.com/kubectl-nodeclass/kubectl-nodeclass"

// definitions are upstream's own CRD files, by module. The MicroK8s provider is no dependency, so its CRDs are ours.
var definitions = map[string][]string{
	"github.com/aws/karpenter-provider-aws": {"pkg/apis/crds/*_ec2nodeclasses.yaml", "pkg/apis/crds/*_nodepools.yaml", "pkg/apis/crds/*_nodeclaims.yaml"},
	"sigs.k8s.io/cluster-api": {
		"config/crd/bases/addons.*.yaml", "config/crd/bases/*_clusters.yaml", "config/crd/bases/*_machines.yaml",
		"config/crd/bases/*_machinesets.yaml", "config/crd/bases/*_machinedeployments.yaml",
	},
	"sigs.k8s.io/cluster-api-provider-aws/v2": {
		"config/crd/bases/*_awsmachines.yaml", "config/crd/bases/*_awsmachinetemplates.yaml", "config/crd/bases/*_awsclusters.yaml",
		"config/crd/bases/*_awsmanagedclusters.yaml", "config/crd/bases/*_awsmanagedcontrolplanes.yaml", "config/crd/bases/*_awsmachinepools.yaml",
	},
	ownModule: {"sim/internal/*/*_microk8s*.yaml", "sim/internal/*/*/*_microk8s*.yaml"},
}

func definitionFiles() ([]string, error) {
	var files []string
	for module, patterns := range definitions {
		folder, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f", "{{.Dir}}", module).Output()
		if err != nil {
			return nil, fmt.Errorf("finding the module %s: %w", module, err)
		}
		for _, pattern := range patterns {
			matches, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(folder)), pattern))
			if err != nil {
				return nil, err
			}
			files = append(files, matches...)
		}
	}
	return files, nil
}
