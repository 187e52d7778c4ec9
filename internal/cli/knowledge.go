package cli

import (
	"cairn/derive"
	"cairn/internal/fault"
	"cairn/internal/knowledge"
	"cairn/internal/render"
	"cairn/ledger"
)

type knowledgeCmd struct {
	List       knowledgeListCmd       `cmd:"" help:"List the project's records."`
	Show       knowledgeShowCmd       `cmd:"" help:"Print a record."`
	Search     knowledgeSearchCmd     `cmd:"" help:"Find records by their words, the most relevant first."`
	Derive     knowledgeDeriveCmd     `cmd:"" help:"Write an episode's records."`
	Candidates knowledgeCandidatesCmd `cmd:"" help:"List the records that await review."`
	Promote    knowledgePromoteCmd    `cmd:"" help:"Verify a candidate, with evidence."`
	Reject     knowledgeRejectCmd     `cmd:"" help:"Reject a candidate, with a reason."`
	Retire     knowledgeRetireCmd     `cmd:"" help:"Take a promoted record out of use, with a reason."`
	Recover    knowledgeRecoverCmd    `cmd:"" help:"Write lost records again from the ledger, with their reviews."`
	Check      knowledgeCheckCmd      `cmd:"" help:"Validate every record."`
}

func (*knowledgeCmd) Help() string {
	return "Records are Markdown files in " + derive.Folder + ", derived from decisions, resolved questions and finished tasks."
}

type knowledgeDeriveCmd struct {
	Episode ledger.EpisodeID `placeholder:"ID" help:"The episode (default: the open one, else the latest)."`
	DryRun  bool             `short:"n" help:"Show what would be written, and change nothing."`
	Ledger  string           `placeholder:"FILE" help:"Read the episode from another ledger." predictor:"file"`
}

func (*knowledgeDeriveCmd) Help() string {
	return "The same evidence always gives the same bytes, so a second run changes nothing."
}

func (*knowledgeDeriveCmd) Examples() []string {
	return []string{"cairn knowledge derive", "cairn knowledge derive --ledger other.jsonl --dry-run"}
}

func (c *knowledgeDeriveCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	derived, err := knowledge.Derive(a.ctx, s, knowledge.DeriveRequest{Episode: c.Episode, Ledger: c.Ledger, DryRun: c.DryRun})
	if err != nil {
		return err
	}
	return report(a, derived, "", render.Printer.Derived)
}

type knowledgeCandidatesCmd struct{}

func (*knowledgeCandidatesCmd) Examples() []string { return []string{"cairn knowledge candidates"} }

func (*knowledgeCandidatesCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	queue, err := knowledge.ListCandidates(a.ctx, s)
	if err != nil {
		return err
	}
	return show(a, queue, render.Printer.Candidates)
}

type knowledgePromoteCmd struct {
	ID       string       `arg:"" help:"The record's id, or a unique part of it." predictor:"record"`
	Class    derive.Class `placeholder:"CLASS" help:"One of fact, convention, constraint, memory or lesson."`
	Evidence string       `placeholder:"TEXT" help:"What shows that it is true (default: read from stdin)."`
}

func (*knowledgePromoteCmd) Examples() []string {
	return []string{`cairn knowledge promote 762019b3 --evidence "Agreed in review"`, "make test 2>&1 | cairn knowledge promote 762019b3 --class fact"}
}

func (c *knowledgePromoteCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	evidence := c.Evidence
	if evidence == "" && isTerminal(a.In) {
		return fault.Usage.Errorf("a promotion needs evidence; give it with --evidence, or pipe it in")
	} else if evidence == "" || evidence == "-" {
		if evidence, err = a.readText(a.In); err != nil {
			return err
		}
	}
	reviewed, err := knowledge.Promote(a.ctx, s, knowledge.Subject{ID: c.ID}, c.Class, evidence)
	return a.reportReviewed("promoted", reviewed, err)
}

func (a *app) reportReviewed(verb string, reviewed derive.Reviewed, err error) error {
	if err != nil {
		return err
	}
	return report(a, reviewed, "", func(p render.Printer, r derive.Reviewed) { p.Reviewed(verb, r) })
}

type knowledgeRejectCmd struct {
	ID     string `arg:"" help:"The record's id, or a unique part of it." predictor:"record"`
	Reason string `required:"" placeholder:"TEXT" help:"Why it is rejected."`
	By     string `placeholder:"ID" help:"The record that supersedes it." predictor:"any-record"`
}

func (*knowledgeRejectCmd) Examples() []string {
	return []string{`cairn knowledge reject 762019b3 --reason "True only of the old API"`}
}

func (c *knowledgeRejectCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	reviewed, err := knowledge.Reject(a.ctx, s, knowledge.Subject{ID: c.ID}, c.Reason, c.By)
	return a.reportReviewed("rejected", reviewed, err)
}

type knowledgeRetireCmd struct {
	ID     string `arg:"" help:"The record's id, or a unique part of it." predictor:"verified-record"`
	Reason string `required:"" placeholder:"TEXT" help:"Why it no longer holds."`
	By     string `placeholder:"ID" help:"The record that supersedes it." predictor:"any-record"`
}

func (*knowledgeRetireCmd) Examples() []string {
	return []string{`cairn knowledge retire 762019b3 --reason "We moved to Postgres" --by 34c68fc8`}
}

func (c *knowledgeRetireCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	reviewed, err := knowledge.Retire(a.ctx, s, knowledge.Subject{ID: c.ID}, c.Reason, c.By)
	return a.reportReviewed("retired", reviewed, err)
}

type knowledgeRecoverCmd struct{}

func (*knowledgeRecoverCmd) Help() string {
	return "It also writes the records of the project's removed worktrees here. No existing file changes."
}

func (*knowledgeRecoverCmd) Examples() []string { return []string{"cairn knowledge recover"} }

func (*knowledgeRecoverCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	recovered, err := knowledge.Recover(a.ctx, s)
	if err != nil {
		return err
	}
	return report(a, recovered, "", render.Printer.Recovered)
}

type knowledgeCheckCmd struct{}

func (*knowledgeCheckCmd) Help() string {
	return "Exits 1 if a record has a problem. It needs no ledger."
}

func (*knowledgeCheckCmd) Examples() []string { return []string{"cairn knowledge check"} }

func (*knowledgeCheckCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	checked, err := knowledge.Check(s)
	if err == nil {
		err = show(a, checked, render.Printer.Checked)
	}
	if err == nil && !checked.OK {
		return errNo
	}
	return err
}
