package console

import (
	"net/url"
	"slices"
	"strconv"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/wire"
)

// decide takes the form of one decision. Whatever comes of it, the person sees the change as it is now.
func decide(v *visit) error {
	id, sent := v.call.Param("id"), v.r.PostForm
	before, err := getChange.get(v, nil, id)
	if err != nil {
		return err
	}
	decision := change.Decision(sent.Get("decision"))
	refused := v.passOn(decision, before)
	if refused == nil {
		return v.redirect(v.path("changes", id))
	}
	now, err := getChange.get(v, nil, id)
	if err != nil {
		return refused
	}
	if problem.ChangeNotPending.Is(refused) && v.hasDecided(decision, now) { // as after a double click
		return v.redirect(v.path("changes", id))
	}
	p, _ := v.call.Explain(refused)
	content := v.changePage(now)
	content.showRefusal(p, sent)
	return v.answerWithChange(content, p.Status)
}

// passOn checks the form's own fields, and asks the API.
func (v *visit) passOn(decision change.Decision, c wire.Change) error {
	sent, request := v.r.PostForm, Request{Params: []string{*c.ID}}
	if decision == change.Approve {
		if err := checkApproval(c, sent); err != nil {
			return err
		}
		request.Body = wire.ApproveRequest{Digest: sent.Get("digest"), Comment: tidy(sent.Get("comment"))}
		_, err := approveChange.ask(v, request)
		return err
	}
	ending, known := endings[decision]
	if !known {
		return problem.BadRequest.New("the form names no decision; use one of the buttons on this page")
	}
	reason := tidy(sent.Get(string(decision) + "_reason"))
	if reason == "" && decision != change.Cancel && slices.Contains(c.Allowed, string(decision)) {
		return fieldFault(string(decision)+"_reason", "Give a reason, so that the requester knows what to change")
	}
	request.Body = wire.CommentRequest{Comment: reason}
	_, err := ending.ask(v, request)
	return err
}

var endings = map[change.Decision]endpoint[wire.Change]{
	change.Reject:  rejectChange,
	change.Cancel:  cancelChange,
	change.Abandon: abandonChange,
}

// checkApproval holds the form to what it has said. It leaves an approval that the API will refuse to the API, which says why.
func checkApproval(c wire.Change, sent url.Values) error {
	if !slices.Contains(c.Allowed, string(change.Approve)) || c.YourApproval == nil {
		return nil
	}
	if phrase := lossPhrase(c.Steps); phrase != "" && tidy(sent.Get("confirm")) != phrase {
		return fieldFault("confirm", "That is not the same as the name above, so nothing was approved")
	}
	if c.YourApproval.Applies && sent.Get("applies") == strconv.FormatBool(false) {
		return problem.DigestMismatch.New("someone else has approved meanwhile, so your approval would now apply the change; " +
			"it was not recorded, so approve again if you agree")
	}
	return nil
}

func fieldFault(name, detail string) error {
	return problem.Of([]problem.Fault{{Kind: problem.Invalid, Parameter: name, Detail: detail}})
}

// hasDecided reports whether the change is already where the decision would put it.
func (v *visit) hasDecided(decision change.Decision, c wire.Change) bool {
	switch state := change.State(c.State); decision {
	case change.Approve:
		return slices.ContainsFunc(c.Approvals, func(a wire.Approval) bool { return v.caller.Is(a.By) })
	case change.Reject:
		return state == change.Rejected
	default:
		return state == change.Cancelled || decision == change.Abandon && state == change.Failed
	}
}

// showRefusal keeps what was typed, and puts each fault beside its field.
func (content *changePage) showRefusal(p *problem.Problem, sent url.Values) {
	fields := wire.Each(content.Endings, func(form endingForm) *field { return form.Reason })
	if form := content.Approve; form != nil {
		fields = append(fields, form.Comment, form.Confirm)
	}
	for _, f := range fields {
		if f == nil {
			continue
		}
		f.Value = sent.Get(f.Name)
		for _, fault := range p.Faults {
			if fault.Parameter == f.Name {
				f.fail(fault.Detail)
			}
		}
	}
	switch {
	case content.State == string(change.Stale):
		content.Trouble = "Nothing was applied: the cluster has changed since this plan was made."
	case p.Kind == problem.ChangeNotPending:
		content.Trouble = "Your decision came too late, and was not recorded: this change is already " + content.State + "."
	case p.Kind == problem.DigestMismatch && sent.Get("digest") != content.Digest:
		content.Trouble = "Your approval was for another plan, and was not recorded. Read this one, and approve it if you agree."
	default:
		content.Trouble = p.Detail
	}
}
