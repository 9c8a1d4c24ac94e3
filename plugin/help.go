package plugin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagGroup is a part of a command's help. The one with no names takes the flags that no other has.
type flagGroup struct {
	title string
	names []string
}

var flagGroups = []flagGroup{
	{"Where the facts come from", []string{"demo", "live", "snapshot", "sandbox", "account", "state", "terraform"}},
	{"Manifests", []string{"filename", "recursive", "kustomize", "exec", "base", "var", "env", "namespace", "all-namespaces"}},
	{"Flags", nil},
	{"Output", []string{"output", "verbose", "color", "fail-on", "ignore"}},
	{"What the simulation assumes", []string{"kubernetes-version", "karpenter-version", "cluster-name", "feature-gates", "applier", "field-manager", "now"}},
	{"Connections", []string{"context", "kubeconfig", "as", "request-timeout", "profile", "region", "aws-endpoint-url", "aws-timeout"}},
}

// groupFlags has the help of every command list its flags by topic.
func groupFlags(root *cobra.Command) {
	const flat = "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}"
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), flat, "{{flagsByTopic .}}", 1))
}

func init() {
	cobra.AddTemplateFunc("flagsByTopic", flagsByTopic)
}

func flagsByTopic(command *cobra.Command) string {
	flags := command.LocalFlags()
	if flags.Lookup("demo") == nil {
		return "Flags:\n" + strings.TrimRight(flags.FlagUsages(), "\n")
	}
	var others, hidden []string
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			hidden = append(hidden, "--"+flag.Name)
		} else if !slices.ContainsFunc(flagGroups, func(group flagGroup) bool { return slices.Contains(group.names, flag.Name) }) {
			others = append(others, flag.Name)
		}
	})
	var parts []string
	for _, group := range flagGroups {
		if group.names == nil {
			group.names = others
		}
		if usages := usagesOf(flags, group.names); usages != "" {
			parts = append(parts, group.title+":\n"+usages)
		}
	}
	kubectls := "kubectl's other connection flags work too:"
	for row := range slices.Chunk(hidden, 4) {
		kubectls += "\n  " + strings.Join(row, " ")
	}
	return strings.Join(append(parts, kubectls), "\n")
}

func usagesOf(flags *pflag.FlagSet, names []string) string {
	some := pflag.NewFlagSet("", pflag.ContinueOnError)
	some.SortFlags = false
	for _, name := range names {
		if flag := flags.Lookup(name); flag != nil {
			some.AddFlag(flag)
		}
	}
	return some.FlagUsages()
}

// hints answer the commands that people bring from other tools.
var hints = map[string]string{
	"apply":    "this plugin applies no manifests. See what one would do with `kubectl nodeclass plan -f FILE`, then use kubectl apply",
	"diff":     "`kubectl nodeclass plan -f FILE` shows what differs, and which nodes get replaced",
	"validate": "`kubectl nodeclass simulate -f FILE` checks manifests, and needs no cluster",
	"list":     "`kubectl nodeclass get` lists the classes, and `kubectl nodeclass get all` every kind",
}

func addHints(root *cobra.Command) {
	for name, hint := range hints {
		root.AddCommand(&cobra.Command{
			Use: name, Hidden: true, DisableFlagParsing: true,
			RunE: func(*cobra.Command, []string) error { return fmt.Errorf("there is no command %s: %s", name, hint) },
		})
	}
}
