package shadow

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cairn/gitexec"
	"cairn/internal/scan"
)

// layout is what a git tree cannot hold: permission bits, and folders without files.
type layout struct {
	// usual are the commonest bits of plain files, executable files and folders.
	usual [3]scan.Mode
	// perms has the paths whose bits are not the usual ones.
	perms map[string]scan.Mode
	// empty has the folders with no file beneath them, and their bits.
	empty map[string]scan.Mode
}

func newLayout() *layout {
	return &layout{usual: [3]scan.Mode{0o644, 0o755, 0o755}, perms: map[string]scan.Mode{}, empty: map[string]scan.Mode{}}
}

// class returns the index into layout.usual.
func class(mode gitexec.Mode) int {
	switch mode {
	case gitexec.ModeTree:
		return 2
	case gitexec.ModeExecutable:
		return 1
	default:
		return 0
	}
}

func (l *layout) perm(path string, mode gitexec.Mode) scan.Mode {
	if perm, ok := l.perms[path]; ok {
		return perm
	}
	return l.usual[class(mode)]
}

func (s *State) layout() *layout {
	if s.knownLayout != nil {
		return s.knownLayout
	}
	l, folders := newLayout(), s.root.All()
	each := func(visit func(folder, name string, mode scan.Mode)) {
		for _, f := range folders {
			if f.Path != "" && !f.Tree.IsZero() {
				visit("", f.Path, f.Stat.Mode)
			}
			for e := range f.Entries() {
				if e.State == scan.Saved && e.Stat.Mode.Type() == scan.TypeFile {
					visit(f.Path, e.Name, e.Stat.Mode)
				}
			}
		}
	}
	var counts [3][0o10000]int32
	each(func(_, _ string, mode scan.Mode) { counts[class(mode.Git())][mode.Perm()]++ })
	mixed := false
	for c := range counts {
		kinds := 0
		for perm, n := range counts[c][:] {
			if n > 0 {
				if kinds++; kinds == 1 || n > counts[c][l.usual[c]] {
					l.usual[c] = scan.Mode(perm)
				}
			}
		}
		mixed = mixed || kinds > 1
	}
	if mixed {
		each(func(folder, name string, mode scan.Mode) {
			if mode.Perm() != l.usual[class(mode.Git())] {
				l.perms[scan.Join(folder, name)] = mode.Perm()
			}
		})
	}
	for _, f := range folders[1:] {
		if f.Tree.IsZero() && !s.hidesFolder(f) {
			l.empty[f.Path] = f.Stat.Mode.Perm()
		}
	}
	s.knownLayout = l
	return l
}

// hidesFolder reports whether a folder of the scan is no part of a checkpoint.
func (s *State) hidesFolder(f *scan.Folder) bool { return f.Hollow() || s.onlyLeadsToPrivate(f) }

// onlyLeadsToPrivate reports whether a folder has nothing to save and is a
// parent of one of cairn's own. Making or keeping such a folder is no change.
func (s *State) onlyLeadsToPrivate(f *scan.Folder) bool {
	return f.Tree.IsZero() &&
		slices.ContainsFunc(s.repo.cfg.Private, func(private string) bool { return scan.Within(private, f.Path) }) &&
		!slices.ContainsFunc(f.Subs, func(sub *scan.Folder) bool { return !s.hidesFolder(sub) })
}

// encode returns records that each end in a NUL: the usual bits, then
// "mode BITS PATH" and "folder BITS PATH", by path.
func (l *layout) encode() []byte {
	var text bytes.Buffer
	fmt.Fprintf(&text, "usual %o %o %o\x00", l.usual[0], l.usual[1], l.usual[2])
	for _, path := range slices.Sorted(maps.Keys(l.perms)) {
		fmt.Fprintf(&text, "mode %o %s\x00", l.perms[path], path)
	}
	for _, path := range slices.Sorted(maps.Keys(l.empty)) {
		fmt.Fprintf(&text, "folder %o %s\x00", l.empty[path], path)
	}
	return text.Bytes()
}

func decodeLayout(text []byte) (*layout, error) {
	l := newLayout()
	first, rest, _ := strings.Cut(string(text), "\x00")
	if _, err := fmt.Sscanf(first, "usual %o %o %o", &l.usual[0], &l.usual[1], &l.usual[2]); err != nil || slices.Max(l.usual[:]) > 0o7777 {
		return nil, errors.New("malformed layout")
	}
	for record := range strings.SplitSeq(rest, "\x00") {
		kind, rest, _ := strings.Cut(record, " ")
		into := map[string]map[string]scan.Mode{"mode": l.perms, "folder": l.empty}[kind]
		if into == nil {
			continue // the end, or a kind of record that a later version added
		}
		digits, path, _ := strings.Cut(rest, " ")
		perm, err := strconv.ParseUint(digits, 8, 12)
		if err != nil || slices.ContainsFunc(strings.Split(path, "/"), scan.ReservedName) {
			return nil, fmt.Errorf("malformed layout record %q", record)
		}
		into[path] = scan.Mode(perm)
	}
	return l, nil
}

// differences returns the folders beneath which two layouts differ, or nil if that is all of them.
func (l *layout) differences(other *layout) map[string]bool {
	if l.usual != other.usual {
		return nil
	}
	folders := map[string]bool{}
	for _, pair := range [][2]map[string]scan.Mode{
		{l.perms, other.perms}, {other.perms, l.perms}, {l.empty, other.empty}, {other.empty, l.empty},
	} {
		for path, perm := range pair[0] {
			if theirs, ok := pair[1][path]; ok && theirs == perm {
				continue
			}
			for path != "" {
				path = scan.Parent(path)
				folders[path] = true
			}
		}
	}
	return folders
}
