package usertext_test

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"cairn/internal/fault"
	"cairn/internal/usertext"
)

func TestRequireRefuses(t *testing.T) {
	for _, c := range []struct {
		name, text string
		limit      int
		code       fault.Code
		message    string
	}{
		{"blank text", " \n", 4, fault.Usage, "the title is empty; give some text"},
		{"one byte too many", "12345", 4, fault.Refused, "the title is longer than the limit of 4 bytes; shorten it"},
		{"invalid UTF-8", "\xff", 4, fault.Usage, "the title is not valid UTF-8; convert it first, with iconv for example"},
		{
			"more than the largest limit", strings.Repeat("x", usertext.Max+1), usertext.Max, fault.Refused,
			"the title is larger than the limit of 16 MiB; shorten it, or keep it in a file and mention that",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			is := is.New(t)
			err := usertext.Require("title", c.text, c.limit)
			is.Equal(fault.CodeOf(err), c.code)
			is.Equal(err.Error(), c.message)
		})
	}
}

func TestCheckAcceptsEmptyTextAndTextAtTheLimit(t *testing.T) {
	is := is.New(t)
	is.NoErr(usertext.Check("title", "", 4))
	is.NoErr(usertext.Check("title", "1234", 4))
}

func TestHeadline(t *testing.T) {
	is := is.New(t)
	for text, want := range map[string]string{
		"\n one \r\ntwo": "one",
		"ééééé":          "ééééé",
		"éééééé":         "éééé…",
		"a\x00b\xff":     "ab\ufffd",
	} {
		is.Equal(usertext.Headline(text, 5), want)
	}
}
