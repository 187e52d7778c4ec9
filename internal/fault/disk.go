package fault

import (
	"slices"
	"strings"
)

// IsDiskFull reports whether an error says that a disk or a quota has no room left.
// It goes by the text, because git passes on the system's reason only as text. err may be nil.
func IsDiskFull(err error) bool {
	if err == nil {
		return false
	}
	text := strings.ToLower(err.Error())
	return slices.ContainsFunc([]string{"no space left", "quota exceeded", "out of diskspace", "not enough space"},
		func(sign string) bool { return strings.Contains(text, sign) })
}
