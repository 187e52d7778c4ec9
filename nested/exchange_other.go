//go:build !linux && !darwin

package nested

import "errors"

func exchange(_, _ string) error { return errors.ErrUnsupported }
