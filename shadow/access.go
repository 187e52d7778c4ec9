package shadow

import "cairn/internal/scan"

// checkAccess refuses edits that the system would not allow, and notes the
// read-only folders that their owner can open.
func (p *Plan) checkAccess() error {
	r := p.State.repo
	p.locked = map[string]scan.Mode{}
	checked := map[string]bool{}
	for _, e := range p.edits {
		if e.onlyBits() {
			if !canChmod(r.inWorkspace(e.path)) {
				return &RefusedError{Path: e.path, Reason: "belongs to another user, so its permissions cannot be restored"}
			}
			continue
		}
		parent := scan.Parent(e.path)
		if checked[parent] {
			continue
		}
		checked[parent] = true
		folder := p.State.root.Find(parent)
		if folder == nil || canWrite(r.inWorkspace(parent)) {
			continue
		}
		if folder.Stat.Mode&0o200 != 0 || !canChmod(r.inWorkspace(parent)) {
			return &RefusedError{Path: e.path, Reason: "is in a folder that you cannot write to"}
		}
		p.locked[parent] = folder.Stat.Mode.Perm()
	}
	return nil
}
