package plugin_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/printer"
)

const (
	demoClasses = "../fixtures/demo/manifests/karpenter.yaml"
	demoNodes   = "../fixtures/demo/state/karpenter.yaml"
	demoAccount = "../fixtures/demo/account"
)

// onDemoNodes runs a command over the Karpenter part of the demo.
func onDemoNodes(args ...string) []string {
	return append(args, "--state", demoNodes, "--account", demoAccount, "--now", "2026-12-01T12:00:00Z")
}

// webClass is the demo's class "web" as it is stored, with more in its spec.
func webClass(more string) string {
	return `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: web}
spec:
  instanceProfile: orchard-nodes
  amiSelectorTerms: [{alias: al2023@v20261110}]
  subnetSelectorTerms: [{tags: {karpenter.sh/discovery: orchard}}]
  securityGroupSelectorTerms: [{tags: {karpenter.sh/discovery: orchard}}]
  ` + more + "\n"
}

// untagged takes a subnet out of the demo's classes.
const untagged = "Subnets: [{SubnetId: subnet-01a3, VpcId: vpc-01a0, AvailabilityZone: eu-west-1c, AvailabilityZoneId: euw1-az3, AvailableIpAddressCount: 99}]"

func TestKarpenterReportsReadWell(t *testing.T) {
	for name, args := range map[string][]string{
		"simulate":         onDemoNodes("simulate", "-f", demoClasses),
		"simulate-nothing": {"simulate", "-f", "-"},
		"plan":             onDemoNodes("plan", "-f", demoClasses),
		"plan-markdown":    onDemoNodes("plan", "-f", demoClasses, "-o", "markdown"),
		"plan-junit":       onDemoNodes("plan", "-f", demoClasses, "-o", "junit", "--max-replaced", "2"),
		"plan-upgrade":     onDemoNodes("plan", "--kubernetes-version", "1.35"),
		"why-not-ready":    onDemoNodes("why", "search"),
		"why-healthy":      onDemoNodes("why", "payments", "-f", demoClasses),
		"why-node":         onDemoNodes("why", "nodeclaim/general-k2x7d"),
		"verify":           append(onDemoNodes("verify"), "--account", writeFile(t, "untagged.yaml", untagged)),
		"render":           onDemoNodes("render", "web", "--instance-type", "m7g.large"),
		"rule":             {"rules", "no-way-out"},
	} {
		t.Run(name, func(t *testing.T) {
			done := runWithInput(t, webClass(""), args...)
			require.NotEqual(t, 1, done.code, done.stderr)
			assertGolden(t, "karpenter/"+name, done.stdout)
		})
	}
}

func TestUserDataGetsALineDiff(t *testing.T) {
	old := writeFile(t, "old.yaml", webClass(`userData: "#!/bin/sh\necho one\necho two\n"`))
	done := runWithInput(t, webClass(`userData: "#!/bin/sh\necho one\necho three\n"`), "plan", "-f", "-", "--state", old, "--account", demoAccount)
	assertGolden(t, "karpenter/plan-user-data", done.stdout)
}

func TestAnUndecidedEditWithoutNodesCountsNone(t *testing.T) {
	edited := writeFile(t, "new.yaml", strings.Replace(uiClass, "tier: private", "tier: data", 1))
	plan := []string{"plan", "-f", edited, "--state", writeFile(t, "old.yaml", uiClass)}
	got := run(t, plan...)
	assert.Equal(t, 3, got.code)
	assert.Contains(t, got.stdout, "No node is known to get replaced; an edit is undecided, with no nodes at hand to count.")
	for _, format := range []string{"markdown", "sarif", "junit"} {
		assert.NotContains(t, run(t, append(plan, "-o", format)...).stdout, "1 node", format)
	}
}

