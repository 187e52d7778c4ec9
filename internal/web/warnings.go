package web

import (
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"

	"cairn/internal/store"
)

// warningHeader carries an operation's warnings, each percent-encoded. It does for the page what stderr
// does for a command, so that the body can be the same JSON that the command prints.
const warningHeader = "Cairn-Warning"

// warnings collects one operation's warnings for the page, and drops its progress reports. Debug messages
// still go to the terminal, for --verbose.
type warnings struct {
	store.Notifier
	// waiting counts the server's operations that have had to wait for the lock and have not ended. waited is set if this is one.
	waiting *atomic.Int32
	waited  atomic.Bool

	mu   sync.Mutex
	list []string
}

func (n *warnings) Note(string)               {}
func (n *warnings) Progress(string, int, int) {}

func (n *warnings) Waiting() {
	if !n.waited.Swap(true) {
		n.waiting.Add(1)
	}
}

// close says that the operation has ended.
func (n *warnings) close() {
	if n.waited.Swap(false) {
		n.waiting.Add(-1)
	}
}

func (n *warnings) Warn(message string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.list = append(n.list, message)
}

// addTo adds the warnings to a response's header, each as say words it. Those that would make
// the header larger than browsers accept go to the terminal instead.
func (n *warnings) addTo(h http.Header, say func(string) string) {
	n.mu.Lock()
	list := n.list
	n.mu.Unlock()
	room := 64 << 10
	for _, message := range list {
		value := url.QueryEscape(say(message))
		room -= len(warningHeader) + len(value)
		if room > 0 {
			h.Add(warningHeader, value)
		} else {
			n.Notifier.Warn(message)
		}
	}
	if room <= 0 {
		h.Add(warningHeader, url.QueryEscape("more warnings are in the terminal that runs 'cairn ui'"))
	}
}
