package gitexec

import (
	"bufio"
	"compress/zlib"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// LargeSize is the size above which git treats a file as binary, and streams it where it can.
const LargeSize = 8 << 20

// Version is one side of a changed file. The zero Version is no file.
type Version struct {
	Mode Mode
	ID   ID
	Size int64
}

// LiteralPatch streams a binary patch that replaces one file whole, and that
// "git apply" takes in either direction. git itself would hold both versions in
// memory several times over to write it.
func (r Repo) LiteralPatch(ctx context.Context, w io.Writer, path string, from, to Version) error {
	if from.Mode != 0 && to.Mode != 0 && (from.Mode == ModeLink) != (to.Mode == ModeLink) {
		return errors.Join(r.LiteralPatch(ctx, w, path, from, Version{}), r.LiteralPatch(ctx, w, path, Version{}, to))
	}
	objects, err := r.CatFile(ctx)
	if err != nil {
		return err
	}
	defer objects.Close()
	modes, same := "", ""
	switch {
	case from.Mode == 0:
		modes = fmt.Sprintf("new file mode %o\n", to.Mode)
	case to.Mode == 0:
		modes = fmt.Sprintf("deleted file mode %o\n", from.Mode)
	case from.Mode != to.Mode:
		modes = fmt.Sprintf("old mode %o\nnew mode %o\n", from.Mode, to.Mode)
	default:
		same = " " + strconv.FormatUint(uint64(to.Mode), 8)
	}
	out := bufio.NewWriter(w) // keeps its first error for Flush
	_, _ = fmt.Fprintf(out, "diff --git %s %s\n%sindex %s..%s%s\nGIT binary patch\n", quote("a/"+path), quote("b/"+path), modes, from.ID, to.ID, same)
	for _, v := range []Version{to, from} {
		_, _ = fmt.Fprintf(out, "literal %d\n", v.Size)
		lines := &base85Lines{out: out}
		deflated, _ := zlib.NewWriterLevel(lines, zlib.BestSpeed) // the level is valid
		if v.Mode != 0 {
			if err := objects.Copy(deflated, Blob, v.ID); err != nil {
				return err
			}
		}
		if err := errors.Join(deflated.Close(), lines.flush(), out.WriteByte('\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}

// base85Lines writes lines of up to 52 bytes, each after a letter that gives its length.
type base85Lines struct {
	out  *bufio.Writer
	line [52]byte
	n    int
}

func (b *base85Lines) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := copy(b.line[b.n:], rest)
		b.n, rest = b.n+n, rest[n:]
		if b.n == len(b.line) {
			if err := b.flush(); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

func (b *base85Lines) flush() error {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	if b.n == 0 {
		return nil
	}
	clear(b.line[b.n:])
	text := append(b.out.AvailableBuffer(), digits[9+b.n])
	for i := 0; i < b.n; i += 4 {
		n := binary.BigEndian.Uint32(b.line[i:])
		text = append(text, digits[n/(85*85*85*85)], digits[n/(85*85*85)%85], digits[n/(85*85)%85], digits[n/85%85], digits[n%85])
	}
	b.n = 0
	_, err := b.out.Write(append(text, '\n'))
	return err
}
