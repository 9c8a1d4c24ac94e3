//go:build unix

package plugin_test

import (
	"bufio"
	"io"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin"
)

func TestLongWorkShowsOnATerminalAndIsErased(t *testing.T) {
	terminal, stderr, err := pty.Open()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = terminal.Close(), stderr.Close() })
	stdin, unfinished := io.Pipe()
	go plugin.Run(t.Context(), []string{"simulate", "-f", "-"}, genericiooptions.IOStreams{In: stdin, Out: io.Discard, ErrOut: stderr})

	screen := bufio.NewReader(terminal)
	waiting, err := screen.ReadString('.')
	require.NoError(t, err)
	assert.Equal(t, "Simulating.", waiting)

	require.NoError(t, unfinished.Close())
	rest, err := screen.ReadString('\n')
	require.NoError(t, err)
	assert.Regexp(t, `^\.*\r\x1b\[Kerror: there is no object in standard input`, rest)
}
