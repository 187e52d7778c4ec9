package render

import (
	"fmt"
	"strings"

	"cairn/excludes"
	"cairn/internal/english"
	"cairn/internal/rules"
	"cairn/internal/upkeep"
	"cairn/internal/workspace"
)

// Rules lists ignore rules under their sources.
func (p Printer) Rules(r rules.Rules) {
	last := ""
	for _, rule := range r.Rules {
		if source := strings.TrimSuffix(string(rule.Source)+": "+rule.Group, ": "); source != last {
			if last != "" {
				p.Linef("")
			}
			last = source
			p.Linef("%s", p.paint(faint, "# "+source))
		}
		p.Linef("%s", Escape(rule.Pattern))
	}
	p.Linef("\n%s", p.paint(faint, "# The last matching rule wins; .gitignore files in subfolders come last. What git tracks is always saved."))
}

// Verdicts says for each path whether it is saved, and which rule decides.
func (p Printer) Verdicts(list rules.Verdicts) {
	for _, v := range list.Paths {
		verdict := p.paint(green, "saved")
		if v.Excluded {
			verdict = p.paint(yellow, "left out")
		}
		var reasons []string
		if rule := v.Rule; rule != nil {
			where := fmt.Sprintf("%s:%d", p.path(string(rule.Source)), rule.Line)
			if rule.Source == excludes.SourceBuiltin {
				where = "built-in, " + rule.Group
			}
			reasons = append(reasons, fmt.Sprintf("it matches %s (%s)", Escape(rule.Pattern), where))
		}
		if v.Note != "" {
			reasons = append(reasons, v.Note)
		}
		if len(reasons) > 0 {
			verdict += "; " + strings.Join(reasons, ", but ")
		}
		p.Linef("%s: %s", p.path(v.Path.Path), verdict)
	}
}

// Settings lists settings with their sources.
func (p Printer) Settings(values []workspace.Value) {
	rows := [][]cell{p.heading("SETTING", "VALUE", "FROM", "MEANING")}
	for _, v := range values {
		value := plain(Escape(v.Value))
		if v.Source != workspace.FromDefault {
			value.style = bold
		}
		rows = append(rows, []cell{plain(string(v.Key)), value, plain(string(v.Source)), plain(v.Help)})
	}
	p.table(rows)
}

// Collected reports a gc, listing up to limit checkpoints.
func (p Printer) Collected(c upkeep.Collected, limit int) {
	deleted, purged, freed := "Deleted", "Purged", "Freed %s; the store now takes %s."
	if c.DryRun {
		deleted, purged, freed = "Would delete", "Would purge", "Would free about %s, leaving %s; packing may free more."
	}
	if len(c.Dropped) > 0 {
		p.Linef("%s %s:", deleted, english.Count(len(c.Dropped), "checkpoint"))
	}
	for i, d := range c.Dropped {
		if limit > 0 && i == limit {
			p.Linef("  … and %d more (--verbose lists all)", len(c.Dropped)-limit)
			break
		}
		p.Linef("  %s  %s  %d of %s", stamp(d.Time), p.paint(yellow, Short(d.ID)), d.Number, Escape(string(d.Task)))
	}
	if c.Tasks > 0 {
		p.Linef("%s %s.", purged, english.Count(c.Tasks, "deleted task"))
	}
	if c.Rewound > 0 {
		p.Linef("%s %s, which undo then cannot bring back.", purged, english.Count(c.Rewound, "rewound entry"))
	}
	p.Linef(freed, Size(c.Freed), Size(c.After))
	for _, note := range c.Notes {
		p.Linef("%s", Escape(note))
	}
}

// Diagnosis reports the doctor's findings.
func (p Printer) Diagnosis(d upkeep.Diagnosis) {
	styles := map[upkeep.Level]style{upkeep.LevelOK: green, upkeep.LevelNote: cyan, upkeep.LevelRepaired: yellow, upkeep.LevelProblem: red}
	var rows [][]cell
	for _, f := range d.Findings {
		lines := strings.Split(EscapeLines(f.Message), "\n")
		if f.Fix != "" {
			lines = append(lines, "→ "+Escape(f.Fix))
		}
		rows = append(rows, []cell{{text: string(f.Level), style: styles[f.Level]}, plain(f.Check), plain(lines[0])})
		for _, line := range lines[1:] {
			rows = append(rows, []cell{{}, {}, plain(line)})
		}
	}
	p.table(rows)
}

// Places lists workspaces.
func (p Printer) Places(list upkeep.Places) {
	if len(list.Workspaces) == 0 {
		p.Linef("No workspaces yet; 'cairn save' in a folder makes it one.")
		return
	}
	rows := [][]cell{p.heading("STORE", "UPDATED", "WORKSPACE")}
	rows[0][0].right = true
	for _, w := range list.Workspaces {
		path, updated := Escape(w.Path.Path), "never"
		if !w.Exists {
			path += p.paint(red, " (missing)")
		}
		if !w.Updated.IsZero() {
			updated = stamp(w.Updated)
		}
		rows = append(rows, []cell{{text: Size(w.StoreBytes), right: true}, plain(updated), plain(path)})
	}
	p.table(rows)
}
