package plugin_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const storedObjects = "testdata/stored/objects.yaml"

func runOnStored(t *testing.T, args ...string) ran {
	t.Helper()
	return run(t, append(args, "--state", storedObjects, "--now", "2026-03-10T00:00:00Z")...)
}

func TestGetShowsEveryKind(t *testing.T) {
	got := runOnStored(t, "get", "all", "-o", "wide")

	require.Equal(t, 0, got.code, got.stderr)
	assertGolden(t, "stored/get-all", got.stdout)
}

func TestGetPicksAndPrintsAsKubectlDoes(t *testing.T) {
	const names = "-o=jsonpath={.items[*].metadata.name}"
	for line, want := range map[string]string{
		"get " + names:                                           "api batch",
		"get ec2nc -l team=books " + names:                       "api",
		"get --sort-by .metadata.creationTimestamp " + names:     "batch api",
		"get awsmachines -n other " + names:                      "",
		"get ec2nc/batch awsmachine/workers-a " + names:          "batch workers-a",
		"get awsmachinetemplates,microk8sconfigs " + names:       "worker workers-a",
		"get -f " + storedObjects + " -l team " + names:          "api",
		"get api -o jsonpath={.spec.role}":                       "library-nodes",
		"get api -o go-template={{.kind}}":                       "EC2NodeClass",
		"get EC2NodeClass batch -o name":                         "ec2nodeclass.karpenter.k8s.aws/batch\n",
		"get -o custom-columns=N:.metadata.name,R:spec.role":     "N       R\napi     library-nodes\nbatch   library-batch\n",
		"get clusterresourcesetbindings -n library --no-headers": "loans   loans   1/2   basics   <unknown>\n",
		"get absent --ignore-not-found":                          "",
	} {
		t.Run(line, func(t *testing.T) {
			got := runOnStored(t, strings.Fields(line)...)

			assert.Equal(t, 0, got.code, got.stderr)
			assert.Equal(t, want, got.stdout)
		})
	}
}

func TestGetNamesWhatIsWrong(t *testing.T) {
	for line, want := range map[string]string{
		"get apii":                "\"apii\" not found; there is api, batch",
		"get secrets/api":         `"secrets" is not one of the kinds`,
		"get -o table":            "allowed formats are",
		"get -l a=b=c":            "-l: ",
		"get -w":                  "-w needs a cluster",
		"get --sort-by .spec.nix": "--sort-by: ",
		"get ec2nc ec2nc/api":     "has its kind already",
		"describe apii":           "not found",
	} {
		t.Run(line, func(t *testing.T) {
			got := runOnStored(t, strings.Fields(line)...)

			assert.Equal(t, 1, got.code)
			assert.Contains(t, got.stderr, want)
		})
	}
}

func TestGetNeverCountsWhatWasNotRead(t *testing.T) {
	classAlone := writeFile(t, "state.yaml", "{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: \"a\\e[2Jb\"}}")

	got := run(t, "get", "--state", classAlone, "--no-headers")

	assert.Equal(t, []string{`a\x1b[2Jb`, "Unknown", "NoStatus", "0", "0", "0", "0", "<unknown>", "<unknown>", "<unknown>"}, strings.Fields(got.stdout))
}

func TestGetAndDescribeGiveASnapshotsAge(t *testing.T) {
	snapshot := filepath.Join(t.TempDir(), "snapshot.json")
	require.Equal(t, 0, runOnStored(t, "snapshot", snapshot, "--no-aws").code)

	for _, command := range []string{"get", "describe"} {
		got := run(t, command, "api", "--snapshot", snapshot, "--now", "2026-03-13T00:00:00Z")

		assert.Contains(t, got.stdout, "serving")
		assert.Contains(t, got.stderr, "From a snapshot that is 3d old.")
		assert.Empty(t, runOnStored(t, command, "api").stderr)
	}
}

func TestGetUses(t *testing.T) {
	for id, want := range map[string][]string{
		"subnet-0000aaaa": {"ec2nodeclass/api", "nodeclaim/serving-1", "awsmanagedcontrolplane/loans-eks", "awsmachine/workers-a"},
		"sg-0000aaaa":     {"ec2nodeclass/api", "ec2nodeclass/batch", "nodeclaim/serving-1", "nodeclaim/serving-2"},
		"ami-0000ffff":    {"nodeclaim/serving-2"},
		"arn:aws:iam::111122223333:role/library-control-plane": {"awsmanagedcontrolplane/loans-eks"},
		"books":           nil, // a tag's value is no role
		"subnet-0000aaab": nil,
	} {
		t.Run(id, func(t *testing.T) {
			got := runOnStored(t, "get", "--uses", id, "--no-headers")

			var users []string
			for line := range strings.Lines(got.stdout) {
				users = append(users, strings.Fields(line)[1])
			}
			assert.Equal(t, 0, got.code, got.stderr)
			assert.Equal(t, want, users)
		})
	}
}

func TestDescribeShowsEveryKind(t *testing.T) {
	for _, target := range []string{
		"ec2nodeclass/api", "ec2nodeclass/batch", "awsmanagedcontrolplane/loans-eks", "awsmachine/workers-a", "awsmachinetemplate/worker",
		"microk8sconfig/workers-a", "clusterresourceset/basics", "clusterresourcesetbinding/loans",
	} {
		t.Run(target, func(t *testing.T) {
			got := runOnStored(t, "describe", target)

			require.Equal(t, 0, got.code, got.stderr)
			headline, rest, simulated := strings.Cut(got.stdout, "\nFindings\n") // those are the engines' to test
			assert.True(t, simulated, got.stderr)
			_, sections, _ := strings.Cut(rest, "\nAbout\n")
			stored := headline + "\nAbout\n" + sections
			assertGolden(t, "stored/describe-"+strings.ReplaceAll(target, "/", "-"), stored)
			assert.NotContains(t, got.stdout, "never-to-be-shown")
		})
	}
}

func TestCompletion(t *testing.T) {
	for typed, want := range map[string][]string{
		"get awsmachine":         {"awsmachines", "awsmachinepools", "awsmachinetemplates"},
		"get ec2nc api ":         {"batch"},
		"describe ec2nc/b":       {"ec2nc/batch"},
		"edit ba":                {"batch"},
		"why nodeclaim ":         {"serving-1", "serving-2"},
		"edit ec2nc/api ":        {},
		"get -n no awsmachines ": {},
		"get -o cu":              {"custom-columns", "custom-columns-file"},
	} {
		t.Run(typed, func(t *testing.T) {
			words := strings.Split(typed, " ")

			got := run(t, append([]string{"__complete", words[0], "--state", storedObjects}, words[1:]...)...)

			offers := strings.Fields(got.stdout)
			assert.ElementsMatch(t, append(want, ":4"), offers)
		})
	}
}

func TestFilesWithoutAKindDoNotSpeakForTheCluster(t *testing.T) {
	assert.Contains(t, run(t, "get", "nodes", "--demo").stderr, "They do not show that the cluster has none")
	assert.Equal(t, "No resources found\n", run(t, "get", "ec2nodeclasses", "-l", "no=such", "--demo").stderr)
}
