package plugin_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/jstemmer/go-junit-report/v2/junit"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"regexp"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/printer"
)

var publishedFormats = []string{"markdown", "sarif", "junit"}

func TestReportsFitTheirSchema(t *testing.T) {
	text, err := os.ReadFile("../docs/report.schema.json")
	require.NoError(t, err)
	var schema jsonschema.Schema
	require.NoError(t, json.Unmarshal(text, &schema))
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)
	for _, command := range [][]string{{"simulate"}, {"plan"}, {"verify"}, {"why", "search"}} {
		var asJSON, asYAML map[string]any
		require.NoError(t, json.Unmarshal([]byte(run(t, append(command, "--demo", "-o", "json")...).stdout), &asJSON))
		require.NoError(t, resolved.Validate(asJSON), command)
		require.NoError(t, yaml.Unmarshal([]byte(run(t, append(command, "--demo", "-o", "yaml")...).stdout), &asYAML))
		assert.Equal(t, asJSON, asYAML)
		asJSON["results"] = nil
		require.Error(t, resolved.Validate(asJSON), "a list is never null")
	}
}

func TestSARIFIsValidAndPointsAtLines(t *testing.T) {
	places := func(args ...string) []string {
		var log sarif.Report
		require.NoError(t, json.Unmarshal([]byte(run(t, append(args, "-o", "sarif")...).stdout), &log))
		require.NoError(t, log.Validate())
		var all []string
		for _, result := range log.Runs[0].Results {
			if place := result.Locations[0].PhysicalLocation; place != nil {
				all = append(all, fmt.Sprintf("%s %s %s:%d", *result.RuleID, result.Level, *place.ArtifactLocation.URI, *place.Region.StartLine))
			}
		}
		return all
	}
	assert.Subset(t, places("plan", "--demo"), []string{
		"replaces-nodes warning demo/manifests/karpenter.yaml:15", "no-way-out error demo/manifests/karpenter.yaml:62", "rejected error demo/manifests/karpenter.yaml:79",
	})
	assert.Contains(t, strings.Join(places("verify", "--demo", "--account", writeFile(t, "untagged.yaml", untagged)), "\n"), "status-differs error demo/state/karpenter.yaml:")
	assert.Empty(t, places("simulate", "--demo", "-f", writeFile(t, "web.yaml", webClass(""))))
}

func TestEveryFormatSaysThatAutoModeIsSkipped(t *testing.T) {
	var manifests strings.Builder
	for i := range 9 {
		fmt.Fprintf(&manifests, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: other-%d}}\n---\n", i)
	}
	manifests.WriteString("{apiVersion: eks.amazonaws.com/v1, kind: NodeClass, metadata: {name: auto}}")
	path := writeFile(t, "chart.yaml", "---\n"+manifests.String())
	for _, format := range append([]string{"text", "json"}, publishedFormats...) {
		got := run(t, "simulate", "-f", path, "-o", format)
		assert.Equal(t, 0, got.code, got.stderr)
		assert.Contains(t, got.stdout, "the controller of EKS Auto Mode is not public", format)
	}
}

// hostile is YAML for text that a terminal, Markdown, HTML or XML would obey.
const hostile = `"\e[2J\x9b31m\u202e|` + "```" + `<img src=x>]]>[a](b) @team\nnext"`

