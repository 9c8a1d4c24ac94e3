package plugin_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const refusedNeighbour = `---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: builds}
spec:
  role: library-nodes
  amiSelectorTerms: [{alias: al2023@latest}]
  subnetSelectorTerms: [{id: subnet-0000aaaa}]
  securityGroupSelectorTerms: [{id: sg-0000aaaa}]
  maxPods: 58
`

func TestEditFileIsNotBlockedByARefusedNeighbour(t *testing.T) {
	for _, state := range [][]string{nil, {"--state", writeFile(t, "state.yaml", commentedClass)}} {
		path := writeFile(t, "classes.yaml", commentedClass+refusedNeighbour)

		got := run(t, append([]string{"edit", "api", "-f", path, "--set", "spec.tags.team=maps", "--yes"}, state...)...)

		require.Equal(t, 0, got.code, got.stderr)
		assert.Contains(t, got.stdout, "spec.tags.team: books → maps")
		assert.Contains(t, got.stderr, path+":37: EC2NodeClass/builds is refused at spec.maxPods with or without this edit")
		assert.Equal(t, strings.Replace(commentedClass, "books", "maps", 1)+refusedNeighbour, fileText(t, path))
	}
}

func TestEditFileOfTheRefusedObjectMustMendIt(t *testing.T) {
	path := writeFile(t, "classes.yaml", commentedClass+refusedNeighbour)

	assert.Equal(t, 2, run(t, "edit", "builds", "-f", path, "--set", "spec.role=other", "--yes").code)
	assert.Equal(t, 0, run(t, "edit", "builds", "-f", path, "--set", "spec.maxPods=null", "--yes").code)
	assert.Equal(t, commentedClass+strings.TrimSuffix(refusedNeighbour, "  maxPods: 58\n"), fileText(t, path))
}

func TestEditFileRefusesAReadOnlyFileBeforeTheEditor(t *testing.T) {
	path := writeFile(t, "class.yaml", commentedClass)
	require.NoError(t, os.Chmod(path, 0o444))
	useEditor(t, "exit 1")

	got := run(t, "edit", "-f", path, "--yes")

	assert.Equal(t, 1, got.code)
	assert.Contains(t, got.stderr, path+" cannot be edited: it is read-only")
	assert.Contains(t, run(t, "edit", "api", "-f", path, "--set", "spec.tags.team=maps", "--dry-run").stdout, "books → maps")
}

func TestEditFileInAnEditorKeepsItsEncodingAndOnlyItsOwnComments(t *testing.T) {
	asWindowsSaves := func(text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		require.NoError(t, err)
		return encoded
	}
	text := "#> a comment like ours\n" + commentedClass
	path := writeFile(t, "class.yaml", asWindowsSaves(text))
	useEditor(t, `{ echo '# above all'; sed s/books/maps/ "$file"; echo '#> a new one'; } > new; cat new > "$file"`)

	got := run(t, "edit", "-f", path, "--yes")

	require.Equal(t, 0, got.code, got.stderr)
	assert.Equal(t, asWindowsSaves("# above all\n"+strings.Replace(text, "books", "maps", 1)+"#> a new one\n"), fileText(t, path))
}
