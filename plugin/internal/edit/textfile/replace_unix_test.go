//go:build unix

package textfile_test

import (
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func stat(t *testing.T, path string) (status unix.Stat_t) {
	t.Helper()
	require.NoError(t, unix.Stat(path, &status))
	return status
}

func assertAlone(t *testing.T, folder string, files int) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, entries, files)
}

func TestSaveIsAtomicAndKeepsTheOwnerTheModeAndASymbolicLink(t *testing.T) {
	path, link := write(t, "old"), filepath.Join(t.TempDir(), "link.yaml")
	require.NoError(t, os.Symlink(path, link))
	require.NoError(t, os.Chmod(path, 0o664))
	if os.Geteuid() == 0 {
		require.NoError(t, os.Chown(path, 1234, 5678))
	}
	before := stat(t, path)

	require.NoError(t, read(t, link).Save(t.Context(), []byte("new")))

	after := stat(t, path)
	assert.Equal(t, "new", content(t, path))
	assert.Equal(t, []any{before.Uid, before.Gid, before.Mode}, []any{after.Uid, after.Gid, after.Mode})
	assert.NotEqual(t, before.Ino, after.Ino)
	assertAlone(t, filepath.Dir(path), 1)
}

func TestSaveKeepsAHardLink(t *testing.T) {
	path, temporary := write(t, "the old text"), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	require.NoError(t, os.Link(path, path+".link"))

	require.NoError(t, read(t, path).Save(t.Context(), []byte("new")))

	assert.Equal(t, "new", content(t, path+".link"))
	assertAlone(t, filepath.Dir(path), 2)
	assertAlone(t, temporary, 0)
}

func TestSaveKeepsExtendedAttributes(t *testing.T) {
	path := write(t, "old")
	if err := unix.Setxattr(path, "user.team", []byte("books"), 0); err != nil {
		t.Skip("this file system has no extended attributes:", err)
	}

	require.NoError(t, read(t, path).Save(t.Context(), []byte("new")))

	size, err := unix.Getxattr(path, "user.team", nil)
	require.NoError(t, err)
	assert.Equal(t, len("books"), size)
	assert.Equal(t, "new", content(t, path))
}

func TestASaveThatRunsOutOfRoomLeavesTheOldText(t *testing.T) {
	const room = 1 << 20
	var limit unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
	signal.Ignore(syscall.SIGXFSZ)
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: room, Max: limit.Max}))
	t.Cleanup(func() { require.NoError(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &limit)) })
	for files := 1; files <= 2; files++ {
		path := write(t, "old")
		if files == 2 {
			require.NoError(t, os.Link(path, path+".link"))
		}

		require.ErrorIs(t, read(t, path).Save(t.Context(), []byte(strings.Repeat("x", 2*room))), unix.EFBIG)

		assert.Equal(t, "old", content(t, path))
		assertAlone(t, filepath.Dir(path), files)
	}
}
