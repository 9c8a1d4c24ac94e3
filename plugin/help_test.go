package plugin_test

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
)

func TestHelpListsTheSourcesFirst(t *testing.T) {
	for _, command := range []string{"simulate", "plan", "why", "get", "ui"} {
		_, flags, _ := strings.Cut(run(t, command, "--help").stdout, "Where the facts come from:")
		for _, flag := range []string{"--demo", "--snapshot", "--filename", "--help", "--context"} {
			assert.Contains(t, flags, flag, command)
		}
	}
}

func TestCommandsOfOtherToolsGetAHint(t *testing.T) {
	for typed, meant := range map[string]string{"apply": "plan", "diff": "plan", "validate": "simulate", "list": "get"} {
		got := run(t, typed, "-f", "nodes.yaml")
		assert.Equal(t, 1, got.code)
		assert.Contains(t, got.stderr, "`kubectl nodeclass "+meant)
	}
	assert.Contains(t, run(t, "get", "machines", "--demo").stderr, "get awsmachines")
	assert.Empty(t, run(t, "get", "awsmachines", "--demo").stderr)
}

func TestTheVersionFlagAgreesWithTheCommand(t *testing.T) {
	short := run(t, "--version").stdout
	assert.Contains(t, short, "kubectl nodeclass")
	assert.Contains(t, run(t, "version").stdout, short)
}

func TestColourIsGivenOnRequest(t *testing.T) {
	for _, args := range [][]string{{"simulate", "--demo"}, {"plan", "--demo"}, {"describe", "web", "--demo"}, {"rules"}} {
		plain := run(t, append(args, "--color=never")...).stdout
		coloured := run(t, append(args, "--color=always")...).stdout
		assert.NotEqual(t, plain, coloured, args)
		assert.Equal(t, strings.Fields(plain), strings.Fields(ansi.Strip(coloured)), args)
		assert.Equal(t, plain, run(t, args...).stdout, args)
	}
}

func TestTheDemosReportsAreShort(t *testing.T) {
	for _, command := range []string{"simulate", "plan"} {
		short := run(t, command, "--demo").stdout
		assert.Less(t, strings.Count(short, "\n"), 80, command)
		assert.NotContains(t, short, "No preview can check")
		assert.Contains(t, run(t, command, "--demo", "-v").stdout, "No preview can check")
	}
}
