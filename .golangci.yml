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
          list-mode: strict
          allow: [$gostd, golang.org/x, cairn/internal/dotgit]
        leaves:
          files: ["**/nested/*.go", "**/excludes/*.go", "**/ledger/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, golang.org/x, cairn/gitexec, cairn/internal/builtin, cairn/internal/dotgit, cairn/internal/durable, cairn/internal/presence, cairn/internal/rename, cairn/internal/textfile]
        shadow:
          files: ["**/shadow/*.go", "**/internal/scan/*.go", "**/internal/rawfile/*.go", "**/internal/swap/*.go", "**/internal/snapshot/*.go", "**/internal/gitstore/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - golang.org/x
            - github.com/gofrs/flock
            - cairn/gitexec
            - cairn/nested
            - cairn/excludes
            - cairn/internal/anchor
            - cairn/internal/builtin
            - cairn/internal/compressible
            - cairn/internal/database
            - cairn/internal/dotgit
            - cairn/internal/durable
            - cairn/internal/english
            - cairn/internal/fault
            - cairn/internal/filekind
            - cairn/internal/gitstore
            - cairn/internal/include
            - cairn/internal/inuse
            - cairn/internal/names
            - cairn/internal/rawfile
            - cairn/internal/rename
            - cairn/internal/respell
            - cairn/internal/reroot
            - cairn/internal/scan
            - cairn/internal/snapshot
            - cairn/internal/swap
            - cairn/internal/symlink
            - cairn/internal/winfile
        derive:
          files: ["**/derive/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, go.yaml.in/yaml/v3, cairn/ledger, cairn/internal/durable, cairn/internal/filekind, cairn/internal/mask, cairn/internal/textfile, cairn/internal/umask]
        opencode:
          files: ["**/internal/opencode/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd]
        trust:
          files: ["**/internal/trust/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/pelletier/go-toml/v2, github.com/tidwall/gjson, cairn/internal/agent, cairn/internal/dotgit, cairn/internal/english, cairn/internal/names, cairn/internal/textfile]
        hookstatus:
          files: ["**/internal/hookstatus/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, cairn/ledger, cairn/internal/agent, cairn/internal/english, cairn/internal/store, cairn/internal/timeline, cairn/internal/trust, cairn/internal/workspace]
        snapshot:
          files: ["**/internal/snapshot/*.go", "!$test"]
          deny:
            - pkg: cairn/shadow
            - pkg: cairn/internal/gitstore
            - pkg: cairn/internal/swap
        timeline:
          files: ["**/internal/timeline/*.go", "**/internal/outline/*.go", "**/internal/resident/*.go", "!$test"]
          deny:
            - pkg: cairn/gitexec
            - pkg: cairn/shadow
            - pkg: cairn/internal/workspace
        below-store:
          files: ["**/internal/toolcall/*.go", "**/internal/timeline/*.go", "**/internal/outline/*.go", "**/internal/resident/*.go", "**/internal/agent/*.go", "**/internal/workspace/*.go", "**/internal/activity/*.go", "**/internal/when/*.go", "**/internal/hunks/*.go", "**/internal/workcopy/*.go", "!$test"]
          deny:
            - pkg: cairn/internal/steps
            - pkg: cairn/internal/store
        below-checkpoint:
          files: ["**/internal/store/*.go", "**/internal/timeline/*.go", "**/internal/outline/*.go", "**/internal/resident/*.go", "**/internal/agent/*.go", "**/internal/workspace/*.go", "**/internal/activity/*.go", "**/internal/transcript/*.go", "**/internal/steps/*.go", "**/internal/turn/*.go", "!$test"]
          deny:
            - pkg: cairn/internal/checkpoint
        below-restore:
          files: ["**/internal/store/*.go", "**/internal/timeline/*.go", "**/internal/outline/*.go", "**/internal/resident/*.go", "**/internal/agent/*.go", "**/internal/workspace/*.go", "**/internal/activity/*.go", "**/internal/transcript/*.go", "**/internal/checkpoint/*.go", "**/internal/steps/*.go", "**/internal/turn/*.go", "!$test"]
          deny:
            - pkg: cairn/internal/restore
            - pkg: cairn/internal/knowledge
        below-operations:
          files: ["**/internal/store/*.go", "**/internal/timeline/*.go", "**/internal/outline/*.go", "**/internal/resident/*.go", "**/internal/agent/*.go", "**/internal/workspace/*.go", "**/internal/activity/*.go", "**/internal/transcript/*.go", "**/internal/checkpoint/*.go", "**/internal/restore/*.go", "**/internal/knowledge/*.go", "**/internal/steps/*.go", "**/internal/turn/*.go", "!$test"]
          deny:
            - pkg: cairn/internal/history
            - pkg: cairn/internal/brief
            - pkg: cairn/internal/bisect
            - pkg: cairn/internal/mailbox
            - pkg: cairn/internal/task
            - pkg: cairn/internal/run
            - pkg: cairn/internal/rules
            - pkg: cairn/internal/transfer
            - pkg: cairn/internal/upkeep
        side-by-side:
          files: ["**/internal/task/*.go", "**/internal/run/*.go", "**/internal/rules/*.go", "**/internal/transfer/*.go", "**/internal/history/*.go", "**/internal/brief/*.go", "**/internal/bisect/*.go", "**/internal/mailbox/*.go", "!$test"]
          deny:
            - pkg: cairn/internal/history
            - pkg: cairn/internal/brief
            - pkg: cairn/internal/bisect
            - pkg: cairn/internal/mailbox
            - pkg: cairn/internal/task
            - pkg: cairn/internal/run
            - pkg: cairn/internal/rules
            - pkg: cairn/internal/transfer
            - pkg: cairn/internal/upkeep
        upkeep:
          files: ["**/internal/upkeep/*.go", "!$test"]
          deny:
            - pkg: cairn/internal/history
            - pkg: cairn/internal/brief
            - pkg: cairn/internal/bisect
            - pkg: cairn/internal/mailbox
            - pkg: cairn/internal/task
            - pkg: cairn/internal/rules
            - pkg: cairn/internal/transfer
        restore-and-knowledge:
          files: ["**/internal/restore/*.go", "**/internal/knowledge/*.go", "!$test"]
          deny:
            - pkg: cairn/internal/restore
            - pkg: cairn/internal/knowledge
        below-front-ends:
          files: ["**/internal/store/*.go", "**/internal/timeline/*.go", "**/internal/outline/*.go", "**/internal/resident/*.go", "**/internal/agent/*.go", "**/internal/workspace/*.go", "**/internal/activity/*.go", "**/internal/task/*.go", "**/internal/run/*.go", "**/internal/rules/*.go", "**/internal/upkeep/*.go", "**/internal/transfer/*.go", "**/internal/knowledge/*.go", "**/internal/restore/*.go", "**/internal/checkpoint/*.go", "**/internal/transcript/*.go", "**/internal/steps/*.go", "**/internal/turn/*.go", "**/internal/history/*.go", "**/internal/brief/*.go", "**/internal/bisect/*.go", "**/internal/mailbox/*.go", "**/internal/when/*.go", "**/internal/hunks/*.go", "**/internal/workcopy/*.go", "!$test"]
          deny:
            - pkg: cairn/internal/dialogue
            - pkg: cairn/internal/cli
            - pkg: cairn/internal/hook$
            - pkg: cairn/internal/mcp
            - pkg: cairn/internal/render
            - pkg: cairn/internal/watch$
            - pkg: cairn/internal/web
        front-ends:
          files: ["**/internal/hook/*.go", "**/internal/mcp/*.go", "**/internal/render/*.go", "**/internal/watch/*.go", "**/internal/web/*.go", "**/internal/patch/*.go", "**/internal/dialogue/*.go", "!$test"]
          deny:
            - pkg: cairn/internal/cli
            - pkg: cairn/gitexec
  exclusions:
    rules:
      - path: ^(gitexec|internal/process|integration/bench|integration/internal/testbuild)/|_test\.go$
        linters: [forbidigo]
        text: exec\.Command

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
