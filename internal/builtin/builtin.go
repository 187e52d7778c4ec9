// Package builtin lists the ignore rules that every workspace has, in groups
// that people can switch off one by one.
package builtin

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// Group is the name by which people switch off a set of rules.
type Group string

// The groups of rules.
const (
	Build     Group = "build"
	Media     Group = "media"
	Caches    Group = "caches"
	Secrets   Group = "secrets"
	Archives  Group = "archives"
	Databases Group = "databases"
)

// Groups lists every group.
func Groups() []Group { return []Group{Build, Media, Caches, Secrets, Archives, Databases} }

// Title describes the group in a few words.
func (g Group) Title() string {
	switch g {
	case Build:
		return "build output and dependencies"
	case Caches:
		return "caches and temporary files"
	case Archives:
		return "archives and compiled programs"
	case Databases:
		return "databases and logs"
	default:
		return string(g)
	}
}

// Worth says how much someone would miss what a rule leaves out. Messages name
// the most valuable paths first.
type Worth uint8

// The degrees of worth, lowest first.
const (
	// Disposable is what a tool makes again by itself, such as a cache or an object file.
	Disposable Worth = iota
	// Generated is usually a tool's output, but people sometimes keep their own work under such a name.
	Generated
	// Precious may well be the only copy, such as a picture or a database.
	Precious
)

// Rule is one pattern in gitignore syntax.
type Rule struct {
	Pattern string
	Group   Group
	Worth   Worth
}

// Rules returns every rule, weakest first. The caller must not change the result.
func Rules() []Rule { return table() }

var table = sync.OnceValue(func() []Rule {
	rules := make([]Rule, 0, 160)
	add := func(group Group, worth Worth, patterns ...string) {
		for _, pattern := range patterns {
			rules = append(rules, Rule{pattern, group, worth})
		}
	}
	add(Build, Disposable,
		"node_modules/", "bower_components/", "jspm_packages/", ".pnpm-store/", ".next/", ".nuxt/", ".output/", ".svelte-kit/",
		".docusaurus/", ".venv/", "venv/", ".tox/", ".nox/", "*.egg-info/", ".gradle/", "Pods/", "DerivedData/", ".dart_tool/",
		".terraform/", ".stack-work/", "zig-out/", ".nyc_output/", "htmlcov/")
	add(Build, Generated, "dist/", "build/", "/target/", "_build/")
	add(Media, Precious,
		"*.png", "*.jpg", "*.jpeg", "*.gif", "*.bmp", "*.ico", "*.webp", "*.avif", "*.heic", "*.tif", "*.tiff",
		"*.mp4", "*.m4v", "*.mov", "*.avi", "*.mkv", "*.webm", "*.wmv", "*.mpg", "*.mpeg",
		"*.mp3", "*.m4a", "*.wav", "*.flac", "*.ogg", "*.opus", "*.aac")
	for _, database := range []string{"*.db", "*.sqlite", "*.sqlite3"} {
		add(Databases, Precious, database, database+"-journal", database+"-wal", database+"-shm")
	}
	add(Databases, Precious, "*.rdb")
	add(Databases, Generated, "*.log")
	add(Caches, Disposable,
		".cache/", ".tmp/", "__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".parcel-cache/",
		".turbo/", ".sass-cache/", ".zig-cache/", ".ipynb_checkpoints/", ".eslintcache",
		"*.tmp", "*.swp", "*.swo", "*.crdownload", ".DS_Store", "Thumbs.db")
	add(Caches, Generated, "*.bak")
	add(Secrets, Precious,
		".env", ".env.*", "*.env", ".envrc", ".envrc.*", ".netrc", ".pgpass", ".git-credentials",
		"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519",
		"!.env*.example", "!.env*.sample", "!.env*.template", "!*example.env", "!*sample.env", "!*template.env")
	add(Archives, Precious, "*.zip", "*.tar", "*.gz", "*.tgz", "*.bz2", "*.xz", "*.zst", "*.7z", "*.rar", "*.iso", "*.dmg")
	add(Archives, Generated, "*.deb", "*.rpm", "*.msi", "*.apk", "*.jar", "*.war", "*.whl", "*.exe", "*.dll", "*.so", "*.dylib", "*.a")
	add(Archives, Disposable, "*.o", "*.class", "*.pyc", "*.pyo")
	return rules
})

// ID is a rule's number, which is small enough to cache for every path. Zero stands for no rule.
type ID uint8

// IDOf returns the number of the rule with this pattern.
func IDOf(pattern string) ID {
	return ID(slices.IndexFunc(Rules(), func(rule Rule) bool { return rule.Pattern == pattern }) + 1)
}

// Rule returns the rule with this number, if there is one.
func (id ID) Rule() (Rule, bool) {
	if id == 0 || int(id) > len(Rules()) {
		return Rule{}, false
	}
	return Rules()[id-1], true
}

// Resembling returns the rule that a path's name fits, whichever rule decides
// for the path. It serves to describe and rank paths; git alone says what is ignored.
func Resembling(slashed string, folder bool) (Rule, bool) {
	name := path.Base(slashed)
	best := -1
	for _, key := range []string{name, "*" + path.Ext(name), ""} {
		for _, i := range rulesByKey()[key] {
			pattern, foldersOnly := strings.CutSuffix(strings.TrimLeft(Rules()[i].Pattern, "!/"), "/")
			if fits, _ := path.Match(pattern, name); fits && (folder || !foldersOnly) {
				best = max(best, i)
			}
		}
	}
	if best < 0 || strings.HasPrefix(Rules()[best].Pattern, "!") {
		return Rule{}, false
	}
	return Rules()[best], true
}

// rulesByKey spares trying every rule on every name. Its keys are whole names and
// patterns such as "*.png". The few other patterns are listed under "".
var rulesByKey = sync.OnceValue(func() map[string][]int {
	index := map[string][]int{}
	for i, rule := range Rules() {
		key := strings.Trim(rule.Pattern, "!/")
		if strings.Contains(key, "*") && key != "*"+path.Ext(key) {
			key = ""
		}
		index[key] = append(index[key], i)
	}
	return index
})

// IsCache reports whether a path's name is that of a cache or a temporary file, which nobody misses.
// Dependencies do not count, because installing them again takes someone's time.
func IsCache(slashed string) bool {
	rule, resembles := Resembling(slashed, true)
	return resembles && rule.Worth == Disposable && rule.Group != Build
}

// LooksSecret reports whether a file's name is one that usually holds credentials.
// That includes some names that no rule leaves out, because harmless files have them too.
func LooksSecret(slashed string) bool {
	if rule, ok := Resembling(slashed, false); ok && rule.Group == Secrets {
		return true
	}
	return slices.Contains([]string{".pem", ".key", ".p12", ".pfx", ".jks", ".keystore"}, path.Ext(slashed)) ||
		slices.Contains([]string{".pypirc", "credentials", "credentials.json", "secrets.json", "secrets.yaml", "secrets.yml"}, path.Base(slashed))
}
