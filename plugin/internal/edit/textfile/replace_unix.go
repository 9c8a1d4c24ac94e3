//go:build unix

package textfile

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// The most that Linux allows for the names of a file's extended attributes, and for each value.
const maxAttributeBytes = 64 << 10

// heldByAnother takes the file's lock if it is free. A file system without locks has no holders.
func heldByAnother(file *os.File) bool {
	return errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// replace atomically puts a file with other content in the place of an open one.
func replace(file *os.File, content []byte) error {
	path, err := filepath.EvalSymlinks(file.Name()) // a rename would replace the link itself
	if err != nil {
		return err
	}
	fresh, err := os.CreateTemp(filepath.Dir(path), ".kubectl-nodeclass-*")
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EROFS) {
		return errNoStandIn
	} else if err != nil {
		return err
	}
	defer os.Remove(fresh.Name())
	defer fresh.Close()
	if !makeAlike(fresh, file) {
		return errNoStandIn
	}
	if err := fill(fresh, content); err != nil {
		return err
	}
	// A file that is mounted by itself, as into a container, cannot be renamed over.
	if os.Rename(fresh.Name(), path) != nil {
		return errNoStandIn
	}
	return nil
}

// makeAlike gives a new file the owner and mode of an old one, and reports whether nothing else tells them apart.
func makeAlike(fresh, old *os.File) bool {
	info, err := old.Stat()
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink == 1 &&
		fresh.Chown(int(stat.Uid), int(stat.Gid)) == nil &&
		fresh.Chmod(info.Mode()) == nil &&
		maps.Equal(attributes(fresh), attributes(old))
}

// attributes returns a file's extended attributes, among which Linux keeps its access list and security label.
func attributes(file *os.File) map[string]string {
	buffer := make([]byte, maxAttributeBytes)
	size, _ := unix.Flistxattr(int(file.Fd()), buffer) // a file system may have none
	values := map[string]string{}
	for name := range strings.SplitSeq(string(buffer[:max(size, 0)]), "\x00") {
		if size, err := unix.Fgetxattr(int(file.Fd()), name, buffer); err == nil {
			values[name] = string(buffer[:size])
		}
	}
	return values
}
