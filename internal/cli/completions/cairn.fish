# fish completion for cairn. Load it with: cairn completion fish | source

function __cairn_complete
    command cairn __complete fish (commandline --current-process --cut-at-cursor | string collect) 2>/dev/null
end

complete --command cairn --erase
complete --command cairn --no-files --keep-order --arguments '(__cairn_complete)'
