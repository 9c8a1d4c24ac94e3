package plugin_test

import (
	"flag"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/google/shlex"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin"
)

// sampleWidth is what GitHub shows of a code block without scrolling.
const sampleWidth = 104

// A sample is a console block: one command, and all that it prints.
var sample = regexp.MustCompile("(?s)```console\n\\$ kubectl nodeclass ([^\n]*)\n.*?```")

// The flag -update rewrites the samples, as it does the golden files.
func TestTheManualsSamplesAreRealOutput(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	for _, page := range manualPages(t) {
		text := fileText(t, page)
		require.Len(t, sample.FindAllString(text, -1), strings.Count(text, "```console"), page)
		fresh := sample.ReplaceAllStringFunc(text, func(block string) string {
			command := sample.FindStringSubmatch(block)[1]
			return "```console\n$ kubectl nodeclass " + command + "\n" + printedOnTerminal(t, command) + "```"
		})
		if flag.Lookup("update").Value.String() == "true" {
			require.NoError(t, os.WriteFile(page, []byte(fresh), 0o600))
		} else {
			assert.Equal(t, fresh, text, page)
		}
	}
}

func printedOnTerminal(t *testing.T, command string) string {
	t.Helper()
	args, err := shlex.Split(command)
	require.NoError(t, err)
	screen, terminal, err := pty.Open()
	require.NoError(t, err)
	defer func() { assert.NoError(t, screen.Close()) }()
	require.NoError(t, pty.Setsize(screen, &pty.Winsize{Rows: 40, Cols: sampleWidth}))
	printed := make(chan []byte)
	go func() {
		text, _ := io.ReadAll(screen) // a terminal that is closed gives an error, and no end of file
		printed <- text
	}()
	var stderr strings.Builder
	code := plugin.Run(t.Context(), args, genericiooptions.IOStreams{In: strings.NewReader(""), Out: terminal, ErrOut: &stderr})
	require.NoError(t, terminal.Close())
	text := <-printed
	require.NotEqual(t, 1, code, "%s: %s", command, &stderr)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
