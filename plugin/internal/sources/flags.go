// Package sources turns the flags that every command shares into the simulator's input.
package sources

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/status"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/capture"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source"
)

// Flags say where the facts come from, and pick the sources.
type Flags struct {
	// Line takes the warnings of a load, and the progress of the command.
	*status.Line
	*connection

	// given holds the settings that need no parsing.
	given        sim.Input
	featureGates []string
	now          string

	files     source.Files
	terraform []string
	snapshot  string
	live      bool
	demo      bool
	sandbox   sandboxFlag
	aws       capture.Options
}

// AddFlags gives a command the shared flags, and returns what loads by them.
func AddFlags(command *cobra.Command, streams genericiooptions.IOStreams) *Loader {
	f := &Flags{Line: status.New(streams.ErrOut), files: source.Files{Stdin: streams.In}}
	flags := command.Flags()
	flags.StringSliceVarP(&f.files.Manifests, "filename", "f", nil, "Manifests: a file, a folder, a URL, or - for standard input")
	flags.BoolVarP(&f.files.Recursive, "recursive", "R", false, "Read the subfolders of -f, --state and --account too")
	flags.StringVarP(&f.files.Kustomize, "kustomize", "k", "", "Manifests: a kustomization's folder")
	flags.StringArrayVar(&f.files.Commands, "exec", nil, "Manifests: what a shell command prints, such as 'helm template ./chart'")
	flags.StringArrayVar(&f.files.Variables, "var", nil, "A value for ${NAME} in the manifests, old and new, as NAME=VALUE")
	flags.BoolVar(&f.files.Env, "env", false, "Take values for ${NAME} from the environment")
	flags.StringArrayVar(&f.files.Accounts, "account", nil, "AWS facts: a file or folder of AWS CLI output, or a snapshot")
	flags.StringArrayVar(&f.files.States, "state", nil, "The cluster's objects today: a file or folder of kubectl get -o yaml output, or a snapshot")
	flags.StringVar(&f.snapshot, "snapshot", "", "AWS facts and the cluster's objects, from a file that the snapshot command wrote")
	flags.BoolVar(&f.live, "live", false, "AWS facts straight from AWS, read-only, and the objects of the kubeconfig's cluster")
	flags.StringVar(&f.aws.Profile, "profile", "", "The AWS profile, for --live and snapshot")
	flags.StringVar(&f.aws.Endpoint, "aws-endpoint-url", "", "Another endpoint than AWS's own, for --live and snapshot")
	flags.DurationVar(&f.aws.Timeout, "aws-timeout", capture.DefaultTimeout, "How long to wait for one answer of AWS")
	flags.BoolVar(&f.demo, "demo", false, "Use the built-in example's manifests, account and state")
	flags.StringVarP(&f.given.Namespace, "namespace", "n", "", "The namespace of objects that name none")
	flags.StringVar(&f.files.Region, "region", "", "The AWS region to read, or that of account files that give none")
	flags.StringVar(&f.given.ClusterName, "cluster-name", "", "Karpenter's cluster name (default: from its Deployment, else the account's only EKS cluster)")
	flags.StringVar(&f.given.KubernetesVersion, "kubernetes-version", "", "The Kubernetes version, such as 1.35, to rehearse an upgrade (default: the EKS cluster's)")
	flags.StringVar(&f.given.KarpenterVersion, "karpenter-version", "", "The Karpenter version, such as 1.15, to rehearse an upgrade (default: its Deployment's, else the linked one)")
	flags.StringSliceVar(&f.featureGates, "feature-gates", nil, "The controllers' gates, as NAME=true,… (default: from their Deployments, else upstream's)")
	flags.StringVar(&f.now, "now", "", "The clock, such as 2026-01-31T12:00:00Z (default: the present)")
	flags.StringSliceVar(&f.given.Ignore, "ignore", nil, "Rules to silence, by id")
	flags.StringVar(&f.given.Applier, "applier", "", "The tool that applies the manifests: kubectl, server-side or helm (default: what each stored object shows)")
	flags.StringVar(&f.given.FieldManager, "field-manager", "", "The field manager of a server-side apply (default: what each stored object shows)")
	for _, name := range []string{"filename", "kustomize", "exec", "state", "account", "snapshot"} {
		flag := flags.Lookup(name)
		flag.Value, flag.DefValue = path{flag.Value}, ""
	}
	f.connection = addConnectionFlags(command, &f.given.Namespace, f.Line)
	f.addSandboxFlag(command)
	return &Loader{f}
}

