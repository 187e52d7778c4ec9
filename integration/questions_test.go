package integration

import "testing"

func TestAQuestionOutsideTasksTakesNoTasksNumber(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	task := decode[saveJSON](w, "save").Task
	w.sh(`cairn question add 'Inside?'; cairn task start other; cairn task finish --outcome completed`)
	w.is.Equal(w.ok("question", "add", "-q", "Outside?"), "2\n")
	w.ok("task", "switch", task)
	w.is.Equal(w.ok("question", "add", "-q", "Later?"), "3\n")
	w.is.Equal(w.exits(0, "question", "resolve", "1", "--answer", "yes").stderr, "")
	w.contains(w.ok("question", "list"), "resolved  Inside?", "open      Outside?")
}

func TestASharedQuestionNumberIsNeverResolvedSilently(t *testing.T) {
	t.Parallel()
	for _, chosen := range []string{"Inside?", "Outside?"} {
		w := newWorld(t)
		w.ok("question", "add", "Outside?")
		task := decode[saveJSON](w, "save").Task
		w.sh(`cairn question add 'Inside?'; sed -i '/question.opened/s/"number":2/"number":1/' "$CAIRN_HOME"/workspaces/*/ledger.jsonl`)
		w.contains(w.exits(0, "question", "list").stderr, "two open questions have the number 1")
		w.contains(w.exits(2, "question", "resolve", "1", "--answer", "yes").stderr, `"Outside?" with '--task none'`, `"Inside?" with '--task `+task)
		flag, other := task, "Outside?"
		if chosen == other {
			flag, other = "none", "Inside?"
		}
		w.ok("--task", flag, "question", "resolve", "1", "--answer", "yes")
		w.contains(w.ok("question", "list"), "resolved  "+chosen, "open      "+other)
		w.contains(w.exits(0, "question", "resolve", "1", "--answer", "no").stderr, `this answers "`+other)
		w.exits(4, "question", "resolve", "1", "--answer", "again")
	}
}
