package store

import (
	"fmt"
	"os"
	"path/filepath"
)

// Lock keeps others from making, loading or removing a sandbox, until unlock or the end of the process. It does not wait.
// The lock's file outlasts the sandbox: were it removed, two could each hold a file of that name.
func Lock(name string) (unlock func(), err error) {
	path, err := pathOf(locksFolder, name)
	if err != nil {
		return nil, err
	}
	file, err := openLock(path)
	if err != nil {
		return nil, fmt.Errorf("locking the sandbox %q: %w", name, err)
	}
	taken, err := tryLock(file)
	if taken {
		return func() {
			_ = release(file) // closing frees it too, only not at once
			_ = file.Close()
		}, nil
	}
	_ = file.Close()
	if err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return nil, fmt.Errorf("another sandbox up, load or down is at work on the sandbox %q; wait for it, or interrupt it", name)
}

func openLock(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
}
