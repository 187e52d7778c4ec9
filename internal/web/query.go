package web

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"cairn/internal/fault"
	"cairn/internal/history"
)

// maxListed is the most items that one answer lists.
const maxListed = 5000

// query reads the values of a request's address. A value that cannot be read counts as
// missing, and the first such failure stays in err, so that a handler need check only once.
type query struct {
	url.Values
	err error
	// malformed is set if a part of the address could not be read, and so is missing from the values.
	malformed error
}

func queryOf(r *http.Request) *query {
	values, err := url.ParseQuery(r.URL.RawQuery)
	return &query{Values: values, malformed: err}
}

func (q *query) fail(err error) {
	if q.err == nil {
		q.err = err
	}
}

// optional returns a whole number, or nil if the query has none.
func (q *query) optional(name string) *int {
	if q.Get(name) == "" {
		return nil
	}
	n, err := strconv.Atoi(q.Get(name))
	if err != nil || n < 0 {
		q.fail(fault.Usage.Errorf("%s cannot be %q; give a whole number", name, q.Get(name)))
		return nil
	}
	return &n
}

// number returns a whole number, or the fallback if the query has none.
func (q *query) number(name string, fallback int) int {
	if n := q.optional(name); n != nil {
		return *n
	}
	return fallback
}

// count returns how many items to list, which is never more than [maxListed].
func (q *query) count(name string, fallback int) int { return min(q.number(name, fallback), maxListed) }

// flag returns true or false. A name without a value means true.
func (q *query) flag(name string) bool {
	if q.Get(name) == "" {
		return q.Has(name)
	}
	set, err := strconv.ParseBool(q.Get(name))
	if err != nil {
		q.fail(fault.Usage.Errorf("%s cannot be %q; use true or false", name, q.Get(name)))
	}
	return set
}

// words returns the words of "q".
func (q *query) words() history.Words {
	words, err := history.ParseWords(q.Get("q"))
	q.fail(err)
	return words
}

// paths returns each "path". Paths come in the address and not in the body, because JSON cannot carry one that is not UTF-8.
// One that is empty or unreadable is refused, since an action without it would cover the whole workspace.
func (q *query) paths() []string {
	if q.malformed != nil {
		q.fail(fault.Usage.Errorf("the address cannot be read (%w); percent-encode each value", q.malformed))
	} else if slices.Contains(q.Values["path"], "") {
		q.fail(fault.Usage.Errorf(`a "path" in the address is empty; name a file or a folder`))
	}
	return q.Values["path"]
}

// path returns the "path" of a request that needs exactly one.
func (q *query) path() string {
	if len(q.paths()) != 1 {
		q.fail(fault.Usage.Errorf(`the request needs one file; give it as "path" in the address`))
	}
	return q.Get("path")
}
