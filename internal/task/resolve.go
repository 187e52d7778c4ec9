package task

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"cairn/internal/fault"
	"cairn/ledger"
	"cairn/shadow"
)

// find resolves every way to name a checkpoint within its task.
func (tl *timeline) find(ref string) *checkpoint {
	if ref == "initial" {
		ref = "0"
	}
	if back, ok := strings.CutPrefix(ref, "latest"); ok && (back == "" || back[0] == '~') {
		steps := len(back) // "latest~" is one step back, as in git
		if len(back) > 1 {
			n, err := strconv.ParseUint(back[1:], 10, 31)
			if err != nil {
				return nil
			}
			steps = int(n)
		}
		return tl.latest(steps)
	}
	if number, err := strconv.ParseUint(ref, 10, 31); err == nil && (len(ref) < minPrefix || ref[0] != '0') {
		if i := slices.IndexFunc(tl.checkpoints, func(c *checkpoint) bool { return c.Number == int(number) }); i >= 0 {
			return tl.checkpoints[i]
		}
	}
	return tl.byName[ref]
}

const minPrefix = 7

func isIDPrefix(ref string) bool {
	return len(ref) >= minPrefix && strings.Trim(strings.ToLower(ref), "0123456789abcdef") == ""
}

// checkName refuses a name that could be read as another way to name a checkpoint.
func checkName(name string) error {
	var problem string
	switch {
	case name == "":
		return nil
	case strings.Trim(name, "0123456789") == "":
		problem = "it reads as a checkpoint's number"
	case isIDPrefix(name):
		problem = "it reads as a checkpoint's id"
	case name == "initial" || name == "latest" || strings.HasPrefix(name, "latest~"):
		problem = "that word already names a checkpoint"
	case name[0] == '-':
		problem = "it reads as a flag"
	case strings.TrimSpace(name) != name || strings.ContainsFunc(name, unicode.IsControl):
		problem = "it has a control character, or a space at one end"
	default:
		return checkText("name", name, 200)
	}
	return fault.Usage.Errorf("%q cannot be a name: %s; choose one such as before-upgrade", name, problem)
}

// resolve finds a checkpoint of the shown task, or by its id one of any task.
func (t *txn) resolve(ref string) (*checkpoint, *timeline, error) {
	info, err := t.shownTask()
	if err != nil {
		return nil, nil, err
	}
	tl, err := t.book.timeline(info)
	if err != nil {
		return nil, nil, err
	}
	c := tl.find(ref)
	if c == nil && isIDPrefix(ref) {
		if c, tl, err = t.findByID(strings.ToLower(ref), tl); err != nil {
			return nil, nil, err
		}
	}
	switch {
	case c == nil:
		return nil, nil, fault.NotFound.Errorf("no checkpoint %q in task %s; 'cairn log' lists its numbers, names and ids", ref, info.ID)
	case c.dropped != "":
		return nil, nil, fault.NotFound.Errorf("checkpoint %d is gone (%s); 'cairn log' lists those that remain", c.Number, c.dropped)
	}
	return c, tl, nil
}

// findByID looks in every task, unless near has the whole id. It returns nil if there is none.
func (t *txn) findByID(prefix string, near *timeline) (*checkpoint, *timeline, error) {
	if c := near.byID[ledger.CheckpointID(prefix)]; c != nil {
		return c, near, nil
	}
	lines, err := t.book.within(spans{{0, t.book.size}}, `"`+prefix)
	if err != nil {
		return nil, nil, err
	}
	var found *ledger.Checkpoint
	for _, line := range lines {
		if c, ok := line.Body.(*ledger.Checkpoint); ok && strings.HasPrefix(string(c.ID), prefix) && !t.book.task(line.Task()).Deleted {
			if found != nil && found.ID != c.ID {
				return nil, nil, fault.Usage.Errorf("more than one checkpoint's id begins with %s; give more digits", prefix)
			}
			found = c
		}
	}
	if found == nil {
		return nil, near, nil
	}
	if found.Task != near.task.ID {
		if near, err = t.book.timeline(t.book.task(found.Task)); err != nil {
			return nil, nil, err
		}
	}
	return near.byID[found.ID], near, nil
}

// parentOf returns the snapshot that a checkpoint's step starts from. If that is
// gone, it returns the nearest earlier one that remains, and false.
func (t *txn) parentOf(c *checkpoint, tl *timeline) (shadow.Snapshot, bool, error) {
	if c.Parent == "" {
		return shadow.Snapshot{}, c.Number == 0, nil
	}
	parent, _, err := t.findByID(string(c.Parent), tl)
	if err != nil {
		return shadow.Snapshot{}, false, err
	} else if parent != nil && parent.dropped == "" {
		return parent.snapshot(), true, nil
	}
	for _, earlier := range slices.Backward(tl.retained()) {
		if earlier.at < c.at {
			return earlier.snapshot(), false, nil
		}
	}
	return shadow.Snapshot{}, false, nil
}
