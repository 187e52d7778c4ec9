package integration

import "testing"

// takingOut runs three scripts: the start, a step, and later edits that it leaves unsaved. It returns the step's id.
func takingOut(t *testing.T, start, step, later string) (*world, string) {
	t.Helper()
	w := newWorld(t)
	w.sh(start)
	w.save()
	w.sh(step)
	id := w.save()
	w.sh(later)
	return w, id
}

func TestRevertKeepsLaterEdits(t *testing.T) {
	t.Parallel()
	// want is a script that makes the right result in an empty folder.
	for name, c := range map[string]struct{ start, step, later, want string }{
		"in the same file":       {"seq 20 > a", "sed -i 2s/2/step/ a", "echo later >> a", "seq 20 > a; echo later >> a"},
		"with CRLF and no end":   {`printf '1\r\n2\r\n3\r\n4' > a; echo '* text=auto' > .gitattributes`, "sed -i s/1/x/ a", "printf y >> a", `printf '1\r\n2\r\n3\r\n4y' > a; echo '* text=auto' > .gitattributes`},
		"added and deleted":      {"echo 1 > a", "rm a; echo 2 > b", "echo 3 > c", "echo 1 > a; echo 3 > c"},
		"taken out already":      {"echo 1 > a; echo 2 > b", "echo x > a; rm b", "echo 1 > a; echo 2 > b; chmod 600 b", "echo 1 > a; echo 2 > b; chmod 600 b"},
		"binary file":            {`printf '\0old' > a`, `printf '\0new' > a`, "chmod 600 a", `printf '\0old' > a; chmod 600 a`},
		"link":                   {"ln -s x a; echo 1 > b", "ln -sfn y a; ln -sf x b", "echo 2 > c", "ln -s x a; echo 1 > b; echo 2 > c"},
		"renamed in the step":    {"seq 20 > a", "mkdir d; mv a d/b", "echo later >> d/b", "seq 20 > a; echo later >> a"},
		"renamed after the step": {"seq 20 > a", "sed -i 2s/2/step/ a", "mv a b; echo later >> b", "seq 20 > b; echo later >> b"},
		"bits":                   {"echo 1 > a; chmod 600 a", "chmod 755 a", "echo 2 > a", "echo 2 > a; chmod 600 a"},
		"other bits":             {"echo 1 > a; mkdir -m 750 d", "chmod +x a; chmod o+rx d", "chmod go= a; chmod g+w d", "echo 1 > a; chmod 600 a; mkdir -m 770 d"},
		"folders":                {"mkdir -m 700 d", "rmdir d; mkdir -p e/f g; echo 1 > g/a", "echo 2 > g/b", "mkdir -m 700 d; mkdir g; echo 2 > g/b"},
		"folder deleted since":   {"mkdir -m 700 d; echo 1 > d/a; echo 2 > d/b", "rm d/a", "rm -r d", "mkdir -m 700 d; echo 1 > d/a"},
		"file became a folder":   {"echo 1 > a", "rm a; mkdir a; echo 2 > a/b", "echo 3 > c", "echo 1 > a; echo 3 > c"},
		"left out in its folder": {"true", "mkdir d; echo 1 > d/a", "echo 2 > d/x.log", "mkdir d; echo 2 > d/x.log"},
		"uncovered by the step":  {"echo s > .gitignore; echo 1 > s", ": > .gitignore", "true", "echo s > .gitignore; echo 1 > s"},
		"another empty file":     {"true", ": > a", "rm a; : > b", ": > b"},
		"copy of a left-out one": {"true", "seq 20 > a", "cp a b; echo a > .gitignore", "seq 20 > a; cp a b; echo a > .gitignore"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, step := takingOut(t, c.start, c.step, c.later)
			before, want := w.tree(), w.in("../want")
			want.sh(c.want)
			w.ok("revert", step)
			w.hasTree(want.tree())
			w.ok("undo")
			w.hasTree(before)
		})
	}
}
