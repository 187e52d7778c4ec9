package web

import (
	"context"
	"regexp"
	"strings"
	"sync"

	"cairn/internal/store"
	"cairn/internal/usertext"
	"cairn/ledger"
)

// readerHeader is set to "page" in the page's own requests. Errors, warnings and notes are then
// worded for someone at the page. A script gets the same words as from a command.
const readerHeader = "Cairn-Reader"

// rewording replaces a part of a message, as [regexp.Regexp.ReplaceAllString] does.
type rewording struct {
	terminal *regexp.Regexp
	page     string
}

// rewordings cover the advice that names a flag, or a command whose job the page does itself. Advice
// such as 'cairn doctor' stays, since the terminal is the only place to follow it.
var rewordings = sync.OnceValue(func() (list []rewording) {
	for _, pair := range [][2]string{
		{`, with --evidence or on stdin|, with --reason|, or wait longer with --lock-timeout`, ""},
		{`give --by another record, or leave it out`, "name another record, or none"},
		{`use 'cairn knowledge retire'`, "retire it instead"},
		{`'cairn knowledge list' shows the ids`, "each record shows its id"},
		{`'cairn task list' shows the ids`, "it may have been deleted"},
		{`'cairn log[^']*' (lists|shows)`, "the timeline $1"},
		{`revert other paths with '-- PATH', or choose among the hunks that do not conflict with -p`, "bring back single hunks from the history of each file"},
		{`restore other paths with '-- PATH'`, "bring back other files from their history"},
		{`print that file with 'cairn show CHECKPOINT -- PATH'`, "download that file from its history"},
		{`revert a range of steps instead, or restore files by path`, "revert single steps instead, or bring back files from their history"},
		{`derive its episode again`, "run 'cairn knowledge derive' for its episode"},
		{`name the paths to take out, or choose with -p`, "bring back single hunks from the history of each file instead"},
		{`restore its files without --rewind, or take the rewind back with 'cairn undo'`, "restore only its files, or undo the rewind"},
		{`'cairn revert --turn (\d+)' takes out`, "turn $1 is"},
		{`to go back further, restore checkpoint [0-9a-f]+`, "to go back further, restore a checkpoint from the timeline"},
		{`to go back to a checkpoint, use 'cairn restore'`, "to go back to a checkpoint, restore it from the timeline"},
		{`'cairn undo' (takes|brings)`, "“Undo last restore” $1"},
	} {
		list = append(list, rewording{regexp.MustCompile(pair[0]), pair[1]})
	}
	return list
})

// mentionOfTask matches a task's id in a sentence, but not in a command, where it follows --task.
var mentionOfTask = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^| )task t-\d{14}-[0-9a-f]{4}`) })

// forPage words a message for someone at the page, who knows tasks by their titles. s may be nil.
func forPage(ctx context.Context, s *store.Store, message string) string {
	for _, r := range rewordings() {
		message = r.terminal.ReplaceAllString(message, r.page)
	}
	if s == nil || !mentionOfTask().MatchString(message) {
		return message
	}
	_ = s.View(ctx, store.MendRestore, func(t *store.Reader) error { // Without the ledger, the ids have to do.
		message = withTaskTitles(t, message)
		return nil
	})
	return message
}

// withTaskTitles puts each task's title in the place of its id.
func withTaskTitles(t *store.Reader, text string) string {
	return mentionOfTask().ReplaceAllStringFunc(text, func(mention string) string {
		before, id, _ := strings.Cut(mention, "task ")
		if task := t.Ledger.Task(ledger.TaskID(id)); task != nil {
			return before + "task “" + usertext.Headline(task.Title, 60) + "”"
		}
		return mention
	})
}
