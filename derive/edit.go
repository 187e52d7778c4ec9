package derive

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// set gives a top-level key a value, and keeps every other key or fails. It
// changes one line where that is enough, so that a review makes a small diff.
func (r *record) set(key, value string) error {
	for _, edit := range []func(front, key, value string) string{setLine, setNode} {
		edited, err := parse(record{front: edit(r.front, key, value), body: r.body}.bytes())
		if err == nil && differsOnlyIn(r.front, edited.front, key, value) {
			*r = edited
			return nil
		}
	}
	return fmt.Errorf("its %s cannot be set without changing other keys", key)
}

// setLine replaces the key's line. A new key goes after the status, or else last.
func setLine(front, key, value string) string {
	lines := slices.Collect(strings.Lines(front))
	find := func(key string) int {
		return slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, key+":") })
	}
	line := key + ": " + scalar(value) + "\n"
	if i := find(key); i >= 0 {
		lines[i] = line
	} else if i := find("status"); i >= 0 {
		lines = slices.Insert(lines, i+1, line)
	} else {
		lines = append(lines, line)
	}
	return strings.Join(lines, "")
}

// differsOnlyIn lets the parser judge an edit.
func differsOnlyIn(before, after, key, value string) bool {
	var want, got map[string]any // a person's keys can hold anything
	if yaml.Unmarshal([]byte(before), &want) != nil || yaml.Unmarshal([]byte(after), &got) != nil || want == nil {
		return false
	}
	want[key] = value
	return reflect.DeepEqual(want, got)
}

// setNode serves front matter that was restyled by hand, such as a flow mapping.
// What it cannot edit, it returns as it was.
func setNode(front, key, value string) string {
	var doc yaml.Node
	if yaml.Unmarshal([]byte(front), &doc) != nil || len(doc.Content) != 1 || doc.Content[0].Kind != yaml.MappingNode {
		return front
	}
	top := doc.Content[0]
	i := 0
	for i < len(top.Content) && top.Content[i].Value != key {
		i += 2
	}
	if i == len(top.Content) {
		top.Content = append(top.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, nil)
	}
	top.Content[i+1] = &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: value}
	text, err := yaml.Marshal(&doc)
	if err != nil {
		return front
	}
	return fence + "\n" + string(text)
}

// note ends the body with a section, unless a run that crashed has done so.
func (r *record) note(heading, text string) {
	if tail := "\n" + section(heading, text); !strings.HasSuffix(r.body, tail) {
		r.body = strings.TrimRight(r.body, "\n") + "\n" + tail
	}
}
