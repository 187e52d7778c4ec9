package excludes

// group is a set of built-in patterns.
type group struct {
	name     string
	patterns []string
}

// builtin returns the built-in patterns. They name only what can be made again,
// or should not be copied: nothing that people edit as source.
func builtin() []group {
	return []group{
		{"build output and dependencies", []string{
			"node_modules/", "bower_components/", "jspm_packages/", ".pnpm-store/", "dist/", "build/", "/target/",
			".next/", ".nuxt/", ".output/", ".svelte-kit/", ".docusaurus/", ".venv/", "venv/", ".tox/", ".nox/",
			"*.egg-info/", ".gradle/", "Pods/", "DerivedData/", ".dart_tool/", ".terraform/", ".stack-work/",
			"_build/", "zig-out/", ".nyc_output/", "htmlcov/",
		}},
		{"media", []string{
			"*.png", "*.jpg", "*.jpeg", "*.gif", "*.bmp", "*.ico", "*.webp", "*.avif", "*.heic", "*.tif", "*.tiff",
			"*.mp4", "*.m4v", "*.mov", "*.avi", "*.mkv", "*.webm", "*.wmv", "*.mpg", "*.mpeg",
			"*.mp3", "*.m4a", "*.wav", "*.flac", "*.ogg", "*.opus", "*.aac",
		}},
		{"caches and temporary files", []string{
			".cache/", ".tmp/", "__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".parcel-cache/",
			".turbo/", ".sass-cache/", ".zig-cache/", ".ipynb_checkpoints/", ".eslintcache",
			"*.bak", "*.tmp", "*.swp", "*.swo", "*.crdownload", ".DS_Store", "Thumbs.db",
		}},
		{"secrets", []string{".env", ".env.*", "!.env.example", "!.env.sample", "!.env.template"}},
		{"archives and compiled programs", []string{
			"*.zip", "*.tar", "*.gz", "*.tgz", "*.bz2", "*.xz", "*.zst", "*.7z", "*.rar", "*.iso", "*.dmg",
			"*.deb", "*.rpm", "*.msi", "*.apk", "*.jar", "*.war", "*.whl",
			"*.exe", "*.dll", "*.so", "*.dylib", "*.o", "*.a", "*.class", "*.pyc", "*.pyo",
		}},
		{"databases and logs", []string{
			"*.db", "*.db-journal", "*.db-wal", "*.db-shm", "*.sqlite", "*.sqlite3", "*.sqlite-journal",
			"*.sqlite-wal", "*.sqlite-shm", "*.rdb", "*.log",
		}},
	}
}
