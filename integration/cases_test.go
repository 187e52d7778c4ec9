package integration

import "testing"

func TestEditsAdditionsDeletionsAndRenamesRoundTrip(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`echo a > edited; echo b > deleted; echo c > renamed; printf '\0\1\2' > binary`)
	w.roundTrip(func() {
		w.sh(`echo more >> edited; rm deleted; mv renamed moved; printf '\0\3' > binary; echo d > added`)
	})
}
