package plugin_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// This file is never written again: it stands for those that users have.
const captureFormat1 = "../fixtures/snapshots/format-1.json"

var captureTime = time.Date(2026, time.December, 1, 12, 0, 0, 0, time.UTC)

func TestSnapshotOfFormat1StaysReadable(t *testing.T) {
	rep := run(t, "plan", "--snapshot", captureFormat1, "-o", "json").report(t)

	assert.Equal(t, "2026-12-01T12:00:00Z", rep.CapturedAt)
	outcomes := captureOutcomes(rep)
	assert.Regexp(t, "^.ready .*ami-3420260101.*subnet-1", fmt.Sprint(outcomes["EC2NodeClass/web"]))
	assert.Contains(t, fmt.Sprint(outcomes["ClusterResourceSetBinding/edge"]), captureSecretHash)
	assert.Equal(t, report.NotReady, captureResult(t, captureClass("a", "id: ami-0dead"), "--snapshot", captureFormat1).Verdict)
	assert.Equal(t, report.Unknown, captureResult(t, captureClass("a", "id: ami-0beef"), "--snapshot", captureFormat1).Verdict)
	assert.Contains(t, fmt.Sprint(captureResult(t, capturePinned, "--snapshot", captureFormat1).Unchecked), "ec2:DescribeRouteTables was denied")
}

func TestSnapshotOfTheDemoGivesWhatTheDemoGives(t *testing.T) {
	file, _ := captured(t, "--demo")
	now := "--now=" + captureTime.Format(time.RFC3339)
	plan := func(args ...string) map[string]any {
		return captureOutcomes(run(t, append([]string{"plan", "-f", "../fixtures/demo/manifests", "-o", "json", now}, args...)...).report(t))
	}
	want := plan("--demo")

	require.NotEmpty(t, want)
	assert.Equal(t, want, plan("--snapshot", file))
	assert.Equal(t, want, plan("--account", file, "--state", file))
}

func TestSnapshotServesEveryCommand(t *testing.T) {
	for command, want := range map[string]string{
		"get": "web", "describe web": "web", "why web": "subnet-1", "render web": "shop.example.com",
		"edit web --set spec.tags.a=b --dry-run": "spec.tags", "plan --now 2026-12-31T12:00:00Z": "30d ago",
	} {
		got := run(t, append(strings.Fields(command), "--snapshot", captureFormat1)...)

		assert.NotEqual(t, 1, got.code, "%s: %s", command, got.stderr)
		assert.Contains(t, got.stdout, want, command)
	}
	withStatuses, _ := captured(t, "--demo")
	assert.Contains(t, run(t, "verify", "--snapshot", withStatuses).stdout, "captured at")
}

func TestSnapshotIsPrivateAndGzippedByName(t *testing.T) {
	file := writeFile(t, "s.json.gz", "")
	require.NoError(t, os.Chmod(file, 0o644))

	require.Zero(t, run(t, "snapshot", file, "--snapshot", captureFormat1).code)

	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
	assert.True(t, strings.HasPrefix(captureText(t, file), "\x1f\x8b"))
	assert.Equal(t, report.Ready, captureResult(t, capturePinned, "--account", file).Verdict)
}

func TestSnapshotFaultsAreNamed(t *testing.T) {
	whole := captureText(t, captureFormat1)
	packed := filepath.Join(t.TempDir(), "s.json.gz")
	require.Zero(t, run(t, "snapshot", packed, "--snapshot", captureFormat1).code)
	awsAlone, _ := captured(t, "--snapshot", captureFormat1, "--no-cluster")
	clusterAlone, _ := captured(t, "--snapshot", captureFormat1, "--no-aws")
	file := func(text string) string { return writeFile(t, "file", text) }
	snapshot := func(text string) string { return "plan --snapshot " + file(text) }

	for name, c := range map[string]struct{ command, want string }{
		"newer":             {snapshot(`{"snapshotFormat": 3, "capturedAt": 7, "aws": {}}`), "has format 3, and this version reads up to format 2; upgrade"},
		"cut off":           {snapshot(whole[:len(whole)/2]), "the snapshot is cut off"},
		"cut off in gzip":   {snapshot(captureText(t, packed)[:500]), "the file is cut off"},
		"cut off as state":  {"plan --state " + file(whole[:len(whole)-3]), "the snapshot is cut off"},
		"damaged":           {snapshot(strings.Replace(whole, `"aws":`, `"aws"`, 1)), "file:4: the snapshot is damaged"},
		"an export":         {snapshot("Subnets: []"), "this is not a snapshot"},
		"as manifests":      {"simulate -f " + captureFormat1, "this is a snapshot; give it to --snapshot"},
		"another --region":  {snapshot(whole) + " --region eu-west-1", "is of the region us-west-2, but --region is of eu-west-1"},
		"another Region":    {snapshot(whole) + " --account " + file("Region: eu-west-1"), "is of the region us-west-2, but another account file is of eu-west-1"},
		"another snapshot":  {snapshot(whole) + " --account " + file(strings.ReplaceAll(whole, "us-west-2", "eu-west-1")), "is of the region eu-west-1"},
		"another's subnets": {snapshot(whole) + " --account " + file("Subnets: [{SubnetId: s, AvailabilityZone: eu-west-1a, AvailabilityZoneId: z, AvailableIpAddressCount: 1}]"), "the subnet s is of eu-west-1"},
		"no cluster half":   {"plan --snapshot " + awsAlone, "holds no objects of a cluster"},
		"no AWS half":       {"plan --demo --account " + clusterAlone, "holds no AWS facts"},
		"two origins":       {snapshot(whole) + " --live", "--live and --snapshot each say where the facts come from"},
		"no file":           {"snapshot", "name the file"},
		"no folder":         {"snapshot --demo " + filepath.Join(t.TempDir(), "absent", "s.json"), "there is no folder"},
		"over a manifest":   {"snapshot --demo " + file(capturePinned), "is not a snapshot, so it is left alone"},
		"nothing":           {"snapshot - --no-aws --no-cluster", "nothing to capture"},
		"no kubeconfig":     {"snapshot - --no-aws", "--no-cluster"},
	} {
		t.Run(name, func(t *testing.T) {
			got := run(t, strings.Fields(c.command)...)

			assert.Equal(t, 1, got.code)
			assert.Contains(t, got.stderr, c.want)
		})
	}
}
