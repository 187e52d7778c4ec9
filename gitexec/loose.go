package gitexec

import (
	"compress/zlib"
	"crypto/sha1"
	"io"
	"os"
)

// SoundLooseObject reports whether the file at path is an undamaged loose object with this
// id. git cannot be asked this, because it reads a packed copy if there is one, and stops
// at the first damage.
func SoundLooseObject(path string, id ID) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	object, err := zlib.NewReader(f)
	if err != nil {
		return false
	}
	h := sha1.New()
	_, err = io.Copy(h, object)
	return err == nil && ID(h.Sum(nil)) == id
}