// path is a flag that refuses the empty value of an unset variable, which would read as if the flag were not given.
type path struct{ pflag.Value }

func (p path) Set(value string) error {
	if value == "" {
		return errors.New("the value is empty")
	}
	return p.Value.Set(value)
}

// settings returns an input with all that needs no file.
func (f *Flags) settings() (sim.Input, error) {
	input := f.given
	input.FeatureGates = map[string]bool{}
	var err error
	if f.now != "" {
		if input.Now, err = time.Parse(time.RFC3339, f.now); err != nil {
			return input, fmt.Errorf("--now %q must read like 2026-01-31T12:00:00Z", f.now)
		}
	}
	for _, gate := range f.featureGates {
		name, value, _ := strings.Cut(gate, "=")
		if input.FeatureGates[strings.TrimSpace(name)], err = strconv.ParseBool(strings.TrimSpace(value)); err != nil {
			return input, fmt.Errorf("--feature-gates %q must read NAME=true or NAME=false", gate)
		}
	}
	return input, nil
}

func (f *Flags) check(need Need) error {
	switch origins := f.origins(); {
	case len(origins) > 1:
		return fmt.Errorf("%s each say where the facts come from; give one", strings.Join(origins, " and "))
	case slices.Contains(f.files.Manifests, "-") && slices.Contains(f.files.States, "-"):
		return errors.New("only one of -f and --state can read standard input")
	case slices.Contains(f.terraform, "-") && slices.Contains(slices.Concat(f.files.Manifests, f.files.States), "-"):
		return errors.New("only one of -f, --state and --terraform can read standard input")
	case need == Manifests && !f.GivesManifests() && !f.demo && len(f.terraform) == 0:
		return errors.New("give manifests with -f, -k or --exec, or try --demo")
	case len(f.terraform) > 0 && f.UsesSandbox():
		return errors.New("--terraform does not go with --sandbox; apply the configuration to the sandbox's endpoint instead")
	case f.files.Base != "" && !f.GivesManifests():
		return errors.New("--base reads the same -f, -k or --exec at that revision; give one of them")
	}
	return nil
}

// AddAllNamespaces gives a command -A.
func (f *Flags) AddAllNamespaces(command *cobra.Command) {
	command.Flags().BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Look in every namespace")
}

// InAllNamespaces reports whether -A was given.
func (f *Flags) InAllNamespaces() bool { return f.allNamespaces }

// AddBase gives a command --base.
func (f *Flags) AddBase(command *cobra.Command) {
	command.Flags().StringVar(&f.files.Base, "base", "", "A git revision, such as origin/main, at which the same -f, -k or --exec are the old manifests")
	flag := command.Flags().Lookup("base")
	flag.Value = path{flag.Value}
}

// AddTerraform gives a command --terraform. It is for those that print only reports, from which sensitive values are taken out.
func (f *Flags) AddTerraform(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.terraform, "terraform", nil, "A Terraform or OpenTofu plan or state, as terraform show -json prints it")
	flag := command.Flags().Lookup("terraform")
	flag.Value = path{flag.Value}
	flag.DefValue = ""
}

// TakePaths returns the values of -f and -k, for a command that reads them itself. Later loads leave them out.
func (f *Flags) TakePaths() (files []string, kustomization string) {
	files, kustomization = f.files.Manifests, f.files.Kustomize
	f.files.Manifests, f.files.Kustomize = nil, ""
	return files, kustomization
}
