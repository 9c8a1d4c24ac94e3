package plugin_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"
	"github.com/stretchr/testify/require"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// ran is what one command line did.
type ran struct {
	stdout, stderr string
	code           int
}

func run(t *testing.T, args ...string) ran {
	t.Helper()
	return runWithInput(t, "", args...)
}

func runWithInput(t *testing.T, stdin string, args ...string) ran {
	t.Helper()
	var stdout, stderr bytes.Buffer
	code := plugin.Run(t.Context(), args, genericiooptions.IOStreams{In: strings.NewReader(stdin), Out: &stdout, ErrOut: &stderr})
	return ran{stdout.String(), stderr.String(), code}
}

// report reads the output of -o json.
func (r ran) report(t *testing.T) report.Report {
	t.Helper()
	var rep report.Report
	require.NoError(t, json.Unmarshal([]byte(r.stdout), &rep), "stderr: %s", r.stderr)
	return rep
}

// assertGolden compares text with testdata/NAME.golden. The flag -update rewrites that file.
func assertGolden(t *testing.T, name, text string) {
	t.Helper()
	goldie.New(t).Assert(t, name, []byte(text))
}

// writeFile puts text in a file of a new folder, and returns its path.
func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