func TestExitCodes(t *testing.T) {
	latest := strings.Replace(webClass(""), "v20261110", "latest", 1)
	simulate, plan := []string{"simulate", "-f", "-", "--account", demoAccount}, onDemoNodes("plan", "-f", "-")
	withoutNodes := []string{"plan", "-f", "-", "--account", demoAccount, "--state", writeFile(t, "old.yaml", webClass(""))}
	for name, test := range map[string]struct {
		manifest string
		args     []string
		want     int
	}{
		"ready":                         {webClass(""), simulate, 0},
		"a warning":                     {latest, simulate, 0},
		"a warning that counts":         {latest, append(simulate, "--fail-on", "warning"), 2},
		"a warning that is ignored":     {latest, append(simulate, "--fail-on", "warning", "--ignore", "moving-image"), 0},
		"an error finding":              {webClass("metadataOptions: {httpEndpoint: disabled}"), simulate, 2},
		"an error under warning":        {webClass("metadataOptions: {httpEndpoint: disabled}"), append(simulate, "--fail-on", "warning"), 2},
		"rejected":                      {webClass("userdata: x"), simulate, 2},
		"rejected, which is let go":     {webClass("userdata: x"), append(simulate, "--fail-on", "not-ready,error"), 0},
		"unknown":                       {webClass(""), simulate[:3], 3},
		"unknown, which is let go":      {webClass(""), append(simulate[:3:3], "--fail-on", "error"), 0},
		"nothing to simulate":           {"{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}", simulate, 0},
		"no object":                     {"# nothing", simulate, 1},
		"no manifests":                  {"", simulate[:1], 1},
		"a file without -f":             {"", []string{"simulate", "class.yaml"}, 1},
		"a wrong clock":                 {webClass(""), append(simulate, "--now", "tomorrow"), 1},
		"a wrong gate":                  {webClass(""), append(simulate, "--feature-gates", "ReservedCapacty=false"), 1},
		"drift alone":                   {webClass("tags: {a: b}"), plan, 0},
		"drift up to the limit":         {webClass("tags: {a: b}"), append(plan, "--max-replaced", "6"), 0},
		"drift over the limit":          {webClass("tags: {a: b}"), append(plan, "--max-replaced", "4", "--exit-code"), 2},
		"drift with no nodes to count":  {webClass("tags: {a: b}"), withoutNodes, 0},
		"a limit that cannot be held":   {webClass("tags: {a: b}"), append(withoutNodes, "--max-replaced", "5"), 3},
		"a limit that needs no count":   {webClass(""), append(withoutNodes, "--max-replaced", "0"), 0},
		"a change":                      {webClass("tags: {a: b}"), append(plan, "--exit-code"), 4},
		"undecided, which beats change": {webClass("ipPrefixCount: 1"), []string{"plan", "-f", "-", "--state", demoNodes, "--exit-code"}, 3},
		"a class that cannot render":    {"", onDemoNodes("render", "search"), 2},
	} {
		t.Run(name, func(t *testing.T) {
			done := runWithInput(t, test.manifest, slices.Clone(test.args)...)
			assert.Equal(t, test.want, done.code, done.stdout+done.stderr)
			assert.Equal(t, test.want == 1, strings.HasPrefix(done.stderr, "error: "), done.stderr)
		})
	}
}

func TestTwoRunsPrintTheSameBytes(t *testing.T) {
	for _, command := range []string{"simulate", "plan", "verify"} {
		for _, format := range printer.Formats() {
			first := run(t, command, "--demo", "-o", format)
			require.NotEmpty(t, first.stdout, first.stderr)
			assert.Equal(t, first, run(t, command, "--demo", "-o", format), "%s -o %s", command, format)
		}
	}
}

func TestVariablesComeFromFlagsAndTheEnvironment(t *testing.T) {
	t.Setenv("TEAM", "from-env")
	t.Setenv("TIER", "from-env")
	done := runWithInput(t, webClass("tags: {team: '${TEAM}', tier: '${TIER}'}"), "simulate", "-f", "-", "--env", "--var", "TIER=a=b,c", "-o", "json")
	assert.Equal(t, map[string]any{"team": "from-env", "tier": "a=b,c"}, done.report(t).Results[0].Object["spec"].(map[string]any)["tags"])
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left on device") }

func TestAFailedWriteIsAnError(t *testing.T) {
	commands := [][]string{{"render", "web", "--demo"}, {"rules"}, {"version"}, {"get", "--demo"}, {"describe", "web", "--demo"}}
	for _, format := range printer.Formats() {
		commands = append(commands, []string{"simulate", "--demo", "-o", format})
	}
	for _, args := range commands {
		var stderr bytes.Buffer
		assert.Equal(t, 1, plugin.Run(t.Context(), args, genericiooptions.IOStreams{Out: fullDisk{}, ErrOut: &stderr}), args)
		assert.Contains(t, stderr.String(), "no space left", args)
	}
}
