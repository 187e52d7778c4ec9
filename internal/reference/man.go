package main

import (
	"fmt"
	"strings"

	"cairn/internal/cli"
)

func man(pages []cli.Page, version, date string) string {
	var b strings.Builder
	root := pages[0]
	fmt.Fprintf(&b, ".nr HY 0\n.TH CAIRN 1 \"%s\" \"cairn %s\" \"User Commands\"\n.ad l\n", date, roff(version))
	fmt.Fprintf(&b, ".SH NAME\ncairn \\- an undo history for any folder\n.SH SYNOPSIS\n.B %s\n.SH DESCRIPTION\n", roff(root.Usage))
	b.WriteString(paragraphs(root))
	for _, list := range root.Lists {
		b.WriteString(".SS " + roff(list.Title) + "\n" + items(list))
	}
	b.WriteString(".SH EXAMPLES\n" + examples(root) + ".SH COMMANDS\n")
	for _, p := range pages[1:] {
		fmt.Fprintf(&b, ".SS %s\n%s", roff(p.Usage), paragraphs(p))
		for _, list := range p.Lists {
			b.WriteString(items(list))
		}
		b.WriteString(".PP\n" + examples(p))
	}
	for _, list := range appendices() {
		b.WriteString(".SH " + strings.ToUpper(list.Title) + "\n" + items(list))
	}
	return b.String() + ".SH SEE ALSO\n.BR git (1),\n.BR gitignore (5)\n"
}

func paragraphs(p cli.Page) string { return strings.Join(roffAll(p.Paragraphs), "\n.PP\n") + "\n" }

func examples(p cli.Page) string {
	return ".RS 4\n.EX\n" + strings.Join(roffAll(p.Examples), "\n") + "\n.EE\n.RE\n"
}

func items(list cli.List) string {
	var b strings.Builder
	for _, item := range list.Items {
		fmt.Fprintf(&b, ".TP 12\n.B %s\n%s\n", roff(item.Term), roff(item.Text))
	}
	return b.String()
}

func roffAll(texts []string) (lines []string) {
	for _, text := range texts {
		lines = append(lines, roff(text))
	}
	return lines
}

// roff makes text print as it is, with the ASCII dashes and quotes that a shell needs.
func roff(text string) string {
	var b strings.Builder
	if strings.HasPrefix(text, ".") {
		b.WriteString(`\&`)
	}
	escapes := map[rune]string{'\\': `\e`, '-': `\-`, '\'': `\(aq`, '"': `\(dq`, '`': `\(ga`, '~': `\(ti`, '^': `\(ha`, '\n': " "}
	for _, r := range text {
		switch {
		case escapes[r] != "":
			b.WriteString(escapes[r])
		case r > '~':
			fmt.Fprintf(&b, `\[u%04X]`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
