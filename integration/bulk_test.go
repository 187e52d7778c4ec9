package integration

import (
	"fmt"
	"strings"
	"testing"
)

func TestAPatchOfLargeFilesAppliesBothWays(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`big() { { head -c 9000000 /dev/zero; echo "$1"; } > "$1"; }
		big edited; big deleted; big moved; big "now a link"; echo small > grown; echo text > text`)
	before := w.tree()
	w.save()
	w.sh(`echo more >> edited; chmod +x edited; rm deleted "now a link"; ln -s text "now a link"; mv moved there
		head -c 9000000 /dev/zero >> grown; { head -c 9000000 /dev/zero; head -c 999 /dev/urandom; } > 'new "one"'; echo more >> text`)
	after, patch := w.tree(), w.ok("diff")
	w.contains(patch, "rename to there", "+more")
	w.write("../change.patch", patch)
	w.sh("git apply -R ../change.patch")
	w.hasTree(before)
	w.sh("git apply ../change.patch")
	w.hasTree(after)
	w.save()
	w.is.Equal(w.ok("show", "latest"), patch)
}

// manyFiles writes enough files for a save to take its path for large batches.
func manyFiles(w *world) {
	for i := range 450 {
		w.write(fmt.Sprintf("d%d/f%d.txt", i%7, i), fmt.Sprintln("line of file", i))
	}
}

func TestBorrowedBlobsAreTheFilesExactBytesAndOutliveTheProject(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	manyFiles(w)
	w.sh(`git init -q; printf '*.crlf text eol=crlf\n' > .gitattributes; printf 'converted\r\n' > a.crlf
		git add -A; git commit -qm all; git gc -q
		git update-index --assume-unchanged d0/f0.txt; echo hidden > d0/f0.txt; echo untracked > new`)
	project := w.tree()
	first := w.exits(0, "save", "-q", "-v")
	w.contains(first.stderr, "git pack-objects")
	w.hasTree(project)
	w.sh("rm -rf .git")
	files := w.tree()
	w.sh("rm -r ./* .gitattributes")
	w.ok("restore", strings.TrimSpace(first.stdout))
	w.hasTree(files)
}

func TestADamagedProjectDoesNotSpoilTheFirstCheckpoint(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	manyFiles(w)
	w.sh(`git init -q; git add -A; git commit -qm all; git gc -q
		pack=$(ls .git/objects/pack/*.pack); chmod u+w "$pack"
		head -c 4000 /dev/zero | dd of="$pack" bs=1 seek=$(($(wc -c < "$pack") - 6000)) conv=notrunc 2>/dev/null`)
	w.roundTrip(func() { w.sh("rm -r d*") })
}

func TestALostLedgerLineDoesNotFreeItsNumber(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save()
	w.write("a", "reported")
	lost := w.save()
	w.ok("gc")
	w.with("STORE=" + w.store()).sh(`sed -i '$d' "$STORE/ledger.jsonl"`)
	w.write("a", "later")
	w.is.Equal(decode[saveJSON](w, "save").Number, 2)
	w.ok("doctor", "--repair")
	w.is.Equal(w.ok("show", lost, "a"), "reported")
}
