package gitexec

import (
	"os"
	"strings"
)

func osRelease() string {
	text, _ := os.ReadFile("/etc/os-release") // without it, every distribution is listed
	return string(text)
}

// installSteps returns the commands that install git on the given system.
func installSteps(goos, release string) string {
	switch goos {
	case "darwin":
		return "  xcode-select --install\nor, with Homebrew:\n  brew install git"
	case "windows":
		return "  winget install --id Git.Git -e\nor use the installer from https://git-scm.com/download/win"
	}
	families := []struct{ id, title, command string }{
		{"debian", "Debian, Ubuntu", "sudo apt install git"},
		{"fedora", "Fedora, RHEL", "sudo dnf install git"},
		{"arch", "Arch", "sudo pacman -S git"},
	}
	var ids string
	for line := range strings.Lines(release) {
		if key, value, _ := strings.Cut(line, "="); key == "ID" || key == "ID_LIKE" {
			ids += value
		}
	}
	var all []string
	for _, f := range families {
		if strings.Contains(ids, f.id) {
			return "  " + f.command
		}
		all = append(all, "  "+f.title+": "+f.command)
	}
	return strings.Join(all, "\n") + "\n  elsewhere: https://git-scm.com/downloads"
}
