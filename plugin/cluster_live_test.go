package plugin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

func TestClusterAndAWSTogether(t *testing.T) {
	useCluster(t).Create(t, captureClass("golden", "name: golden-1"))
	mock := captureAccount(t)

	listed := run(t, "get", "golden", "--live")
	assert.Contains(t, listed.stdout, "golden", listed.stderr)
	assert.Empty(t, mock.Calls("ec2:DescribeSubnets"), "get simulates nothing")

	edit := []string{"edit", "golden", "--set", "spec.subnetSelectorTerms[0].tags.use=other", "-o", "json"}
	assert.Equal(t, report.Unknown, run(t, append(edit, "--dry-run")...).report(t).Results[0].Verdict)
	assert.Equal(t, report.NotReady, run(t, append(edit, "--dry-run", "--live")...).report(t).Results[0].Verdict)

	assert.Equal(t, 2, run(t, append(edit, "--yes", "--live")...).code)
	saved := run(t, append(edit, "--yes", "--live", "--fail-on=")...)
	require.Equal(t, 0, saved.code, saved.stderr)
	assert.NotContains(t, run(t, "describe", "golden").stdout, "term-matches-nothing")
	assert.Contains(t, run(t, "describe", "golden", "--live").stdout, "term-matches-nothing")
}

func TestClusterUIAsksAWSAboutAChangedSelector(t *testing.T) {
	useCluster(t).Create(t, captureClass("golden", "name: golden-1"))
	captureAccount(t)
	t.Setenv("KUBE_EDITOR", "sed -i.old s/golden-1/golden-2/")
	ui := startUI(t, "--live")
	ui.press("(?s)EC2NodeClass/golden.*subnet-1.*ami-0600d")
	ui.press("No change yet", "e")
	screen := ui.press(`Preview +\? unknown`, "C-g")
	assert.NotContains(t, screen, "may replace", "the class has no nodes")
	assert.Contains(t, screen, "Ctrl-S asks AWS")
	ui.press("(?s)golden +! ready, with warnings · replaces no node.*Save this", "C-s")
}
