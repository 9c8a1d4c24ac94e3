package plugin_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

func TestEditWithoutATerminalSavesNoNewFailure(t *testing.T) {
	const breaks, harmless = "spec.subnetSelectorTerms=[{id: subnet-9}]", "metadata.labels.team=a"
	sound, broken := webClass(""), webClass("blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 1Gi}}]")
	for name, c := range map[string]struct {
		class string
		args  []string
		code  int
	}{
		"a new failure":            {sound, []string{"--demo", "--set", breaks}, 2},
		"a second failure":         {broken, []string{"--demo", "--set", breaks}, 2},
		"a failure that is wanted": {sound, []string{"--demo", "--set", breaks, "--fail-on="}, 0},
		"an old failure":           {broken, []string{"--demo", "--set", harmless}, 0},
		"no facts":                 {sound, []string{"--set", breaks}, 0},
		"no nodes to count":        {sound, []string{"--set", "spec.tags.a=b", "--max-replaced", "0"}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("KUBECONFIG", os.DevNull)
			file := writeFile(t, "class.yaml", c.class)
			got := run(t, append([]string{"edit", "-f", file, "--yes"}, c.args...)...)
			assert.Equal(t, c.code, got.code, got.stderr)
			assert.Equal(t, c.code != 0, captureText(t, file) == c.class, "whether the file is as it was")
		})
	}
}

func TestAnEmptyStateIsRefusedAndAnEmptyListIsNot(t *testing.T) {
	plan := func(state string) ran {
		return run(t, "plan", "-f", writeFile(t, "in.yaml", webClass("")), "--state", writeFile(t, "state.yaml", state), "-o", "json")
	}
	empty := plan("# nothing\n")
	assert.Equal(t, 1, empty.code)
	assert.Contains(t, empty.stderr, "state.yaml")
	assert.Equal(t, report.Create, plan("{apiVersion: v1, kind: List, items: []}").report(t).Changes[0].Action)
}

func TestOldManifestsAreReadAsNewOnesAre(t *testing.T) {
	old := filepath.Dir(writeFile(t, "class.yaml", webClass("tags: {team: '${TEAM}'}")))
	patch := "{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: web}, spec: {detailedMonitoring: true}}"
	require.NoError(t, os.WriteFile(filepath.Join(old, "patch.yaml"), []byte(patch), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(old, "kustomization.yaml"), []byte("resources: [class.yaml]\npatches: [{path: patch.yaml}]\n"), 0o600))

	rep := run(t, "plan", "-k", old, "--state", old, "--var", "TEAM=a", "-o", "json").report(t)

	assert.Equal(t, report.None, rep.Changes[0].Action, "%+v", rep.Changes[0].Fields)
	assert.Contains(t, run(t, "simulate", "-k", old, "-o", "sarif").stdout, `/kustomization.yaml"`)
}

func TestClusterDeniedIsNotAbsent(t *testing.T) {
	allowReading(t, useStoredCluster(t), "ec2nodeclasses, nodepools")

	verified := run(t, "verify", "--as", "reader", "-o", "json").report(t)
	assert.Contains(t, verified.Verification.Unverified, report.Undecided{Name: "every NodeClaim", Why: "that kind could not be read from the cluster", Uncounted: true})
	uses := run(t, "get", "--uses", "ami-0000aaaa", "--as", "reader")
	assert.Equal(t, 1, uses.code)
	assert.NotContains(t, uses.stderr, "No stored spec")
}

func TestEverySARIFResultHasAFile(t *testing.T) {
	got := runWithInput(t, webClass(""), "plan", "--demo", "--prune", "-f", "-", "-o", "sarif")
	var log struct {
		Runs []struct{ Results []json.RawMessage }
	}
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &log))
	require.NotEmpty(t, log.Runs[0].Results)
	assert.Equal(t, len(log.Runs[0].Results), strings.Count(got.stdout, `"physicalLocation"`))
}

func TestWhyOnTheDemoIsAboutWhatIsStored(t *testing.T) {
	assert.Contains(t, run(t, "why", "nodeclaim/general-4xq7b", "--demo").stdout, "Not drifted")
	assert.Contains(t, run(t, "why", "awsmachine/grove-ledger", "--demo").stdout, "demo/manifests/")
}
