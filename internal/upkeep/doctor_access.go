package upkeep

import (
	"fmt"
	"os"
	"strings"

	"cairn/internal/english"
	"cairn/internal/fault"
	"cairn/internal/shell"
)

// checkAccess names the files of the store that the user may not use, such as
// those that root left there. The other checks would mistake them for damage,
// so if there are any, those checks do not run and a repair fails.
func (d *doctor) checkAccess() (usable bool, err error) {
	unusable := d.ws.Unusable()
	if len(unusable) == 0 {
		return true, nil
	}
	var paths []string
	foreign, top := false, d.ws.Store
	for _, u := range unusable {
		paths, foreign = append(paths, u.Path), foreign || u.Foreign
		if strings.HasPrefix(u.Path, d.ws.Store) {
			continue
		}
		top = string(d.ws.Home)
		if !strings.HasPrefix(u.Path, top) {
			top = u.Path // a folder above the home
		}
	}
	cause, command := "", "chmod -R u+rwX "+shell.Word(top)
	if foreign {
		cause = ", which another user owns"
		command = fmt.Sprintf("sudo chown -R %d:%d %s && %s", os.Geteuid(), os.Getegid(), shell.Word(top), command)
	}
	problem := fmt.Sprintf("you have no permission to use %s of cairn's%s: %s", english.Count(len(paths), "path"), cause, english.FirstFew(paths, 5))
	if d.repair {
		return false, fault.Failed.Errorf("%s. Nothing was repaired; first run: %s", problem, command)
	}
	d.report("access", LevelProblem, "run: "+command, "%s", problem)
	return false, nil
}
