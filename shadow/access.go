package shadow

import "cairn/internal/scan"

// checkAccess refuses edits that the system would not allow, and notes the
// read-only folders that their owner can open.
func (p *Plan) checkAccess() error {
	p.locked = map[string]scan.Mode{}
	checked := map[string]bool{}
	for _, e := range p.edits {
		parent := scan.Parent(e.path)
		reason := p.obstacleAt(e)
		if reason == "" && !e.onlyBits() && !checked[parent] {
			checked[parent], reason = true, p.obstacleIn(parent)
		}
		if reason != "" {
			return &RefusedError{Path: e.path, Reason: reason}
		}
	}
	return nil
}

// obstacleAt says why the edit cannot be made to what is at its path, or returns "".
func (p *Plan) obstacleAt(e edit) string {
	if e.from.absent() {
		return ""
	}
	const sticky = 0o1000
	r, parent := p.State.repo, scan.Parent(e.path)
	path := r.inWorkspace(e.path)
	switch {
	case e.onlyBits() && !actsAsOwner(path):
		return "belongs to another user, so its permissions cannot be restored"
	case !e.onlyBits() && p.State.root.Find(parent).Stat.Mode&sticky != 0 && !actsAsOwner(path) && !actsAsOwner(r.inWorkspace(parent)):
		return "belongs to another user, and its folder lets only a file's owner replace or delete it"
	}
	return fixedInPlace(path, e.onlyBits())
}

// obstacleIn says why nothing can be made or removed in a folder, or returns "".
func (p *Plan) obstacleIn(parent string) string {
	folder, path := p.State.root.Find(parent), p.State.repo.inWorkspace(parent)
	if folder == nil {
		return ""
	}
	if reason := fixedInPlace(path, true); reason != "" {
		return "is in a folder that " + reason
	}
	if canWrite(path) {
		return ""
	}
	if folder.Stat.Mode&0o200 != 0 || !actsAsOwner(path) {
		return "is in a folder that you cannot write to"
	}
	p.locked[parent] = folder.Stat.Mode.Perm()
	return ""
}
