// Package activity is the line on which a save asks a running watcher what
// changed: a Unix socket in the store, which only its owner can reach.
//
// The question is a token and a newline. The answer is fields that each end in
// a NUL: a new token, the digest of the watched folders (empty if the watcher
// cannot tell), the changed folders, and a last field "/".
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
	socket = "watch.sock"
	last   = "/"
	// patience is about what a scan of a large tree takes.
	patience = 200 * time.Millisecond
)

// reach calls use with an address of the socket that is short enough for the kernel.
func reach(store string, use func(address *net.UnixAddr) error) error {
	if runtime.GOOS != "linux" {
		return errors.ErrUnsupported // only inotify keeps events in an order that can be proved
	}
	dir, err := os.Open(store)
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	return use(&net.UnixAddr{Net: "unix", Name: fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), socket)})
}

// Client asks the watcher of the store at this path.
type Client string

// Since implements [shadow.Watcher].
func (c Client) Since(_ context.Context, token string) (shadow.Activity, bool) {
	if _, err := os.Lstat(filepath.Join(string(c), socket)); err != nil {
		return shadow.Activity{}, false
	}
	var answer []byte
	_ = reach(string(c), func(address *net.UnixAddr) error { // a failure leaves the answer incomplete
		conn, err := net.DialUnix("unix", nil, address)
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close() }()
		if err := conn.SetDeadline(time.Now().Add(patience)); err != nil {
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

func parse(answer string) (shadow.Activity, bool) {
	body, whole := strings.CutSuffix(answer, "\x00"+last+"\x00")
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
	if err := reach(store, func(address *net.UnixAddr) (err error) {
		listener, err = net.ListenUnix("unix", address)
		return err
	}); err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false) // its address is no longer valid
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

// answer gives up silently: the caller then scans.
func answer(ctx context.Context, conn net.Conn, w shadow.Watcher) {
	defer func() { _ = conn.Close() }()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_ = conn.SetDeadline(time.Now().Add(patience))
	token, err := bufio.NewReader(io.LimitReader(conn, 256)).ReadString('\n')
	if err != nil {
		return
	}
	a, sure := w.Since(ctx, strings.TrimSuffix(token, "\n"))
	fields := []string{a.Token, ""}
	if sure {
		fields = append([]string{a.Token, strconv.FormatUint(a.Watched, 16)}, a.Dirty...)
	}
	_, _ = io.WriteString(conn, strings.Join(append(fields, last, ""), "\x00"))
}
