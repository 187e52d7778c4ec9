version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^exec\.Command(Context)?$
          msg: git starts in gitexec, and every other program in internal/process
        - pattern: ^fmt\.Print(f|ln)?$
          msg: write to the stream that the command was given
    # Imports run one way; docs/architecture.md draws them.
    depguard:
      rules:
        everything:
          deny:
            - pkg: github.com/go-git
              desc: cairn runs the installed git
        gitexec:
          files: ["**/gitexec/*.go", "!$test"]
          deny:
            - pkg: cairn/
              desc: gitexec is the bottom layer
        leaves:
          files: ["**/nested/*.go", "**/excludes/*.go", "**/ledger/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, golang.org/x, cairn/gitexec, cairn/internal/builtin, cairn/internal/dotgit, cairn/internal/durable, cairn/internal/presence, cairn/internal/rename, cairn/internal/textfile]
        shadow:
          files: ["**/shadow/*.go", "**/internal/scan/*.go", "**/internal/swap/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - golang.org/x
            - github.com/gofrs/flock
            - cairn/gitexec
            - cairn/nested
            - cairn/excludes
            - cairn/internal/builtin
            - cairn/internal/database
            - cairn/internal/dotgit
            - cairn/internal/durable
            - cairn/internal/include
            - cairn/internal/inuse
            - cairn/internal/rename
            - cairn/internal/reroot
            - cairn/internal/scan
            - cairn/internal/swap
        derive:
          files: ["**/derive/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, go.yaml.in/yaml/v3, cairn/ledger, cairn/internal/durable, cairn/internal/textfile, cairn/internal/umask]
        task:
          files: ["**/internal/task/*.go", "**/internal/workspace/*.go", "**/internal/activity/*.go", "!$test"]
          deny:
            - pkg: cairn/internal/cli
            - pkg: cairn/internal/hook
            - pkg: cairn/internal/render
            - pkg: cairn/internal/watch
            - pkg: cairn/internal/web
        front-ends:
          files: ["**/internal/hook/**", "**/internal/render/*.go", "**/internal/watch/*.go", "**/internal/web/*.go", "!$test"]
          deny:
            - pkg: cairn/internal/cli
            - pkg: cairn/gitexec
  exclusions:
    rules:
      - path: ^(gitexec|internal/process|integration/bench)/|_test\.go$
        linters: [forbidigo]
        text: exec\.Command

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
