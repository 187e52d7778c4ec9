// Package textfile reads the small files that people edit, however their editor saved them.
package textfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"unicode/utf16"
)

const maxSize = 1 << 20

// Read returns a file's text without a byte-order mark and with LF line ends.
// It reads UTF-16 too, which PowerShell writes. What is no regular file is
// empty, since reading a pipe would wait for ever.
func Read(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	if info.Size() > maxSize {
		return "", fmt.Errorf("%s is larger than the limit of 1 MiB; shorten it", path)
	}
	data, err := os.ReadFile(path)
	return strings.ReplaceAll(strings.ReplaceAll(decode(data), "\r\n", "\n"), "\r", "\n"), err
}

func decode(data []byte) string {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	default:
		return strings.TrimPrefix(string(data), "\ufeff")
	}
	var units []uint16
	for data = data[2:]; len(data) > 1; data = data[2:] {
		units = append(units, order.Uint16(data))
	}
	return string(utf16.Decode(units))
}
