package plugin_test

import (
	"io"
	"net/http"
	"sync"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const editPrompt = `\[y\]es, \[e\]dit again, \[n\]o: $`

// startOnTerminal runs a command whose standard input is a terminal, and returns the way to type on it.
func startOnTerminal(t *testing.T, args ...string) (*ongoing, func(keys string)) {
	t.Helper()
	keyboard, terminal, err := pty.Open()
	require.NoError(t, err)
	t.Cleanup(func() {
		keyboard.Close()
		terminal.Close()
	})
	return startCommand(t, terminal, args...), func(keys string) {
		_, err := io.WriteString(keyboard, keys)
		require.NoError(t, err)
	}
}

func storedTags(t *testing.T) string {
	t.Helper()
	return mustKubectl(t, "get", "ec2nodeclass", "api", "-o", "jsonpath={.spec.tags}")
}

func writeTags(t *testing.T, tags string) {
	t.Helper()
	mustKubectl(t, "patch", "ec2nodeclass", "api", "--type=merge", "-p", `{"spec":{"tags":`+tags+`}}`)
}

func TestClusterEditAsksAndEditsAgain(t *testing.T) {
	useStoredCluster(t)
	seen := useEditor(t, `replace 's/^    team: books/    team: maps/'`, `replace '/cost:/d'`)

	edit, press := startOnTerminal(t, "edit", "api")
	assert.Contains(t, edit.await(t, editPrompt), "spec.tags.team: books → maps")
	assert.JSONEq(t, `{"team": "books", "cost": "7"}`, storedTags(t))
	press("e\n")
	assert.Contains(t, edit.await(t, editPrompt), "- spec.tags.cost")
	press("\n")
	edit.await(t, editPrompt)
	press("y\n")

	assert.Equal(t, 0, edit.wait(), edit.text())
	assert.JSONEq(t, `{"team": "maps"}`, storedTags(t))
	assert.NotRegexp(t, "managedFields|resourceVersion|status:", seen(1))
	assert.Contains(t, mustKubectl(t, "get", "ec2nodeclass", "api", "-o", "jsonpath={.metadata.managedFields[*].manager}"), "kubectl-nodeclass")
}

func TestClusterEditThatIsDeclinedOrInterruptedKeepsTheText(t *testing.T) {
	useStoredCluster(t)
	for code, stop := range []func(edit *ongoing, press func(string)){
		func(_ *ongoing, press func(string)) { press("n\n") },
		func(edit *ongoing, _ func(string)) { edit.interrupt() },
	} {
		useEditor(t, `replace 's/books/maps/'`)
		edit, press := startOnTerminal(t, "edit", "api")
		edit.await(t, editPrompt)

		stop(edit, press)

		assert.Equal(t, code, edit.wait())
		assert.Contains(t, keptText(t, edit.text()), "team: maps")
		assert.JSONEq(t, `{"team": "books", "cost": "7"}`, storedTags(t))
	}
}

func TestClusterEditPlansAgainAfterAnotherWriter(t *testing.T) {
	useStoredCluster(t)
	edit, press := startOnTerminal(t, "edit", "api", "--set", "spec.tags.team=maps")
	edit.await(t, editPrompt)

	writeTags(t, `{"cost":"8","team":"music"}`)
	press("y\n")

	again := edit.await(t, editPrompt)
	assert.Contains(t, again, "spec.tags.team: music → maps")
	assert.Contains(t, again, "they changed spec.tags.team too")
	assert.JSONEq(t, `{"team": "music", "cost": "8"}`, storedTags(t))
	press("y\n")
	assert.Equal(t, 0, edit.wait())
	assert.JSONEq(t, `{"team": "maps", "cost": "8"}`, storedTags(t))
}

func TestClusterEditWithYesNeverOverwritesAnotherWriter(t *testing.T) {
	for theirs, c := range map[string]struct {
		code int
		tags string
	}{
		`{"cost":"8"}`:     {0, `{"team": "maps", "cost": "8"}`},
		`{"team":"music"}`: {1, `{"team": "music", "cost": "7"}`},
	} {
		t.Run(theirs, func(t *testing.T) {
			var once sync.Once
			_, flags := clusterProxy(t, useStoredCluster(t), func(_ http.ResponseWriter, r *http.Request) bool {
				if r.Method == http.MethodPatch && !r.URL.Query().Has("dryRun") {
					once.Do(func() { writeTags(t, theirs) })
				}
				return false
			})

			got := run(t, append([]string{"edit", "api", "--set", "spec.tags.team=maps", "--yes"}, flags...)...)

			assert.Equal(t, c.code, got.code, got.stderr)
			assert.Contains(t, got.stderr, "Planning again")
			assert.JSONEq(t, c.tags, storedTags(t))
		})
	}
}

func TestClusterEditSavesNothingThatIsHeldBack(t *testing.T) {
	server := useStoredCluster(t)
	allowReading(t, server, `"*"`)
	change := []string{"edit", "api", "--set", "spec.tags.team=maps"}
	for says, more := range map[string][]string{
		"no terminal to ask on":           {},
		"this is a dry run":               {"--dry-run", "--yes"},
		"holds the edit back":             {"--yes", "--max-replaced", "0"},
		"the edit is refused":             {"--yes", "--set", "spec.amiSelectorTerms=[]"},
		`cannot patch resource`:           {"--yes", "--as", "reader"},
		"the server did not try the edit": {"--dry-run", "--as", "reader"},
	} {
		t.Run(says, func(t *testing.T) {
			assert.Contains(t, run(t, append(change, more...)...).stderr, says)
			assert.JSONEq(t, `{"team": "books", "cost": "7"}`, storedTags(t))
		})
	}
}

func TestClusterEditReopensOnTheServersRefusal(t *testing.T) {
	server := useStoredCluster(t)
	server.Create(t, `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: known-teams}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [karpenter.k8s.aws], apiVersions: [v1], resources: [ec2nodeclasses], operations: [UPDATE]}]
  validations: [{expression: "!has(object.spec.tags) || object.spec.tags.team != 'pirates'", message: no such team, reason: Forbidden}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: known-teams}
spec: {policyName: known-teams, validationActions: [Deny]}
`)
	require.Eventually(t, func() bool {
		return run(t, "edit", "api", "--set", "spec.tags.team=pirates", "--dry-run", "--fail-on=").code == 2
	}, clusterPatience, clusterPatience/600)
	seen := useEditor(t, `replace 's/books/pirates/'`, `replace 's/pirates/maps/'`)

	got := run(t, "edit", "api", "--yes")

	require.Equal(t, 0, got.code, got.stderr)
	assert.Regexp(t, "#> +the server refuses it: .*no such team", seen(2))
	assert.JSONEq(t, `{"team": "maps", "cost": "7"}`, storedTags(t))
}

func TestClusterEditLeavesTheLastAppliedAnnotation(t *testing.T) {
	useStoredCluster(t)
	const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
	mustKubectl(t, "annotate", "ec2nodeclass", "batch", lastApplied+"={}")

	got := run(t, "edit", "batch", "--set", "metadata.annotations=null", "--yes")

	require.Equal(t, 0, got.code, got.stderr)
	assert.JSONEq(t, `{"`+lastApplied+`": "{}"}`, mustKubectl(t, "get", "ec2nodeclass", "batch", "-o", "jsonpath={.metadata.annotations}"))
}

func TestClusterNodesThatCannotBeReadAreNotCountedAsNone(t *testing.T) {
	allowReading(t, useStoredCluster(t), "ec2nodeclasses, nodepools")
	const unread = "the NodeClaims could not be read"
	edit := []string{"edit", "batch", "--set", "spec.tags.team=maps", "--dry-run", "--fail-on=", "--max-replaced", "5"}

	allowed, denied := run(t, edit...), run(t, append(edit, "--as", "reader")...)

	assert.Equal(t, 0, allowed.code, allowed.stdout)
	assert.NotContains(t, allowed.stdout, unread)
	assert.Equal(t, 3, denied.code)
	assert.Contains(t, denied.stdout, unread)
	assert.Contains(t, run(t, "plan", "--as", "reader").stdout, unread)
}
