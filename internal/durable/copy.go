package durable

import (
	"errors"
	"io"
	"os"
)

// CopyNew copies a file's bytes into a new file that only its owner can use. It fails
// if something is at the new path already. It does not sync, and may leave a partial file.
func CopyNew(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
