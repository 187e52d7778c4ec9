// Package activity lets a save ask a running watcher which folders have changed.
// They talk over a Unix socket in the store, which only the store's owner can reach.
//
// The question is a token and a newline. The answer is fields that each end in
// a NUL: a new token, the digest of the watched folders (empty if the watcher
// cannot tell), the changed folders, and a last field "/", which
// shows that the answer is complete.
package activity

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"cairn/internal/durable"
	"cairn/shadow"
)

const (
	socket   = "watch.sock"
	endField = "/"
	// timeout limits one question and its answer. It is about what a scan of a large tree takes, so waiting
	// longer would gain nothing.
	timeout = 200 * time.Millisecond
)

// withAddress calls use with an address of the store's socket. The kernel limits the length of such an
// address, so it goes through an open descriptor of the store, and is valid only during the call.
func withAddress(store string, use func(address *net.UnixAddr) error) error {
	if runtime.GOOS != "linux" {
		return errors.ErrUnsupported // only with inotify can a watcher be sure that it has seen every change so far
	}
	dir, err := os.Open(store)
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	return use(&net.UnixAddr{Net: "unix", Name: fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), socket)})
}

// Client is the path of a store. It asks the watcher that is running there, if there is one.
type Client string

// Since implements [shadow.Watcher].
func (c Client) Since(_ context.Context, token string) (shadow.Activity, bool) {
	if _, err := os.Lstat(filepath.Join(string(c), socket)); err != nil {
		return shadow.Activity{}, false
	}
	var answer []byte
	// The error is not needed: a failure leaves the answer incomplete, and parse rejects that.
	_ = withAddress(string(c), func(address *net.UnixAddr) error {
		conn, err := net.DialUnix("unix", nil, address)
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close() }()
		if err := conn.SetDeadline(time.Now().Add(timeout)); err != nil {
			return err
		}
		if _, err := io.WriteString(conn, token+"\n"); err != nil {
			return err
		}
		answer, err = io.ReadAll(conn)
		return err
	})
	return parse(string(answer))
}

// parse decodes an answer. It returns false if the answer is incomplete, or the watcher cannot tell what
// changed.
func parse(answer string) (shadow.Activity, bool) {
	body, whole := strings.CutSuffix(answer, "\x00"+endField+"\x00")
	fields := strings.Split(body, "\x00")
	if !whole || len(fields) < 2 || strings.Contains(fields[0], "\n") {
		return shadow.Activity{}, false
	}
	watched, err := strconv.ParseUint(fields[1], 16, 64)
	return shadow.Activity{Token: fields[0], Watched: watched, Dirty: fields[2:]}, err == nil
}

// Serve answers questions with the watcher until stop is called.
func Serve(ctx context.Context, store string, w shadow.Watcher) (stop func(), err error) {
	path := filepath.Join(store, socket)
	if err := durable.Remove(path); err != nil {
		return nil, err
	}
	var listener *net.UnixListener
	err = withAddress(store, func(address *net.UnixAddr) (err error) {
		listener, err = net.ListenUnix("unix", address)
		return err
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false) // its address is no longer valid, so stop removes the socket by its path
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go answer(ctx, conn, w)
		}
	}()
	return func() {
		_ = os.Remove(path)
		_ = listener.Close()
	}, nil
}

// answer replies to one question. On any failure it just closes the connection, and the save that asked
// scans every file instead.
func answer(ctx context.Context, conn net.Conn, w shadow.Watcher) {
	defer func() { _ = conn.Close() }()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_ = conn.SetDeadline(time.Now().Add(timeout))
	token, err := bufio.NewReader(io.LimitReader(conn, 256)).ReadString('\n')
	if err != nil {
		return
	}
	a, sure := w.Since(ctx, strings.TrimSuffix(token, "\n"))
	fields := []string{a.Token, ""}
	if sure {
		fields = append([]string{a.Token, strconv.FormatUint(a.Watched, 16)}, a.Dirty...)
	}
	_, _ = io.WriteString(conn, strings.Join(append(fields, endField, ""), "\x00"))
}
