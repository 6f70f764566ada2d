package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestStepsEventsAndFindingsNameTheirResource(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	topic, group := filledTopic(kafka, "orders", 10), kafka.Prefix+"billing"
	commitAs(t, kafka, group, topic, byPartition{0: 5})
	ofTopic, ofGroup := wire.Resource{Type: "topic", Name: topic}, wire.Resource{Type: "group", Name: group}

	done := s.Apply(resetTo(group, topic, "earliest"), set(topic, "segment.ms", "1d"))
	summaries := []string{topic + ": segment.ms 7d -> 1d", "group " + group + ": reset offsets in " + topic + " (replays 5 records, skips 0)"}
	apitest.Equal(t, "steps", wire.Each(done.Steps, func(step wire.Step) wire.Resource { return step.Resource }), []wire.Resource{ofTopic, ofGroup})
	apitest.Equal(t, "summaries", wire.Each(done.Steps, func(step wire.Step) string { return step.Summary }), summaries)
	apitest.Contains(t, s.Viewer.Get(apitest.Path(done)+"?format=text").Body, summaries[0]+" [applied]", summaries[1]+" [applied]")

	events := s.Viewer.History("after=0&change_id=" + *done.ID)
	apitest.Equal(t, "events", wire.Each(events, func(e wire.Event) *wire.Resource { return e.Resource }), []*wire.Resource{nil, nil, &ofTopic, &ofGroup, nil})
	apitest.Equal(t, "their summaries", []string{events[2].Summary, events[3].Summary}, summaries)

	warned := s.Requester.Request(set(topic, "min.insync.replicas", 2))
	apitest.Contains(t, warned.Body, fmt.Sprintf(`"topic":%q,"resource":{"type":"topic","name":%q,"parent":null}`, topic, topic))
}

// requireAllowed requires the list in the change and in the list of changes, and that every other decision is refused.
func requireAllowed(t *testing.T, who string, caller apitest.Client, c wire.Change, want ...string) {
	t.Helper()
	apitest.Equal(t, "allowed for "+who, caller.Get(apitest.Path(c)).Change(200).Allowed, wire.Array(want))
	listed := slices.DeleteFunc(caller.Changes(""), func(other wire.ChangeSummary) bool { return *other.ID != *c.ID })
	apitest.Equal(t, "allowed in the list for "+who, listed[0].Allowed, wire.Array(want))
	for _, decision := range []string{"approve", "reject", "cancel", "abandon"} {
		body := object{}
		if decision == "approve" {
			body["digest"] = c.Digest
		}
		if slices.Contains(want, decision) {
			continue
		}
		if status := caller.Post(apitest.Path(c)+"/"+decision, body).Status; status != 403 && status != 409 {
			t.Errorf("%s is not allowed for %s, but got %d", decision, who, status)
		}
	}
}

func TestAllowedIsWhatTheCallerMayDoNow(t *testing.T) {
	s, kafka, proxy := onSimulated(t, apitest.Options{Cluster: "approvals: {low: 2}"})
	c := s.Requester.Request(create(kafka.Prefix + "new")).Change(202)
	apitest.Equal(t, "in the answer to the request", c.Allowed, []string{"cancel"})
	requireAllowed(t, "a viewer", s.Viewer, c)
	requireAllowed(t, "the requester", s.Requester, c, "cancel")
	requireAllowed(t, "an approver", s.Approver, c, "approve", "reject", "cancel")
	requireAllowed(t, "an admin", s.Admin, c, "approve", "reject", "cancel", "abandon")
	apitest.Contains(t, s.Approver.Get(apitest.Path(c)+"?format=text").Body, "approve, reject, cancel")

	apitest.Equal(t, "after one's own approval", s.Approver.ApproveOnly(c).Change(202).Allowed, []string{"reject", "cancel"})
	trap := proxy.HoldReply(kmsg.CreateTopics)
	s.Admin.ApproveOnly(c).Want(202)
	trap.Wait()
	requireAllowed(t, "the requester, during the write", s.Requester, c)
	requireAllowed(t, "an admin, during the write", s.Admin, c, "abandon")
	trap.Release()
	s.Viewer.Wait(c).Want(200)
	requireAllowed(t, "an admin, at the end", s.Admin, c)

	dryRun := s.Admin.Post(apitest.Main+"/changes?dry_run", object{"operations": []object{create(kafka.Prefix + "other")}}).Change(200)
	apitest.Equal(t, "for a dry run", dryRun.Allowed, []string{})
}

func TestAPlanFromANewerReleaseIsLeftAlone(t *testing.T) {
	s, kafka, proxy := onSimulated(t, apitest.Options{})
	topic := kafka.Prefix + "new"
	c := s.Requester.Request(create(topic)).Change(202)
	openSQLSession(t, s.Options.Database).run(fmt.Sprintf(
		`UPDATE changes SET plan_version = %[1]d, plan = jsonb_set(plan::jsonb, '{version}', '%[1]d')::json`, change.PlanVersion+1))
	kafka.Create(topic, 1, 1, nil) // a recheck would now end the change as stale

	s.Approver.ApproveOnly(c).Problem(409, "newer-plan", "stays pending")
	left := s.Viewer.Get(apitest.Path(c)).Change(200)
	apitest.Equal(t, "the change", []any{left.State, len(left.Approvals), proxy.Writes()}, []any{"pending", 0, 0})
	apitest.Equal(t, "awaiting the approver", len(s.Approver.Changes("awaiting=me")), 0)
	requireAllowed(t, "an approver", s.Approver, c, "reject", "cancel")
	apitest.Equal(t, "cancelled", s.Requester.Post(apitest.Path(c)+"/cancel", nil).Change(200).State, "cancelled")
}

func TestAnOperationWithNoStepTakesNoRightsAndStaysHidden(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	own, foreign, group := filledTopic(kafka, "payments.in", 1), filledTopic(kafka, "orders", 1), kafka.Prefix+"billing"
	commitAs(t, kafka, group, own, byPartition{0: 0})
	commitAs(t, kafka, group, foreign, byPartition{0: 0})
	c := s.Requester.Request(set(own, "segment.ms", "1d"), resetTo(group, own, "earliest")).Change(202)
	ops := func(caller apitest.Client) []string {
		return wire.Each(caller.Get(apitest.Path(c)).Change(200).Operations, func(op wire.Operation) string { return op.Op })
	}
	apitest.Equal(t, "for one who may see the group", ops(s.Viewer), []string{"update", "reset_offsets"})
	apitest.Equal(t, "for one who may not", ops(s.Scoped), []string{"update"})

	moving := s.Requester.Request(set(own, "segment.ms", "1d"), resetTo(group, own, "latest")).Change(202)
	s.Scoped.Get(apitest.Path(moving)).Problem(404, "change-not-found")
}
