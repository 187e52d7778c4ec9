package cli

import (
	"strings"
	"testing"

	"github.com/matryer/is"
)

func TestValuesOfGlobalFlagsAreNotTakenForCommands(t *testing.T) {
	for line, words := range map[string]string{
		"-C save log":                           "log",
		"-qvC save log":                         "log",
		"-Csave log":                            "log",
		"-Cq log":                               "log",
		"--directory=save log":                  "log",
		"--task save --lock-timeout 1s log":     "log",
		"--workspace save --json --version log": "log",
		"--color never log":                     "log",
		"--color log":                           "log",
		"diff 1 -- save":                        "diff 1",
		"log -C":                                "log",
	} {
		t.Run(line, func(t *testing.T) {
			is.New(t).Equal(strings.Join(splitLine(strings.Fields(line)).words, " "), words)
		})
	}
}

func TestTextThatLooksLikeAFlagIsGuardedUnlessItIsAValue(t *testing.T) {
	for line, guarded := range map[string]string{
		"message,add,- a b":         "message,add,--,- a b",
		"message,add,-qv,- a b":     "message,add,-qv,--,- a b",
		"message,add,--color,- a b": "message,add,--color,--,- a b",
		"message,add,--task,- a b":  "message,add,--task,- a b",
		"message,add,-Cmy folder,x": "message,add,-Cmy folder,x",
	} {
		t.Run(line, func(t *testing.T) {
			is.New(t).Equal(strings.Join(splitLine(strings.Split(line, ",")).guardText(), ","), guarded)
		})
	}
}
