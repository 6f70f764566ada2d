package e2e

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestOneRefusalFailsTheChangeAndTheSameRequestDoesTheRest(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{})
	p := kafka.Prefix
	kafka.Create(p+"kept", 1, 1, nil)
	kafka.Create(p+"old", 1, 1, nil)
	request := []object{create(p + "a"), create(p + "b.c"), create(p + "d"), grow(p+"kept", 2), remove(p + "old")}
	change, trap := s.Requester.Request(request...).Change(202), proxy.HoldRequest(kmsg.CreateTopics)
	s.Approver.ApproveOnly(change).Want(202)
	trap.Wait()
	kafka.Create(p+"b_c", 1, 1, nil) // its name collides, so Kafka refuses one topic of the three
	trap.Release()

	failed := s.Viewer.Wait(change).Problem(409, "change-failed", p+"b.c", "2 of 5").Change
	apitest.Equal(t, "steps", stepOutcomes(*failed), []string{"create applied", "create failed", "create applied", "add_partitions skipped", "delete skipped"})
	apitest.Equal(t, "events", allEventTypes(s.Viewer, change), []string{"change.requested", "change.approved", "topic.created", "topic.created", "change.failed"})
	partitions := func() []int {
		return wire.Each([]string{"a", "b.c", "d", "kept", "old"}, func(name string) int { return kafka.Topic(p + name).Partitions })
	}
	apitest.Equal(t, "partitions", partitions(), []int{1, 0, 1, 1, 1})

	kafka.Delete(p + "b_c")
	apitest.Equal(t, "the rest", stepOutcomes(s.Apply(request...)), []string{"create applied", "add_partitions applied", "delete applied"})
	apitest.Equal(t, "partitions", partitions(), []int{1, 1, 1, 2, 0})
}

func TestTheSameRequestPassesOverWhatAFailedChangeDeleted(t *testing.T) {
	c := newCrashScene(t, apitest.Options{})
	first, second := filledTopic(c.kafka, "first", 0), filledTopic(c.kafka, "second", 0)
	request := []object{{"op": "delete_group", "group": c.group}, remove(first), remove(second)}
	change, trap := c.Requester.Request(request...).Change(202), c.proxy.HoldRequest(kmsg.DeleteTopics)
	c.Approver.ApproveOnly(change).Want(202)
	trap.Wait()
	c.kafka.Delete(second)
	c.kafka.Create(second, 2, 1, nil)
	trap.Release()
	failed := c.Viewer.Wait(change).Problem(409, "change-failed", second, "2 of 3").Change
	apitest.Equal(t, "steps", stepOutcomes(*failed), []string{"delete_group applied", "delete applied", "delete failed"})

	apitest.Equal(t, "the rest", c.Apply(request...).Summary, second+": delete")
	// ACLs outlive their topic, so the revoke is still planned, and finds that the broker has no authorizer.
	revoke := object{"op": "revoke", "principal": "User:billing", "as": "producer", "topic": first}
	c.Requester.Request(remove(first), revoke).Problem(422, "invalid-request", "enforces no ACLs")
	c.Requester.Request(remove(first), remove(first+"-mistyped")).Problem(404, "topic-not-found", "mistyped")
	c.Admin.Request(remove(first), remove(c.topic)).Problem(404, "topic-not-found", first)
}

func TestAPurgeThatFailsHalfwayRecordsWhatItRemoved(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{Config: shortLease})
	topic := filledTopic(kafka, "orders", 4, 7) // Kafka puts the two partitions on different brokers
	var tried atomic.Bool
	proxy.OnWrite(func(request kmsg.Request, forward func()) bool {
		partitions := request.(*kmsg.DeleteRecordsRequest).Topics[0].Partitions
		if slices.ContainsFunc(partitions, func(p kmsg.DeleteRecordsRequestTopicPartition) bool { return p.Partition == 1 }) {
			return false
		}
		if forward(); !tried.Swap(true) {
			kafka.Set(topic, "cleanup.policy", "compact,delete") // so that there is no other try
		}
		return true
	})
	change := s.Requester.Request(object{"op": "purge", "topic": topic}).Change(202)
	failed := s.Approver.Approve(change).Problem(409, "change-failed", "cleanup.policy").Change
	apitest.Equal(t, "steps", stepOutcomes(*failed), []string{"delete_records failed"})
	apitest.Equal(t, "start offsets", logStarts(t, kafka, topic), byPartition{0: 4, 1: 0})
	apitest.Equal(t, "purges in the history",
		wire.Each(s.Viewer.History("type=topic.purged"), func(e wire.Event) []any { return []any{e.Summary, e.Diff} }),
		[][]any{{topic + ": purge 4 records", []wire.Diff{{Field: "start_offset.0", Before: new("0"), After: new("4")}}}})

	proxy.OnWrite(nil)
	apitest.Equal(t, "the rest", s.Apply(object{"op": "purge", "topic": topic}).Summary, topic+": purge 7 records")
}

func TestARefusalEndsTheChangeWhateverItHidesOrSays(t *testing.T) {
	s, _, proxy := onSimulated(t, apitest.Options{})
	change := s.Requester.Request(create("invoices")).Change(202)
	proxy.OnWrite(func(_ kmsg.Request, forward func()) bool {
		// From now on the topic cannot be read, so only the answer can settle the step.
		proxy.Rewrite(kmsg.Metadata, func(response kmsg.Response) {
			for i := range response.(*kmsg.MetadataResponse).Topics {
				response.(*kmsg.MetadataResponse).Topics[i].ErrorCode = kerr.TopicAuthorizationFailed.Code
			}
		})
		forward()
		return true
	})
	proxy.Rewrite(kmsg.CreateTopics, func(response kmsg.Response) {
		if proxy.Writes() > 0 {
			refused := &response.(*kmsg.CreateTopicsResponse).Topics[0]
			refused.ErrorCode, refused.ErrorMessage = kerr.PolicyViolation.Code, new("not\x00you\xff")
		}
	})
	s.Approver.Approve(change).Problem(409, "change-failed", "not\uFFFDyou\uFFFD", "POLICY_VIOLATION")
}
