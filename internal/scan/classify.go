package scan

import (
	"runtime"
	"strings"

	"cairn/nested"
)

// classify decides the state of each entry of a freshly listed folder, and queues the files to read.
func (s *scanner) classify(f *Folder, earlier []Entry, in inherited) error {
	if err := s.applyRules(f, earlier, in); err != nil {
		return err
	}
	var pending []pendingFile
	var added Usage
	for i := range f.draft {
		e := &f.draft[i]
		was := find(earlier, e.Name)
		if e.State == Saved {
			e.State = s.decide(f, e, was, in)
		}
		if !e.watched() {
			e.Stat, e.flags = Stat{Mode: e.Stat.Mode.Type()}, e.flags&^youngEntry
		}
		if e.State != Saved || e.Stat.Mode.Type() == TypeFolder {
			continue
		}
		known := was != nil && was.State == Saved
		if known && was.Stat == e.Stat && was.flags&youngEntry == 0 && (s.Reread == nil || !s.Reread[Join(f.Path, e.Name)]) {
			e.ID = was.ID
			continue
		}
		if e.Stat.Mode&hardLinked != 0 && (!known || was.Stat.Mode&hardLinked == 0) {
			s.sawNewLink.Store(true)
		}
		if !known {
			added.Files, added.Bytes = added.Files+1, added.Bytes+e.Stat.Size
		}
		pending = append(pending, pendingFile{f, e})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = append(s.pending, pending...)
	return s.tally.add(f.Path, added, s.MaxFiles, s.MaxBytes)
}

// applyRules marks the entries that are never saved, and those that a rule matches.
// git is asked only about new names, unless the rules changed.
func (s *scanner) applyRules(f *Folder, earlier []Entry, in inherited) error {
	var questions []Question
	var asked []*Entry
	for i := range f.draft {
		e := &f.draft[i]
		path, was := Join(f.Path, e.Name), find(earlier, e.Name)
		switch {
		case e.Name == ".git" || e.Name == nested.Disabled:
			e.State = Repository
		case s.Private[path]:
			e.State = Private
		case !in.reask && was != nil && was.Stat.Mode.Type() == e.Stat.Mode.Type():
			e.flags |= was.flags & matched
		default:
			questions, asked = append(questions, Question{path, e.Stat.Mode.Type() == TypeFolder}), append(asked, e)
		}
	}
	if len(questions) == 0 {
		return nil
	}
	ignored, err := s.Rules.Ignored(questions, in.piped)
	for i, yes := range ignored {
		if yes {
			asked[i].flags |= matched
		}
	}
	return err
}

func (s *scanner) decide(f *Folder, e, was *Entry, in inherited) State {
	path := Join(f.Path, e.Name)
	held := in.held || s.Held[path]
	if held {
		f.flags |= volatile
	}
	if held || e.flags&matched != 0 {
		f.flags |= hasMatched
		switch {
		case s.isTracked(f, path, was, in):
			e.flags |= tracked
		case in.pinned || s.Pins[path] != 0:
			f.flags |= volatile
		case e.flags&matched != 0:
			return Ignored
		default:
			return Held
		}
	}
	switch mode := e.Stat.Mode; {
	case !savable(mode):
		return Special
	case ReservedName(e.Name), mode.Type() == TypeLink && ReservedForLinks(path):
		return Reserved
	case mode.Type() == TypeFile && s.MaxFileSize > 0 && e.Stat.Size > s.MaxFileSize:
		return TooLarge
	}
	return Saved
}

func (s *scanner) isTracked(f *Folder, path string, was *Entry, in inherited) bool {
	before := was != nil && was.flags&tracked != 0
	if was != nil && was.flags&matched != 0 && !in.retrack && f.flags&volatile == 0 {
		return before
	}
	for _, repo := range in.repos {
		yes, err := s.Rules.Tracked(repo, path)
		if err != nil {
			// The last answer stands, and the next scan asks again.
			f.flags |= youngIndex
			yes = before
		}
		if yes {
			return true
		}
	}
	return false
}

func savable(m Mode) bool {
	return m.Type() == TypeFile || m.Type() == TypeLink || m.Type() == TypeFolder
}

// ReservedName reports whether a name can never be part of a checkpoint: git
// refuses it, it would leave its folder, or some file system reads it as .git.
func ReservedName(name string) bool {
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\x00") {
		return true
	}
	switch runtime.GOOS {
	case "darwin":
		name = strings.Map(func(r rune) rune {
			if 0x200c <= r && r <= 0x200f || 0x202a <= r && r <= 0x202e || 0x206a <= r && r <= 0x206f || r == 0xfeff {
				return -1 // HFS+ passes over these
			}
			return r
		}, name)
	case "windows":
		if name = strings.TrimRight(name, ". "); name == "" || strings.ContainsAny(name, `\:`) || strings.EqualFold(name, "git~1") {
			return true
		}
	}
	return strings.EqualFold(name, ".git") || strings.EqualFold(name, nested.Disabled)
}

// ReservedForLinks reports whether git refuses a symlink at the path.
func ReservedForLinks(path string) bool {
	return strings.Contains(strings.ToLower("/"+path+"/"), "/.gitmodules/")
}
