package web

import (
	"cairn/derive"
	"cairn/internal/brief"
	"cairn/internal/knowledge"
)

func listRecords(c call, _ none) (knowledge.Shelf, error) {
	q := c.query
	request := knowledge.BrowseRequest{ID: q.Get("id"), Review: derive.Standing(q.Get("review")), Query: q.Get("q"), Limit: q.count("limit", 20)}
	if q.err != nil {
		return knowledge.Shelf{}, q.err
	}
	shelf, err := knowledge.Browse(c.ctx, c.Store, request)
	for i, problem := range shelf.Broken {
		shelf.Broken[i].Message = c.say(problem.Message)
	}
	return shelf, err
}

// briefing answers with what a hook would give a new conversation, which has no task yet.
func briefing(c call, _ none) (brief.Briefing, error) {
	return brief.Read(c.ctx, c.In(""), brief.Request{})
}

// subject is a [knowledge.Subject] as JSON.
type subject struct {
	ID    string `json:"id"`
	Shown string `json:"shown"`
}

type promoteInput struct {
	subject
	Class    derive.Class `json:"class"`
	Evidence string       `json:"evidence"`
}

func promote(c call, in promoteInput) (derive.Reviewed, error) {
	return knowledge.Promote(c.ctx, c.Store, knowledge.Subject(in.subject), in.Class, in.Evidence)
}

type supersedeInput struct {
	subject
	Reason string `json:"reason"`
	By     string `json:"by"`
}

func reject(c call, in supersedeInput) (derive.Reviewed, error) {
	return knowledge.Reject(c.ctx, c.Store, knowledge.Subject(in.subject), in.Reason, in.By)
}

func retire(c call, in supersedeInput) (derive.Reviewed, error) {
	return knowledge.Retire(c.ctx, c.Store, knowledge.Subject(in.subject), in.Reason, in.By)
}
