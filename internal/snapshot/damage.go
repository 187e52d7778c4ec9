package snapshot

import (
	"errors"
	"fmt"

	"cairn/gitexec"
)

// DamageError reports stored content that is missing, corrupt or not a snapshot's.
type DamageError struct {
	// Path is the file or folder that it belongs to, where that is known.
	Path string
	Err  error
}

func (e *DamageError) Error() string {
	if e.Path == "" {
		return e.Err.Error()
	}
	return fmt.Sprintf("%q: %v", e.Path, e.Err)
}

func (e *DamageError) Unwrap() error { return e.Err }

// AsDamage turns a failure to read an object into a [*DamageError] at the path. It returns
// any other error unchanged.
func AsDamage(path string, err error) error {
	if _, ok := errors.AsType[*gitexec.ObjectError](err); ok {
		return &DamageError{Path: path, Err: err}
	}
	return err
}
