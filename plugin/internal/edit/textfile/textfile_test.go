package textfile_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/edit/textfile"
)

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "class.yaml")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(t *testing.T, path string) *textfile.File {
	t.Helper()
	file, err := textfile.Read(path)
	require.NoError(t, err)
	return file
}

func content(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestSaveKeepsTheEncodingAndEachLineEnd(t *testing.T) {
	charsets := []encoding.Encoding{encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)}
	for seed := range 40 {
		random, text := rand.New(rand.NewPCG(uint64(seed), 0)), ""
		for line := range 6 {
			text += fmt.Sprintf("line%d: é😀", line) + []string{"\n", "\r\n", "\r"}[random.IntN(3)]
		}
		text += []string{"", "last"}[random.IntN(2)]
		encode := func(text string) string {
			encoded, err := charsets[seed%len(charsets)].NewEncoder().String(text)
			require.NoError(t, err)
			return encoded
		}
		path, word := write(t, encode(text)), fmt.Sprint("line", random.IntN(6))
		file := read(t, path)
		require.Equal(t, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), string(file.Text()))

		require.NoError(t, file.Save(t.Context(), bytes.Replace(file.Text(), []byte(word), []byte("other"), 1)))

		require.Equal(t, encode(strings.Replace(text, word, "other", 1)), content(t, path))
	}
}

func TestANewLineEndsAsMostDo(t *testing.T) {
	path := write(t, "a\nb\r\n# caf\xe9\r\nd")

	require.NoError(t, read(t, path).Save(t.Context(), []byte("a\nnew\nb\n# caf\xe9\nd\ne")))

	assert.Equal(t, "a\nnew\r\nb\r\n# caf\xe9\r\nd\r\ne", content(t, path))
}

func TestOfSavesAtOnceOneSucceeds(t *testing.T) {
	for round := range 20 {
		path := write(t, "old")
		if round%2 == 0 {
			require.NoError(t, os.Link(path, path+".link"))
		}
		files, errs := make([]*textfile.File, 6), make([]error, 6)
		for i := range files {
			files[i] = read(t, path)
		}
		var saves sync.WaitGroup
		for i, file := range files {
			saves.Go(func() { errs[i] = file.Save(t.Context(), fmt.Append(nil, i)) })
		}
		saves.Wait()

		for i, err := range errs {
			if content(t, path) == fmt.Sprint(i) {
				require.NoError(t, err)
			} else {
				require.ErrorIs(t, err, textfile.ErrChanged)
			}
		}
		require.NotEqual(t, "old", content(t, path))
	}
}

func TestAReadOnlyFileIsLeftAlone(t *testing.T) {
	path := write(t, "old")
	file := read(t, path)
	require.NoError(t, file.Writable())
	require.NoError(t, os.Chmod(path, 0o444))

	require.ErrorContains(t, file.Writable(), "it is read-only")
	require.ErrorContains(t, file.Save(t.Context(), []byte("new")), "it is read-only")
	assert.Equal(t, "old", content(t, path))
}

func TestAnInterruptedSaveWritesNothing(t *testing.T) {
	path := write(t, "old")
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()

	require.ErrorIs(t, read(t, path).Save(ctx, []byte("new")), context.Canceled)
	assert.Equal(t, "old", content(t, path))
}

func TestWhatIsNotTextIsRefused(t *testing.T) {
	_, err := textfile.Read(write(t, "\x1f\x8b\x08\x00"))

	assert.ErrorContains(t, err, "it is compressed, or not text")
}
