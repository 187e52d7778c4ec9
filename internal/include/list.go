// Package include holds what people have asked cairn to save although an ignore
// rule leaves it out.
package include

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"cairn/internal/builtin"
	"cairn/internal/durable"
	"cairn/internal/english"
	"cairn/internal/fault"
	"cairn/internal/textfile"
)

// List is the content of an include file.
type List struct {
	// Patterns name paths that are saved whatever any rule says.
	Patterns []Pattern `toml:"patterns"`
	// Groups are the built-in groups of rules that do not apply.
	Groups []builtin.Group `toml:"groups"`
}

// Load returns all that the files list. A missing file lists nothing. A file with
// a mistake is an error, because passing over it would end a protection unnoticed.
func Load(files ...string) (List, error) {
	var all List
	for _, file := range files {
		text, err := textfile.Read(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return List{}, fmt.Errorf("cannot read what to include: %w", err)
		}
		list, err := parse(text)
		if err != nil {
			return List{}, fault.Usage.Errorf("%s has a mistake: %w; mend that file, or delete it and run 'cairn include' again", file, err)
		}
		all = all.With(list)
	}
	return all, nil
}

func parse(text string) (list List, err error) {
	err = toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&list)
	if _, unknown := errors.AsType[*toml.StrictMissingError](err); unknown {
		return list, errors.New("it may only have the keys patterns and groups")
	} else if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return list, fmt.Errorf(`line %d is not of the form patterns = ["a", "b"] (%w)`, line, err)
	} else if err != nil {
		return list, err
	}
	return list, list.Check()
}

// Check fails if a pattern is malformed, or a group does not exist.
func (l List) Check() error {
	for _, pattern := range l.Patterns {
		if err := pattern.check(); err != nil {
			return err
		}
	}
	for _, group := range l.Groups {
		if !slices.Contains(builtin.Groups(), group) {
			return fmt.Errorf("there is no group %q; the groups are %s", group, english.Join(builtin.Groups(), ", "))
		}
	}
	return nil
}

// Save replaces the file with the list. An empty list leaves no file.
func (l List) Save(file string) error {
	if l.Empty() {
		return durable.Remove(file)
	}
	var text strings.Builder
	if err := toml.NewEncoder(&text).SetArraysMultiline(true).Encode(l); err != nil {
		return err
	}
	return durable.WriteFile(file, []byte(text.String()), 0o600)
}

// String lists the entries for a message.
func (l List) String() string {
	var entries []string
	for _, pattern := range l.Patterns {
		entries = append(entries, string(pattern))
	}
	for _, group := range l.Groups {
		entries = append(entries, "the group "+string(group))
	}
	return strings.Join(entries, ", ")
}

// Empty reports whether the list includes nothing.
func (l List) Empty() bool { return len(l.Patterns) == 0 && len(l.Groups) == 0 }

// With returns the list with the other's entries added, each only once.
func (l List) With(other List) List {
	return List{union(l.Patterns, other.Patterns), union(l.Groups, other.Groups)}
}

// Without returns the list without the other's entries.
func (l List) Without(other List) List {
	return List{difference(l.Patterns, other.Patterns), difference(l.Groups, other.Groups)}
}

func union[T comparable](a, b []T) []T {
	all, seen := make([]T, 0, len(a)+len(b)), map[T]bool{}
	for _, item := range slices.Concat(a, b) {
		if !seen[item] {
			all, seen[item] = append(all, item), true
		}
	}
	return all
}

func difference[T comparable](a, b []T) []T {
	return slices.DeleteFunc(slices.Clone(a), func(item T) bool { return slices.Contains(b, item) })
}