func TestUsersTextStaysText(t *testing.T) {
	facts := writeFile(t, "facts.yaml", "SecurityGroups: [{GroupId: sg-01a1, VpcId: vpc-01a0, GroupName: "+hostile+", Tags: [{Key: karpenter.sh/discovery, Value: orchard}]}]")
	manifests := strings.Replace(webClass("tags: {a: "+hostile+"}"), "{tags: {karpenter.sh/discovery: orchard}}", "{tags: {tier: "+hostile+"}}", 1) +
		"---\n{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: " + hostile + "}}\n---\n{apiVersion: v1, kind: " + hostile + "}"
	commands := [][]string{{"get", "-o", "wide"}, {"describe", "web"}, {"why", "web", "-f", "-"}, {"why", "ec2nc/\x1b[2J"}, {"render", "web", "-f", "-"}}
	for _, format := range printer.Formats() {
		commands = append(commands, []string{"simulate", "-f", "-", "-v", "-o", format}, []string{"plan", "-f", "-", "-o", format}, []string{"verify", "-o", format})
	}
	for _, args := range commands {
		done := runWithInput(t, manifests, append(onDemoNodes(args...), "--account", facts)...)
		require.NotEmpty(t, done.stdout+done.stderr)
		assert.False(t, strings.ContainsAny(done.stdout+done.stderr, "\x1b\u009b\u202e"), args)
		switch args[len(args)-1] {
		case "markdown":
			require.NotEqual(t, 1, done.code, done.stderr)
			for i, part := range strings.Split(done.stdout, "\n```") {
				if outsideFences := i%2 == 0; outsideFences {
					assert.NotRegexp(t, "(^|[^\\\\])(<img|\\[a\\]|`|\\|)| @team", part, args)
				}
			}
		case "junit":
			require.NoError(t, xml.Unmarshal([]byte(done.stdout), &junit.Testsuites{}), args)
		case "json", "sarif":
			assert.True(t, json.Valid([]byte(done.stdout)), args)
		}
	}
}

func TestPublishedFormatsCarryNoUserData(t *testing.T) {
	const marker = "the-secret-recipe"
	manifests := webClass(`userData: "#cloud-config\nruncmd: [`+marker+`]"`) + `---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: MicroK8sConfig
metadata: {name: lone}
spec: {initConfiguration: {preRunCommands: ["docker ps --format '{{ .` + marker + ` }}'"]}}
`
	plan := func(format string) string {
		return runWithInput(t, manifests, onDemoNodes("plan", "-f", "-", "-o", format)...).stdout
	}
	require.Contains(t, plan("text"), marker)
	for _, format := range publishedFormats {
		assert.Contains(t, plan(format), "spec.userData", format)
		assert.NotContains(t, plan(format), marker, format)
	}
}

func TestMarkdownFitsInAComment(t *testing.T) {
	var manifests strings.Builder
	for i := range 400 {
		fmt.Fprintf(&manifests, "---\n{apiVersion: karpenter.sh/v1beta1, kind: NodePool, metadata: {name: %s-%d}}\n", strings.Repeat("p", 100), i)
	}
	done := runWithInput(t, manifests.String(), "simulate", "-f", "-", "-o", "markdown")
	assert.Less(t, len(done.stdout), 65_536)
	assert.Contains(t, done.stdout, "### 400 objects: 400 refused.")
	assert.Contains(t, done.stdout, "left out, to fit in a comment")
}

func TestEveryRuleOfSARIFCanBeExplainedAndSilenced(t *testing.T) {
	ruleID := regexp.MustCompile(`"ruleId": "([^"]+)"`)
	loud := run(t, "plan", "--demo", "-o", "sarif")
	require.Contains(t, loud.stdout, "replaces-nodes")
	for _, rule := range lo.Uniq(lo.Map(ruleID.FindAllStringSubmatch(loud.stdout, -1), func(found []string, _ int) string { return found[1] })) {
		assert.Zero(t, run(t, "rules", rule).code, rule)
		quiet := run(t, "plan", "--demo", "-o", "sarif", "--ignore", rule)
		assert.NotContains(t, quiet.stdout, `"ruleId": "`+rule+`"`)
		assert.Equal(t, loud.code, quiet.code, rule)
	}
}

func TestAnAnnotationSilencesSARIFForItsObjectAlone(t *testing.T) {
	pools := `
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: quiet, annotations: {kubectl-nodeclass/ignore: rejected}}}
---
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: loud}}`
	got := runWithInput(t, pools, "simulate", "-f", "-", "-o", "sarif")
	assert.Contains(t, got.stdout, "NodePool/loud")
	assert.NotContains(t, got.stdout, "NodePool/quiet")
	assert.Equal(t, 2, got.code)
}
