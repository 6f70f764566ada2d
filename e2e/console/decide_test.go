package console

import (
	"net/http"
	"net/url"
	"sync"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func atOnce(n int, press func() *apitest.Page) []*apitest.Page {
	pages := make([]*apitest.Page, n)
	var presses sync.WaitGroup
	for i := range pages {
		presses.Go(func() { pages[i] = press() })
	}
	presses.Wait()
	return pages
}

func TestTheButtonSaysWhetherItApplies(t *testing.T) {
	r := start(t, apitest.Options{Cluster: "approvals: {low: 2}\ndelete_grace: 90m"})
	filed, path := r.ask(create("a"))
	r.requester.Open(path).Want(200, "You cannot approve this", "You asked for this change, and nobody approves their own", "Awaiting 2 approvals from the platform")
	r.SignIn(apitest.Token(apitest.Viewer)).Open(path).Want(200, "lacks the approver role")

	early := r.SignIn(apitest.Token(apitest.Admin)).Open(path)
	first := r.approver.Open(path)
	for _, page := range atOnce(4, func() *apitest.Page { return first.Press("Approve, without applying", "comment", "fine") }) {
		page.Want(200, "anna approved", "fine", "Awaiting 1 approval", "You have approved this change already")
	}
	again := early.Press("Approve, without applying").Want(409, "your approval would now apply the change")
	apitest.Equal(t, "approvals", len(r.read(again).Approvals), 1)
	apitest.Equal(t, "the topic exists", r.kafka.Exists("a"), false)

	again.Press("Approve and apply").Want(200)
	r.Admin.Wait(filed).Change(200)
	again.Press("Approve and apply").Want(200, "applied")
	apitest.Equal(t, "events", r.Admin.EventTypes(filed), []string{"change.requested", "change.approved", "change.approved", "topic.created", "change.applied"})

	_, path = r.ask(object{"op": "delete", "topic": "audit.logins"})
	r.approver.Open(path).Press("Approve and apply in 90 minutes", "confirm", "audit.logins").Want(200, "It is approved, and begins in 1 hour")
}

func TestOnlyALossOfDataTakesTheName(t *testing.T) {
	r := start(t, apitest.Options{})
	r.kafka.Create("empty", 1, 3, nil)
	for _, c := range []struct {
		operations []object
		phrase     string
		says       string
	}{
		{[]object{{"op": "delete", "topic": "audit.logins"}}, "audit.logins", "Lost for good up to 800 records"},
		{[]object{{"op": "purge", "topic": "audit.logins"}}, "audit.logins", "Lost for good up to 800 records"},
		{[]object{set("audit.logins", "retention.ms", "1s")}, "audit.logins", "Lost for good about"},
		{[]object{set("orders.shipped", "cleanup.policy", "compact")}, "orders.shipped", "all but each key's latest record in orders.shipped"},
		{[]object{{"op": "delete", "topic": "empty"}, {"op": "delete", "topic": "audit.logins"}}, "audit.logins and 1 more", "2 × delete, losing data"},
		{[]object{set("empty", "retention.ms", "1h")}, "empty", "no record when this was planned, but any"},
		{[]object{{"op": "update", "topic": "empty", "replication_factor": 2}}, "", "Fewer copies 1 partition of empty"},
		{[]object{{"op": "update", "topic": "empty", "partitions": 2, "owner": "x"}}, "", "No undo 1 step: add partitions"},
		{[]object{set("empty", "unclean.leader.election.enable", true), {"op": "purge", "topic": "audit.logins"}}, "audit.logins", "a replica that is behind"},
		{[]object{set("empty", "message.timestamp.type", "LogAppendTime")}, "", "the high risk of 1 step"},
		{[]object{set("orders.created", "retention.ms", "30d")}, "", "No step deletes records"},
		{[]object{{"op": "reset_offsets", "group": "email-sender", "topic": "notifications.email", "to": "latest"}}, "", "Never delivered 361 records"},
	} {
		_, path := r.ask(c.operations...)
		page := r.approver.Open(path).Want(200, c.says)
		apitest.Equal(t, "to type for "+c.says, apitest.Words(page.Find("[for=confirm] code")), c.phrase)
		if c.phrase != "" {
			for _, typed := range []string{"", "yes", c.phrase + "x"} {
				refused := page.Press("Approve and apply", "confirm", typed, "comment", "kept").Want(422, "nothing was approved")
				apitest.Equal(t, "the comment", refused.Find("#comment").AttrOr("value", ""), "kept")
			}
		}
		apitest.Equal(t, "approvals", len(r.read(page).Approvals), 0)
	}
}

func TestRejectingTakesAReasonAndHappensOnce(t *testing.T) {
	r := start(t, apitest.Options{})
	filed, path := r.ask(create("a"))
	page, other := r.approver.Open(path), r.SignIn(apitest.Token(apitest.Admin)).Open(path)
	refused := page.Press("Reject this change", "reject_reason", " ").Want(422, "Give a reason")
	apitest.Equal(t, "the form is unfolded", refused.Find("details[open] #reject_reason").Length(), 1)
	for _, ended := range atOnce(4, func() *apitest.Page { return page.Press("Reject this change", "reject_reason", "wrong name") }) {
		ended.Want(200, "Rejected by anna: wrong name")
	}
	other.Press("Approve and apply").Want(409, "too late", "already rejected")
	page.Press("Approve and apply").Want(409, "too late")
	apitest.Equal(t, "events", r.Admin.EventTypes(filed), []string{"change.requested", "change.rejected"})
}

func TestAPlanThatWentStaleOnScreenIsNotApplied(t *testing.T) {
	r := start(t, apitest.Options{})
	filed, path := r.ask(set("orders.created", "retention.ms", "30d"))
	page := r.approver.Open(path)
	r.approver.Send(http.MethodPost, path, url.Values{"decision": {"approve"}, "digest": {"sha256:other"}}).Want(409, "for another plan")
	r.kafka.Set("orders.created", "retention.ms", "-1")
	page.Press("Approve and apply").Want(409, "Nothing was applied", "retention.ms")
	apitest.Equal(t, "events", r.Admin.EventTypes(filed), []string{"change.requested", "change.stale"})
	apitest.Equal(t, "the retention", r.kafka.Topic("orders.created").Overrides["retention.ms"], "-1")
	r.requester.Open(path).Follow("Ask again…").Want(200, "unlimited", "Lost for good").Press("File for approval").Want(200, "pending")
}

func TestAnUndoIsANewChange(t *testing.T) {
	r := start(t, apitest.Options{})
	before := r.kafka.Topic("orders.created").Overrides
	filed, path := r.ask(set("orders.created", "segment.ms", "1h"))
	apitest.Lacks(t, r.requester.Open(path).Words(), "Undo")
	r.requester.Open(path+"/undo").Want(422, "nothing to undo")
	r.Approver.Approve(filed).Change(200)

	undo := r.read(r.requester.Open(path).Follow("Undo…").Want(200, "1 hour").Press("File for approval").Want(200))
	apitest.Equal(t, "its reason", undo.Reason, "undo "+*filed.ID)
	r.Approver.Approve(undo).Change(200)
	apitest.Equal(t, "the configs", r.kafka.Topic("orders.created").Overrides, before)
}

func TestAFormFromAnotherOriginDoesNothing(t *testing.T) {
	r := start(t, apitest.Options{Config: `cors: {origins: ["https://portal.invalid"]}`})
	filed, path := r.ask(create("a"))
	page := r.approver.Open(path)
	apitest.Contains(t, page.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'", "form-action 'self'", "default-src 'none'")
	apitest.Lacks(t, page.Header.Get("Content-Security-Policy"), "unsafe")
	for name, values := range map[string][]string{"Sec-Fetch-Site": {"cross-site", "same-site"}, "Origin": {"https://portal.invalid", "null"}} {
		for _, value := range values {
			r.approver.Header.Set(name, value)
			page.Press("Approve and apply").Want(403, "another site")
			page.Press("Sign out").Want(403, "another site")
			r.approver.Open("/ui/login").Press("Sign in", "token", apitest.Token(apitest.Viewer)).Want(403, "another site")
		}
		r.approver.Header.Del(name)
	}
	apitest.Equal(t, "events", r.Admin.EventTypes(filed), []string{"change.requested"})
}
