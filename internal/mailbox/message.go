package mailbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"cairn/internal/english"
	"cairn/internal/outline"
	"cairn/internal/timeline"
	"cairn/internal/usertext"
	"cairn/ledger"
)

// message is a commit message.
type message struct{ subject, body string }

// The most characters of a subject that someone wrote as one, and of one that cairn takes from a prompt or a command.
const (
	maxGivenSubject = 500
	maxMadeSubject  = 72
)

// maxQuoted is the most bytes of a prompt or a command that a message quotes.
const maxQuoted = 4 << 10

// messageOf returns the message of a patch: the given one if there is one, and otherwise one made from its steps.
func (m *writer) messageOf(p part, given *string) (message, error) {
	if given != nil {
		return splitMessage(*given), nil
	}
	o, err := m.Outline()
	if err != nil {
		return message{}, err
	}
	var told []message
	content := p.from.Content
	for _, s := range p.steps {
		entry, err := o.Entry(s)
		if err != nil {
			return message{}, err
		}
		origin, err := o.Origin(s)
		if err != nil {
			return message{}, err
		}
		next := describe(entry, origin)
		if s.StandsForSeveral() {
			next = acrossGap(next)
		}
		if next.subject != "" && s.Content != content && !slices.Contains(told, next) {
			told = append(told, next)
		}
		content = s.Content
	}
	return squash(told, p.files), nil
}

// describe returns what is known of why a step was made: its own message if someone wrote
// that, or else the prompt or the command that led to it. The subject is "" if nothing is known.
func describe(e timeline.Entry, origin outline.Origin) message {
	byCairn := e.Cause == ledger.CauseHook || e.Cause == ledger.CauseRun && (origin.Command == "" || e.Text == timeline.MessageAfterRun+usertext.Headline(origin.Command, 100))
	var m message
	switch {
	case strings.TrimSpace(e.Text) != "" && !byCairn:
		m = splitMessage(e.Text)
	case origin.Command != "" && origin.Prompt == "":
		m.subject = usertext.Headline("Run "+origin.Command, maxMadeSubject)
	default:
		m.subject = usertext.Headline(origin.Prompt, maxMadeSubject)
	}
	for _, cause := range [][2]string{{"Prompt", origin.Prompt}, {"Command", origin.Command}} {
		if text := strings.TrimSpace(cause[1]); text != "" && text != m.subject && "Run "+text != m.subject {
			m.body = strings.TrimSpace(m.body + "\n\n" + cause[0] + ":\n" + quote(text))
		}
	}
	return m
}

// acrossGap returns the message for a step that follows deleted checkpoints. The
// prompt and the command of its own message explain only the last part of its changes, so they are left out.
func acrossGap(own message) message {
	m := message{subject: "Several steps", body: "The checkpoints of the earlier steps were deleted, so this has all their changes."}
	if own.subject != "" {
		m.subject += ", ending with: " + own.subject
	}
	return m
}

func quote(text string) string {
	if len(text) > maxQuoted {
		text = strings.ToValidUTF8(text[:maxQuoted], "") + "…"
	}
	return "> " + strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\n> ")
}

// splitMessage takes a text's first line for the subject. If that has to be cut, the body has the whole text.
func splitMessage(text string) message {
	first, rest, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")), "\n")
	m := message{subject: usertext.Headline(first, maxGivenSubject), body: strings.Trim(rest, "\r\n")}
	if m.subject != strings.TrimSpace(first) {
		m.body = strings.TrimSpace(text)
	}
	return m
}

// squash makes one message of those of several steps. Without any, it names the files.
func squash(told []message, files []string) message {
	switch {
	case len(told) == 1:
		return told[0]
	case len(told) == 0 && len(files) == 1:
		return message{subject: "Change " + files[0]}
	case len(told) == 0:
		return message{subject: fmt.Sprintf("Change %s and %s", files[0], english.Count(len(files)-1, "other file"))}
	}
	var list []string
	for _, m := range told {
		list = append(list, "* "+m.subject)
	}
	if list = slices.Compact(list); len(list) == 1 {
		return told[0]
	}
	return message{subject: told[0].subject, body: strings.Join(list, "\n")}
}

// safeSubject returns a subject that 'git am' keeps whole. git strips leading brackets, as it does "[PATCH]", and a leading "Re:".
func safeSubject(subject string) string {
	subject = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(subject, "\ufffd"))
	subject = strings.TrimLeft(subject, ": ")
	if rest, bracket := strings.CutPrefix(subject, "["); bracket && strings.Contains(rest, "]") {
		return "(" + strings.Replace(rest, "]", ")", 1)
	}
	if strings.HasPrefix(strings.ToLower(subject), "re:") {
		return subject[:2] + " -" + subject[3:]
	}
	return cmp.Or(subject, "Change files")
}

// safeBody quotes each line that 'git am' would take for a header, for the next message, or for
// the start of the patch. Otherwise a prompt that holds a diff would change files.
func safeBody(body string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "").Replace(body)) {
		begins := func(text string, starts ...string) bool {
			return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
		}
		// git takes "From " for the next message only if a time follows, and looks for headers only before any other text.
		separates := strings.HasPrefix(line, "From ") && strings.Contains(line, ":")
		isHeader := strings.TrimSpace(out.String()) == "" && begins(strings.ToLower(line), "from:", "subject:", "date:", "[patch]", ">from")
		if separates || isHeader || begins(line, "---", "diff -", "Index: ") {
			out.WriteString("> ")
		}
		out.WriteString(line)
	}
	return out.String()
}
