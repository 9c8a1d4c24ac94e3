package textfile

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// heldByAnother takes the file's lock if it is free. The locked byte lies past the content, since nobody else may read it.
func heldByAnother(file *os.File) bool {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, &windows.Overlapped{Offset: math.MaxInt32})
	return errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}

// replace never can: Windows renames nothing over an open file, and a new one would lack its access list.
func replace(*os.File, []byte) error {
	return errNoStandIn
}
