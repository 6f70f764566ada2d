package console

import (
	"net/url"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
)

type changePage struct {
	wire.Change
	Plan    planView
	Open    bool
	Awaited []string
	Notice  string // what has just happened, or has not
	Trouble string

	Approve  *approveForm
	Endings  []endingForm
	Refusal  string // why this person cannot approve
	FollowUp link
	History  string
}

// approveForm says what its button does. That is sent back with it, and checked.
type approveForm struct {
	Button  string
	Effect  string
	Applies bool
	Confirm *field // nil unless data is lost for good
	Comment *field
}

// endingForm rejects, cancels or abandons. It is folded, so no stray click can send it.
type endingForm struct {
	Decision change.Decision
	Opener   string
	Effect   string
	Button   string
	Reason   *field
}

// What a requester is told on the change that their form has led to.
const (
	filedBefore = "filed-before"
	planDiffers = "plan-differs"
)

var filingNotices = map[string]string{
	filedBefore: "You have filed this before, so it was not filed again, and keeps its first reason.",
	planDiffers: "The cluster moved on again, so this plan is not quite the one that you read. Cancel it if you do not agree.",
}

func showChange(v *visit) error {
	c, err := getChange.get(v, nil, v.call.Param("id"))
	if err != nil {
		return err
	}
	content := v.changePage(c)
	if notice := v.query.Get("notice"); v.caller.Is(c.RequestedBy) && (content.Open || notice != planDiffers) {
		content.Notice = filingNotices[notice]
	}
	return v.answerWithChange(content, 0)
}

func (v *visit) answerWithChange(content *changePage, status int) error {
	return v.show("change", frame{Title: arrows(content.Summary), Section: "changes", Status: status}, content)
}

func (v *visit) changePage(c wire.Change) *changePage {
	content := &changePage{
		Change:  c,
		Plan:    v.planView(c),
		Open:    change.State(c.State).Open(),
		Awaited: awaited(c.Awaiting),
		History: withQuery(v.path("history"), url.Values{"change_id": {*c.ID}}),
	}
	if slices.Contains(c.Allowed, string(change.Approve)) && c.YourApproval != nil {
		content.Approve = newApproveForm(c)
	}
	content.Endings = endingForms(c, v.caller.Is(c.RequestedBy))
	if canBeUndone(c) && v.mayRequest(c.Cluster) {
		content.FollowUp = link{Text: "Undo…", To: v.path("changes", *c.ID, "undo")}
	} else if canBeAskedAgain(c) && v.mayRequest(c.Cluster) {
		content.FollowUp = link{Text: "Ask again…", To: v.path("changes", *c.ID, "again")}
	}
	if yours := c.YourApproval; yours != nil {
		content.Refusal = toReader(orZero(yours.Refusal), v.caller.Subject)
	}
	return content
}

// awaited words each missing approval, such as "1 approval from team payments".
func awaited(awaiting []wire.Awaited) []string {
	return wire.Each(wire.Needs(awaiting), func(need change.Need) string {
		return plural(need.Count, "approval") + " from " + need.From()
	})
}

func newApproveForm(c wire.Change) *approveForm {
	yours := c.YourApproval
	form := &approveForm{Applies: yours.Applies, Comment: &field{Name: "comment", Label: "Comment (optional)"}}
	grace := exactSpan((time.Duration(yours.GraceSeconds) * time.Second).Milliseconds())
	switch {
	case !yours.Applies:
		form.Button = "Approve, without applying"
		form.Effect = "Yours is not the last approval that it needs, so nothing happens on the cluster yet."
	case yours.GraceSeconds > 0:
		form.Button = "Approve and apply in " + grace
		form.Effect = "Yours is the last approval. The change then waits " + grace + ", and can be cancelled until it begins."
	default:
		form.Button = "Approve and apply"
		form.Effect = "Yours is the last approval, so the change is applied to " + c.Cluster + " at once."
	}
	if phrase := lossPhrase(c.Steps); phrase != "" {
		form.Confirm = &field{Name: "confirm", Label: "This loses data for good. To confirm, type", Hint: phrase, Required: true}
	}
	return form
}

func endingForms(c wire.Change, own bool) (forms []endingForm) {
	may := func(d change.Decision) bool { return slices.Contains(c.Allowed, string(d)) }
	add := func(d change.Decision, opener, effect string) {
		reason := &field{Name: string(d) + "_reason", Label: "Reason", Lines: true, Required: d != change.Cancel}
		if !reason.Required {
			reason.Label += " (optional)"
		}
		forms = append(forms, endingForm{Decision: d, Opener: opener + "…", Effect: effect, Button: opener + " this change", Reason: reason})
	}
	running := c.State == string(change.Applying)
	// To someone who may reject another's change, cancelling it is the same thing under a second name.
	switch {
	case may(change.Reject) && !own:
		add(change.Reject, "Reject", "The change ends, and nothing is written. "+c.RequestedBy+" reads your reason.")
	case may(change.Cancel) && running:
		add(change.Cancel, "Cancel", "The moves that are under way are stopped. What has moved stays where it is.")
	case may(change.Cancel):
		add(change.Cancel, "Cancel", "The change ends, and nothing is written.")
	}
	if may(change.Abandon) && running {
		add(change.Abandon, "Abandon", "For a change that cannot go on. It ends as failed, and its steps say what is left to check.")
	}
	return forms
}
