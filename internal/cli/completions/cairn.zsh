#compdef cairn
# zsh completion for cairn. Load it, after compinit, with: eval "$(cairn completion zsh)"

_cairn() {
	# The first line is "words", "files" or "folders". The rest are the words, or the folder to look in.
	local -a lines
	lines=("${(@f)$(command cairn __complete zsh "${(j: :)words[1,CURRENT]}" 2>/dev/null)}")
	local kind=$lines[1]
	shift lines
	[[ $lines[1] == --* ]] || compset -P 1 '--[a-z-]##='
	local -a from
	[[ -n $lines[1] && $PREFIX != [/~\$]* ]] && from=(-W lines)
	case $kind in
	words) _describe -V cairn lines ;;
	files) _files $from ;;
	folders) _files -/ $from ;;
	*) return 1 ;;
	esac
}

if [[ $funcstack[1] == _cairn ]]; then
	_cairn "$@"
else
	compdef _cairn cairn
fi
