package cli

import (
	"runtime"
	"runtime/debug"
	"strings"

	"cairn/internal/render"
)

// release and commit are set by the linker for a release.
var release, commit string

// build says which cairn this is.
type build struct {
	Version  string `json:"version"`
	Commit   string `json:"commit"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func version() string {
	if release != "" {
		return release
	}
	return "0.1.0-dev"
}

func thisBuild() build {
	b := build{Version: version(), Commit: commit, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok && b.Commit == "" {
		for _, s := range info.Settings {
			if s.Key == "vcs.revision" {
				b.Commit = s.Value[:min(len(s.Value), 12)] + b.Commit
			} else if s.Key == "vcs.modified" && s.Value == "true" {
				b.Commit += "-dirty"
			}
		}
	}
	return b
}

func (a *app) printVersion() error {
	return show(a, thisBuild(), func(p render.Printer, b build) {
		p.Linef("cairn %s (%s)", b.Version, strings.TrimPrefix(b.Commit+", "+b.Go+", "+b.Platform, ", "))
	})
}

type versionFlag bool

func (versionFlag) BeforeReset(a *app) error {
	if err := a.printVersion(); err != nil {
		return err
	}
	return exit(0)
}
