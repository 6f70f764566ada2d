package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestAnApprovalTakesAnotherApproverAndTheDigest(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{})
	change := s.Admin.Request(create(kafka.Prefix + "orders")).Change(202)
	other := s.Admin.Request(create(kafka.Prefix + "invoices")).Change(202)
	approve := apitest.Path(change) + "/approve"

	s.Admin.Approve(change).Problem(403, "own-change")
	s.Requester.Approve(change).Problem(403, "forbidden", "approver")
	s.Viewer.Approve(change).Problem(403, "forbidden", "approver")
	s.SecondAdmin.Post(approve, object{"digest": other.Digest}).Problem(409, "digest-mismatch")
	s.SecondAdmin.Post(approve, nil).Problem(400, "bad-request", "digest")
	apitest.Equal(t, "events", s.Viewer.EventTypes(change), []string{"change.requested"})
	apitest.Equal(t, "writes", proxy.Writes(), 0)

	apitest.Equal(t, "state", s.SecondAdmin.Approve(change).Change(200).State, "applied")
	s.Approver.Approve(change).Problem(409, "change-not-pending", "applied")
}

func TestTwentyApprovalsAtOnceApplyItOnce(t *testing.T) {
	var people, tokens []string
	for i := range 20 {
		people = append(people, fmt.Sprintf("person-%d", i))
		tokens = append(tokens, fmt.Sprintf("{subject: %s, token: %s, groups: [crowd]}", people[i], apitest.Token(people[i])))
	}
	s, kafka, proxy := onReal(t, apitest.Options{Config: `auth: {grants: [{to: ["group:crowd"], role: approver}], tokens: [` + strings.Join(tokens, ",") + `]}`})
	replicas := []*apitest.Service{s, s.Replica()}
	change := s.Requester.Request(create(kafka.Prefix + "orders")).Change(202)

	accepted := 0
	for _, reply := range atOnce(20, func(i int) apitest.Reply { return replicas[i%2].As(people[i]).ApproveOnly(change) }) {
		if reply.Status < 300 {
			accepted++
		} else {
			reply.Problem(409, "change-not-pending")
		}
	}
	apitest.Equal(t, "accepted approvals", accepted, 1)
	apitest.Equal(t, "recorded approvals", len(s.Viewer.Wait(change).Change(200).Approvals), 1)
	apitest.Equal(t, "events", s.Viewer.EventTypes(change), applied("topic.created"))
	apitest.Equal(t, "writes", proxy.Writes(), 1)
}

func TestTwentyPostsWithOneKeyMakeOneChange(t *testing.T) {
	for name, cluster := range map[string]string{"left pending": "", "applied meanwhile": "approvals: {low: 0}"} {
		t.Run(name, func(t *testing.T) {
			s, kafka, _ := onReal(t, apitest.Options{Cluster: cluster})
			replicas := []*apitest.Service{s, s.Replica()}
			replies := atOnce(20, func(i int) apitest.Reply {
				return replicas[i%2].Requester.With("Idempotency-Key", "once").Request(create(kafka.Prefix + "orders"))
			})
			stored := s.Viewer.Changes("")
			if len(stored) != 1 {
				t.Fatalf("%d changes were stored, want 1", len(stored))
			}
			for _, reply := range replies {
				apitest.Equal(t, "id", reply.Change(min(reply.Status, 202)).ID, stored[0].ID)
			}
			apitest.Equal(t, "requests in the history", len(s.Viewer.History("type=change.requested")), 1)
		})
	}
}

func TestAnIdempotencyKeyStandsForOneRequestOfOneSubject(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	keyed, body := s.Requester.With("Idempotency-Key", "k1"), object{"name": "invoices"}
	change := keyed.Post(topics, body).Change(202)

	keyed.Post(topics, object{"name": "receipts"}).Problem(422, "idempotency-key-reused", *change.ID)
	keyed.Post(topics+"?reason=other", body).Problem(422, "idempotency-key-reused")
	keyed.Delete(topics+"/orders.created").Problem(422, "idempotency-key-reused")
	if other := s.Admin.With("Idempotency-Key", "k1").Post(topics, body).Change(202); *other.ID == *change.ID {
		t.Error("another subject's key gave the same change")
	}
	s.Approver.Approve(change).Want(200)
	again := keyed.Post(topics+"?wait=1s&format=json", body).Change(200)
	apitest.Equal(t, "a repeat", []string{*again.ID, again.State}, []string{*change.ID, "applied"})
}

