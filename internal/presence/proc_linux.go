package presence

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// processIDs lists the processes in ascending order.
func processIDs() ([]int, error) {
	if self, err := os.Readlink("/proc/self"); err != nil {
		return nil, err
	} else if self != strconv.Itoa(os.Getpid()) {
		return nil, errors.New("/proc belongs to another process namespace")
	}
	names, err := namesIn("/proc")
	ids := make([]int, 0, len(names))
	for _, name := range names {
		if id, err := strconv.Atoi(name); err == nil {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// newestID returns the id that the system last gave to a process or thread, or 0 if it does not say.
func newestID() int {
	text := strings.TrimSpace(readStart("/proc/loadavg"))
	return number(text[strings.LastIndexByte(text, ' ')+1:])
}

func currentFolder(id int) (string, error) { return os.Readlink(procFile(id, "cwd")) }

func programName(id int) string { return strings.TrimSuffix(readStart(procFile(id, "comm")), "\n") }

// status is the part of /proc/ID/status that matters here.
type status struct {
	name, state string
	// process differs from the id that was asked for if that id is a thread's.
	process, parent int
}

func (s status) running() bool { return s.state[0] == 'R' || s.state[0] == 'D' }
func (s status) ended() bool   { return s.state[0] == 'Z' || s.state[0] == 'X' }

// readStatus reports false if there is no such process.
func readStatus(id int) (status, bool) {
	text := readStart(procFile(id, "status"))
	s := status{name: field(text, "Name"), state: field(text, "State"), process: number(field(text, "Tgid")), parent: number(field(text, "PPid"))}
	return s, s.state != ""
}

// startedProcesses returns the processes that this one started and has not yet waited for.
// Package os holds a handle, called a pidfd, for each of them.
func startedProcesses() map[int]bool {
	started := map[int]bool{}
	descriptors, _ := namesIn("/proc/self/fd") // The caller copes with an empty answer.
	for _, fd := range descriptors {
		if kind, _ := os.Readlink("/proc/self/fd/" + fd); strings.Contains(kind, "pidfd") {
			if id := number(field(readStart("/proc/self/fdinfo/"+fd), "Pid")); id > 0 {
				started[id] = true
			}
		}
	}
	return started
}

func procFile(id int, name string) string { return "/proc/" + strconv.Itoa(id) + "/" + name }

func namesIn(folder string) ([]string, error) {
	f, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return f.Readdirnames(-1)
}

// readStart returns the first lines of a file, or "" if it cannot be read. It makes
// three system calls, where os.ReadFile makes about three times as many.
func readStart(path string) string {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer func() { _ = unix.Close(fd) }()
	var buffer [512]byte
	n, _ := unix.Read(fd, buffer[:])
	return string(buffer[:max(n, 0)])
}

// field returns the value of the line "key: value", or "".
func field(text, key string) string {
	for line := range strings.Lines(text) {
		if name, value, _ := strings.Cut(line, ":"); name == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// number returns 0 for text that is not a number. No process has that id.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
