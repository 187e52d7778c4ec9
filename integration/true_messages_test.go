package integration

import "testing"

func TestShowRefusesAListingFlagBesideAFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.threeCheckpoints()
	for _, flag := range []string{"--stat", "--name-status"} {
		r := w.exits(2, "show", "latest", "a", flag)
		w.contains(r.stderr, flag)
		w.is.Equal(r.stdout, "")
	}
}

func TestStatusOfAnEmptiedTaskDoesNotDenyTheOtherCheckpoints(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("a", "0")
	task := decode[saveJSON](w, "save").Task
	w.sh("echo 1 > a; cairn task start next; cairn gc --max-size 1 --yes")
	status := w.ok("--task", task, "status")
	w.contains(status, task+" has no checkpoint", "cairn --task "+task+" save")
	w.lacks(status, "checkpoints in "+w.dir)
	w.ok("--task", task, "save")
	w.contains(w.ok("--task", task, "status"), "No changes since")
}
