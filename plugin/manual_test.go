package plugin_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"os"

	"github.com/google/shlex"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// shownCommand ends where a pipe or a redirection starts.
var shownCommand = regexp.MustCompile(`(?m)(?:^ *(?:\$ )?|\| )kubectl nodeclass (.*?)(?: [|>] .*)?$`)

// manualPages goes to the project's root, from where the manual's commands are run.
func manualPages(t *testing.T) []string {
	t.Helper()
	t.Chdir("..")
	pages, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	return append(pages, "README.md", "CHANGELOG.md")
}

// Those on the demo are run. The rest need a user's own files or cluster, so only their commands and flags are checked.
func TestEveryCommandThatTheManualShowsIsUnderstood(t *testing.T) {
	ranOnDemo := 0
	for _, page := range manualPages(t) {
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
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, page := range manualPages(t) {
		for _, found := range link.FindAllStringSubmatch(fileText(t, page), -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			_, err := os.Stat(target)
			if assert.NoError(t, err, page) && anchor != "" {
				assert.Contains(t, anchorsOf(fileText(t, target)), anchor, "%s links to %s", page, target)
			}
		}
	}
}

var (
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// anchorsOf spells a page's headings as GitHub does.
func anchorsOf(page string) []string {
	var anchors []string
	for _, found := range heading.FindAllStringSubmatch(page, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(found[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
