package fault

import (
	"errors"
	"fmt"
)

// staleError marks the refusal of an action that no longer matches what someone was shown.
type staleError struct{ error }

// Stalef returns a refusal for which [IsStale] is true.
func Stalef(format string, args ...any) error {
	return &Error{Code: Refused, Err: staleError{fmt.Errorf(format, args...)}}
}

// IsStale reports whether an action was refused because its subject changed after someone was shown it.
// A front end can then show the subject again.
func IsStale(err error) bool {
	_, stale := errors.AsType[staleError](err)
	return stale
}
