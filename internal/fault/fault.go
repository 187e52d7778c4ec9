// Package fault gives failures the codes that callers can tell apart.
package fault

import (
	"errors"
	"fmt"
)

// Code is the kind of a failure, as JSON output names it.
type Code string

// The kinds of failure.
const (
	Usage    Code = "usage"
	NotFound Code = "not_found"
	Refused  Code = "refused"
	Locked   Code = "locked"
	Failed   Code = "failed"
)

// Error is a failure whose message names the cause and the next step.
type Error struct {
	Code Code
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an error with this code.
func (c Code) Errorf(format string, args ...any) error {
	return &Error{Code: c, Err: fmt.Errorf(format, args...)}
}

// CodeOf returns an error's code. One that has none means that git or the disk failed.
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return Failed
}
