package textfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// errNoStandIn means that a new file cannot take the old one's place without a difference.
var errNoStandIn = errors.New("no other file can stand in for it")

// overwrite writes into the file itself. That is not atomic, so a copy of the old content is kept until it is done.
func overwrite(file *os.File, old, content []byte) error {
	backup, err := os.CreateTemp("", "kubectl-nodeclass-backup-*"+filepath.Ext(file.Name()))
	if err != nil {
		return fmt.Errorf("making a backup: %w", err)
	}
	if err := errors.Join(fill(backup, old), backup.Close()); err != nil {
		return errors.Join(fmt.Errorf("making a backup: %w", err), os.Remove(backup.Name()))
	}
	err = fill(file, content)
	if err != nil && fill(file, old) != nil {
		return fmt.Errorf("%w\nit may be damaged; its old content is kept in %s", err, backup.Name())
	}
	_ = os.Remove(backup.Name()) // a stray temporary file is no reason to fail
	return err
}

func fill(file *os.File, content []byte) error {
	if _, err := file.WriteAt(content, 0); err != nil {
		return err
	}
	if err := file.Truncate(int64(len(content))); err != nil {
		return err
	}
	return file.Sync()
}
