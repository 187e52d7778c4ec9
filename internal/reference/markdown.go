package main

import (
	"fmt"
	"regexp"
	"strings"

	"cairn/internal/cli"
)

func markdown(pages []cli.Page) string {
	var b strings.Builder
	b.WriteString("# Commands\n\n<!-- Generated from the commands' help by 'make docs'. Do not edit. -->\n\n")
	b.WriteString("`cairn COMMAND --help` and `man cairn` have the same text. [Exit status](#exit-status) and [Environment](#environment) are at the end.\n")
	known := map[string]bool{}
	for _, p := range pages {
		known[p.Name] = true
	}
	for _, p := range pages {
		fmt.Fprintf(&b, "\n%s %s\n\n```\n%s\n```\n", strings.Repeat("#", max(2, len(strings.Fields(p.Name)))), p.Name, p.Usage)
		for _, paragraph := range p.Paragraphs {
			b.WriteString("\n" + prose(paragraph) + "\n")
		}
		for _, list := range p.Lists {
			b.WriteString(table(list, func(term string) string {
				if name := p.Name + " " + term; known[name] {
					return fmt.Sprintf("[%s](#%s)", code(term), strings.ReplaceAll(name, " ", "-"))
				}
				return code(term)
			}))
		}
		fmt.Fprintf(&b, "\n```sh\n%s\n```\n", strings.Join(p.Examples, "\n"))
	}
	for _, list := range appendices() {
		b.WriteString("\n## " + list.Title + "\n" + table(list, code))
	}
	return b.String()
}

func table(list cli.List, term func(string) string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n| %s | |\n|---|---|\n", list.Title)
	for _, item := range list.Items {
		fmt.Fprintf(&b, "| %s | %s |\n", term(item.Term), strings.ReplaceAll(prose(item.Text), "|", `\|`))
	}
	return b.String()
}

func code(text string) string { return "`" + text + "`" }

// literal matches what is typed: a quoted command, or a flag.
var literal = regexp.MustCompile(`\B'[a-z][^']*'\B|\B--[a-z-]*`)

// prose sets what is typed as code, and keeps the rest from being read as markup.
func prose(text string) string {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`, "~", `\~`, "[", `\[`, "`", "\\`")
	var b strings.Builder
	end := 0
	for _, at := range literal.FindAllStringIndex(text, -1) {
		b.WriteString(escape.Replace(text[end:at[0]]) + code(strings.Trim(text[at[0]:at[1]], "'")))
		end = at[1]
	}
	return b.String() + escape.Replace(text[end:])
}