func TestApprovalsFollowTheRisk(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Cluster: "approvals: {low: 0, medium: 1, high: 2}"})

	low := s.Requester.Post(topics+"?wait=2m", object{"name": "invoices", "partitions": 1}).Change(200)
	apitest.Equal(t, "events with no approval", s.Viewer.EventTypes(low), []string{"change.requested", "topic.created", "change.applied"})
	apitest.Equal(t, "approvals for more partitions", s.Apply(grow("invoices", 2)).ApprovalsRequired, 1)

	high := s.Requester.Request(set("invoices", "retention.ms", "1h")).Change(202)
	for range 2 { // one person counts once
		got := s.Approver.ApproveOnly(high).Change(202)
		apitest.Equal(t, "after one approver", []any{got.State, len(got.Approvals), got.ApprovalsRequired}, []any{"pending", 1, 2})
	}
	apitest.Equal(t, "awaiting the first approver", len(s.Approver.Changes("awaiting=me")), 0)
	apitest.Equal(t, "awaiting another", len(s.Admin.Changes("awaiting=me")), 1)
	apitest.Equal(t, "overrides meanwhile", kafka.Topic("invoices").Overrides, nil)
	s.Admin.Approve(high).Want(200)
	apitest.Equal(t, "overrides", kafka.Topic("invoices").Overrides, configs{"retention.ms": "3600000"})
}

func TestRejectAndCancel(t *testing.T) {
	s, _, proxy := onSimulated(t, apitest.Options{})
	for _, c := range []struct {
		verb, state string
		by, notBy   apitest.Client
	}{{"reject", "rejected", s.Approver, s.Requester}, {"cancel", "cancelled", s.Requester, s.Viewer}} {
		change := s.Requester.Request(remove("orders.created")).Change(202)
		path := apitest.Path(change) + "/" + c.verb
		c.notBy.Post(path, nil).Problem(403, "forbidden")
		apitest.Equal(t, "state", c.by.Post(path, object{"comment": "still in use"}).Change(200).State, c.state)
		c.by.Post(path, nil).Problem(409, "change-not-pending", c.state)
		s.Admin.Approve(change).Problem(409, "change-not-pending", c.state)
		apitest.Equal(t, "the change in the problem", s.Viewer.Wait(change).Problem(409, "change-"+c.state, "still in use").Change.ID, change.ID)
		apitest.Equal(t, "events", s.Viewer.EventTypes(change), []string{"change.requested", "change." + c.state})
	}
	apitest.Equal(t, "writes", proxy.Writes(), 0)
}

func TestAChangeThatNobodyApprovesExpires(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{Cluster: "change_expiry: 1s"})
	change := s.Requester.Request(create("invoices")).Change(202)
	s.Viewer.Wait(change).Problem(409, "change-expired", "ask again")
	s.Approver.Approve(change).Problem(409, "change-not-pending", "expired")
	apitest.Equal(t, "events", s.Viewer.EventTypes(change), []string{"change.requested", "change.expired"})
}

func TestAWaitSucceedsOnlyIfTheChangeDid(t *testing.T) {
	s, _, proxy := onSimulated(t, apitest.Options{})
	change := *s.Requester.Post(topics+"?wait=10ms", object{"name": "invoices"}).Problem(409, "wait-expired", "pending").Change

	write := proxy.HoldRequest(kmsg.CreateTopics)
	s.Approver.ApproveOnly(change).Want(202)
	write.Wait()
	s.Viewer.Get(apitest.Path(change)+"/wait?wait=0s").Problem(409, "wait-expired", "applying")
	s.Requester.Post(apitest.Path(change)+"/cancel", nil).Problem(409, "change-not-pending", "applying")
	write.Release()
	apitest.Equal(t, "state", s.Viewer.Get(apitest.Path(change)+"/wait").Change(200).State, "applied")

	apitest.Equal(t, "the same topic", s.Requester.Post(topics+"?wait=1s", object{"name": "invoices"}).Change(200).State, "unchanged")
	s.Requester.Post(topics+"?wait=11m", object{"name": "receipts"}).Problem(400, "bad-request", "10m")
}

func TestADryRunStoresNothing(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{Cluster: "approvals: {low: 0}"})
	s.Requester.Post(topics, object{"name": "invoices", "dry_run": true}).Want(200)
	s.Requester.Do("DELETE", topics+"/orders.created", object{"dry_run": true}).Want(200)
	dry := s.Requester.Delete(topics + "/orders.created?dry_run").Change(200)
	apitest.Equal(t, "state and id", []any{dry.State, dry.ID == nil}, []any{"planned", true})
	apitest.Equal(t, "stored changes", len(s.Viewer.Changes("")), 0)
	apitest.Equal(t, "the real request's digest", s.Requester.Delete(topics+"/orders.created").Change(202).Digest, dry.Digest)
}
