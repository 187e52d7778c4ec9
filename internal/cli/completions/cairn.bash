# bash completion for cairn. Load it with: eval "$(cairn completion bash)"

_cairn() {
	local reply
	COMPREPLY=()
	# Each line is a whole reply, already quoted for this place on the line.
	while IFS= read -r reply; do
		COMPREPLY+=("$reply")
	done < <(command cairn __complete bash "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
	if [[ ${#COMPREPLY[@]} -eq 1 && ${COMPREPLY[0]} == */ ]]; then
		compopt -o nospace 2>/dev/null
	fi
	return 0
}

complete -F _cairn cairn
