package activity

import (
	"testing"

	"github.com/matryer/is"
)

func TestOnlyAWholeAnswerIsBelieved(t *testing.T) {
	is := is.New(t)
	const answer = "epoch 7\x00ff\x00\x00src/lib\x00/\x00"
	a, sure := parse(answer)
	is.True(sure)
	is.Equal(a.Token, "epoch 7")
	is.Equal(a.Watched, uint64(255))
	is.Equal(a.Dirty, []string{"", "src/lib"})
	for i := range len(answer) {
		_, sure := parse(answer[:i])
		is.True(!sure)
	}
	a, sure = parse("epoch 7\x00\x00/\x00")
	is.True(!sure && a.Token == "epoch 7") // the watcher cannot tell, but can next time
}
