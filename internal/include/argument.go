package include

import (
	"path"
	"strings"
)

// FromArgument returns the pattern for what someone typed in a folder of the
// workspace, which is "" at its root. With literal, the text is the name of an
// existing path, so a * or [ in it stands for itself.
func FromArgument(text, folder string, literal bool) Pattern {
	if literal {
		text = string(Literal(text))
	}
	name, foldersOnly := strings.CutSuffix(text, "/")
	if !strings.Contains(name, "/") && name != "." && name != ".." {
		return Pattern(text)
	}
	if strings.HasPrefix(name, "/") {
		folder = ""
	}
	whole := strings.TrimPrefix(path.Join(string(Literal(folder)), name), "/")
	switch {
	case whole == "." || whole == "":
		return "/" + anyFolders
	case !strings.Contains(whole, "/"):
		whole = "/" + whole // Without the slash it would match in every folder.
	}
	if foldersOnly {
		whole += "/"
	}
	return Pattern(whole)
}
