package plugin_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhyWithNoNameListsWhatIsWrong(t *testing.T) {
	all := run(t, "why", "--demo")
	assert.Equal(t, 2, all.code, all.stderr)
	assertGolden(t, "why-everything", all.stdout)

	elsewhere := run(t, "why", "--demo", "-n", "other").stdout
	assert.Contains(t, elsewhere, "EC2NodeClass/search")
	assert.NotContains(t, elsewhere, "AWSMachine/")
	assert.Contains(t, elsewhere, "this looked in other, and -A looks in all")
	assert.Equal(t, all, run(t, "why", "--demo", "-n", "other", "-A"))
}

func TestWhyFindsABareNameOfAnyKind(t *testing.T) {
	for name, want := range map[string]string{
		"search":              "EC2NodeClass/search is not ready",
		"general":             "NodePool/general is ready",
		"general-k2x7d":       "SecurityGroupDrift",
		"grove-staging":       "AWSManagedControlPlane/grove-staging in default is not ready",
		"grove-workers-r9d4n": "i-03a2 is stopped",
	} {
		assert.Contains(t, run(t, "why", name, "--demo").stdout, want)
	}
}

func TestWhyLeadsFromAClusterToItsStoppedInstance(t *testing.T) {
	got := run(t, "why", "cluster/grove", "--demo")
	assert.Equal(t, 2, got.code)
	assert.Contains(t, got.stdout, "i-03a2 is stopped")
	assert.NotContains(t, got.stdout, "grove-workers-b6t2w")
}

func TestWhySaysWhereItLooked(t *testing.T) {
	for args, want := range map[string]string{
		"serch":                            `no object that was read is named "serch"; did you mean "search"?`,
		"grove-staging -n other":           "this looked in the namespace other, and -A looks in all",
		"awsmachine/grove-ledger -n other": "AWSMachine/grove-ledger is in the namespace default",
	} {
		got := run(t, strings.Fields("why --demo "+args)...)
		assert.Equal(t, 1, got.code, args)
		assert.Contains(t, got.stderr, want)
	}
}
