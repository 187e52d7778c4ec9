package task

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// records is the part of the index that grows with the store. Each is a line of
// a quoted key, a tab and JSON, and only those that are asked for are decoded.
type records struct {
	raw []byte
	// decoded values are pointers, so that changes to them are saved.
	decoded map[string]any
}

func keyOf(kind, id string) string { return strconv.Quote(kind + " " + id) }

func (r *records) put(kind, id string, value any) {
	if r.decoded == nil {
		r.decoded = map[string]any{}
	}
	r.decoded[keyOf(kind, id)] = value
}

func lookup[T any](r *records, kind, id string) *T {
	key := keyOf(kind, id)
	if value, ok := r.decoded[key].(*T); ok || id == "" {
		return value
	}
	_, rest, found := bytes.Cut(r.raw, []byte("\n"+key+"\t"))
	if !found {
		return nil
	}
	text, _, _ := bytes.Cut(rest, []byte{'\n'})
	return decodeRecord[T](r, kind, id, text)
}

func decodeRecord[T any](r *records, kind, id string, text []byte) *T {
	value := new(T)
	if json.Unmarshal(text, value) != nil {
		return nil
	}
	r.put(kind, id, value)
	return value
}

func lookupAll[T any](r *records, kind string) []*T {
	for line := range bytes.Lines(r.raw) {
		quoted, text, _ := bytes.Cut(line, []byte{'\t'})
		key, _ := strconv.Unquote(string(quoted))
		if id, ok := strings.CutPrefix(key, kind+" "); ok && r.decoded[string(quoted)] == nil {
			decodeRecord[T](r, kind, id, text)
		}
	}
	var all []*T
	for _, value := range r.decoded {
		if v, ok := value.(*T); ok {
			all = append(all, v)
		}
	}
	return all
}

// appendTo appends the records, each after a newline.
func (r *records) appendTo(b []byte) ([]byte, error) {
	for _, key := range slices.Sorted(maps.Keys(r.decoded)) {
		text, err := json.Marshal(r.decoded[key])
		if err != nil {
			return nil, err
		}
		b = append(append(b, "\n"+key+"\t"...), text...)
	}
	for line := range bytes.SplitSeq(r.raw, []byte{'\n'}) {
		if key, _, ok := bytes.Cut(line, []byte{'\t'}); ok && r.decoded[string(key)] == nil {
			b = append(append(b, '\n'), line...)
		}
	}
	return b, nil
}
