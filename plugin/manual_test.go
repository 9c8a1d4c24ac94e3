package plugin_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A console block of the README is a command after "$ " and then its output, in which a line of … skips lines.
func TestTheREADMEQuotesRealOutput(t *testing.T) {
	blocks := strings.Split(fileText(t, "../README.md"), "```console\n$ kubectl nodeclass ")[1:]
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		block, _, _ = strings.Cut(block, "```")
		command, quoted, _ := strings.Cut(block, "\n")
		rest := run(t, strings.Fields(command)...).stdout
		for part := range strings.SplitSeq(quoted, "…\n") {
			require.Contains(t, rest, part, command)
			_, rest, _ = strings.Cut(rest, part)
		}
	}
}

// shownCommand ends where a pipe or a redirection starts.
var shownCommand = regexp.MustCompile(`(?m)(?:^ *(?:\$ )?|\| )kubectl nodeclass (.*?)(?: [|>] .*)?$`)

// Those on the demo are run. The rest need a user's own files or cluster, so only their commands and flags are checked.
func TestEveryCommandThatTheManualShowsIsUnderstood(t *testing.T) {
	pages, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	ranOnDemo := 0
	for _, page := range append(pages, "../README.md") {
		for _, shown := range shownCommand.FindAllStringSubmatch(fileText(t, page), -1) {
			args, err := shlex.Split(shown[1])
			require.NoError(t, err, shown[0])
			if slices.Contains(args, "--demo") && args[0] != "ui" && args[0] != "sandbox" {
				ranOnDemo++
			} else {
				args = append(args, "--help")
			}
			got := run(t, args...)
			assert.NotEqual(t, 1, got.code, "%s: %s: %s", page, shown[0], got.stderr)
		}
	}
	assert.Positive(t, ranOnDemo)
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	link := regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`)
	for _, page := range append(pages, "../README.md") {
		for _, found := range link.FindAllStringSubmatch(fileText(t, page), -1) {
			targets, err := filepath.Glob(filepath.Join(filepath.Dir(page), found[1]))
			require.NoError(t, err)
			assert.NotEmpty(t, targets, "%s links to %s", page, found[1])
		}
	}
}
