package derive

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Kinds of failure, for [errors.Is]. The error that wraps one has its own text,
// which is the whole message for the user.
var (
	// ErrNotFound means that no record has the id.
	ErrNotFound = errors.New("no such record")
	// ErrInvalid means that an argument is empty, unknown or ambiguous.
	ErrInvalid = errors.New("invalid argument")
	// ErrRefused means that the state of the files forbids the act.
	ErrRefused = errors.New("refused")
)

// failure is of a kind without repeating that kind's text.
type failure struct {
	kind    error
	message string
}

func (f *failure) Error() string { return f.message }
func (f *failure) Unwrap() error { return f.kind }

func fail(kind error, format string, args ...any) error {
	return &failure{kind, fmt.Sprintf(format, args...)}
}

// diskError names the path that the user knows, in place of the absolute or
// temporary one in the system's error.
func diskError(verb, rel string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	}
	remedy := "put that right"
	if errors.Is(err, fs.ErrPermission) {
		remedy = "change the permissions"
	}
	return fmt.Errorf("cannot %s %s: %w; nothing is lost, so %s and try again", verb, rel, err, remedy)
}
