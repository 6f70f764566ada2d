package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestBreakGlassSkipsApprovalsAndGraceButNoBlock(t *testing.T) {
	const robot = "service:robot"
	s, kafka, _ := onReal(t, apitest.Options{Cluster: "{delete_grace: 1h, approvals: {high: 2}}", Config: fmt.Sprintf(`
auth:
  tokens: [{subject: %[1]q, token: %[2]q}]
  grants:
    - {to: [alice, rita, victor, %[1]q], role: break-glass, topics: ["*.night-*"]}
    - {to: [%[1]q], role: requester}`, robot, apitest.Token(robot))})
	logs, read, outside := filledTopic(kafka, "night-logs", 4), filledTopic(kafka, "night-read", 1), filledTopic(kafka, "day", 1)
	breakGlass := func(c apitest.Client, query string, operations ...object) apitest.Reply {
		return c.Post(apitest.Main+"/changes?break_glass&wait=2m&reason=disk+full"+query, object{"operations": operations})
	}
	s.Requester.Post(apitest.Main+"/changes?break_glass", object{"operations": []object{purgeAll(logs)}}).Problem(400, "bad-request", "takes a reason")
	breakGlass(s.SecondAdmin, "", purgeAll(logs)).Problem(403, "forbidden", "break-glass role")
	breakGlass(s.As(robot), "", purgeAll(logs)).Problem(403, "forbidden", "takes a person")
	breakGlass(s.Viewer, "", purgeAll(logs)).Problem(403, "forbidden", "requester role")
	breakGlass(s.Requester, "", purgeAll(logs), purgeAll(outside)).Problem(403, "forbidden", "for these topics")
	apitest.Equal(t, "a dry run", breakGlass(s.Requester, "&dry_run", purgeAll(logs)).Change(200).State, "planned")
	apitest.Equal(t, "changes so far", len(s.Viewer.Changes("")), 0)

	c := breakGlass(s.Requester, "", purgeAll(logs)).Change(200)
	apitest.Equal(t, "the change", []any{c.State, c.BreakGlass, c.ApprovalsRequired, c.NotBefore == nil}, []any{"applied", true, 0, true})
	apitest.Equal(t, "starts", startOffsetsOf(t, kafka, logs), byPartition{0: 4})
	apitest.Equal(t, "events", wire.Each(s.Viewer.History("after=0&change_id="+*c.ID), func(e wire.Event) string { return fmt.Sprint(e.Type, " ", e.BreakGlass, " ", e.Reason) }),
		[]string{"change.requested true disk full", "topic.purged true disk full", "change.applied true disk full"})
	apitest.Contains(t, s.Viewer.Get("/history?format=text&type=topic.purged").Body, "BREAK-GLASS")

	startReader(t, s, kafka.Prefix+"reader", read)
	override := "&override=topic-in-use:" + read
	breakGlass(s.Admin, "", remove(read)).Blocked("topic-in-use")
	breakGlass(s.Requester, override, remove(read)).Problem(403, "forbidden", "admin role too")
	breakGlass(s.Admin, override, remove(read)).Want(200)
	apitest.Equal(t, "the topic exists", kafka.Exists(read), false)
}

func TestSeveralPeopleApproveAndTheGraceRunsFromTheLast(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{Cluster: "{delete_grace: 1s, approvals: {low: 0, high: 3}}"})
	topic := filledTopic(kafka, "orders", 1)
	c := s.Admin.Request(remove(topic)).Change(202)
	s.Admin.ApproveOnly(c).Problem(403, "own-change")
	for _, reply := range atOnce(6, func(i int) apitest.Reply { return []apitest.Client{s.Approver, s.SecondAdmin}[i%2].ApproveOnly(c) }) {
		reply.Want(202)
	}
	c = s.Viewer.Get(apitest.Path(c)).Change(200)
	apitest.Equal(t, "after two people", []any{c.State, len(c.Approvals), c.NotBefore == nil, len(s.Approver.Changes("awaiting=me")), proxy.Writes()}, []any{"pending", 2, true, 0, 0})
	s.Approver.Post(apitest.Path(c)+"/reject", nil).Want(200)

	topic = filledTopic(kafka, "payments.old", 1)
	c = s.Requester.Request(remove(topic)).Change(202)
	s.Approver.ApproveOnly(c).Want(202)
	s.Admin.ApproveOnly(c).Want(202)
	c = s.Scoped.Approve(c).Change(200)
	deleted := s.Viewer.History("type=topic.deleted&change_id=" + *c.ID)[0]
	apitest.Equal(t, "approvers", deleted.ApprovedBy, []string{apitest.Approver, apitest.Admin, apitest.Scoped})
	apitest.Equal(t, "the grace, and whether it was cut short", []any{c.NotBefore.Sub(c.Approvals[2].At), deleted.At.Before(*c.NotBefore)}, []any{time.Second, false})
	apitest.Equal(t, "the topics exist", []bool{kafka.Exists(topic), kafka.Exists(kafka.Prefix + "orders")}, []bool{false, true})
}
