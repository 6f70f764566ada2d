package e2e

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestAnOutsideEditMakesTheChangeStale(t *testing.T) {
	s, shared, proxy := onReal(t, apitest.Options{})
	original := configs{"retention.ms": "86400000"}
	shorten := func(topic string) object { return set(topic, "retention.ms", "1h") }
	recreate := func(k *apitest.Kafka, topic string) {
		k.Delete(topic)
		k.Create(topic, 1, 1, original)
	}
	for _, c := range []struct {
		name    string
		op      func(topic string) object
		outside func(k *apitest.Kafka, topic string)
		reason  string
	}{
		{"same-config", shorten, func(k *apitest.Kafka, topic string) { k.Set(topic, "retention.ms", "5000") }, "retention.ms"},
		{"policy", shorten, func(k *apitest.Kafka, topic string) { k.Set(topic, "cleanup.policy", "compact") }, "cleanup.policy"},
		{"partitions", func(topic string) object { return grow(topic, 3) }, func(k *apitest.Kafka, topic string) { k.Grow(topic, 2) }, "partitions"},
		{"deleted", shorten, (*apitest.Kafka).Delete, "was deleted"},
		{"update-of-twin", shorten, recreate, "created again"},
		{"delete-of-twin", remove, recreate, "created again"},
		{"name-taken", func(topic string) object { return create(topic + "2") }, func(k *apitest.Kafka, topic string) { k.Create(topic+"2", 1, 1, nil) }, "someone else"},
	} {
		t.Run(c.name, func(t *testing.T) {
			kafka, topic := apitest.Witness(t, shared.Brokers), shared.Prefix+c.name
			kafka.Create(topic, 1, 1, original)
			// The first operation is sound, and must not be run either.
			change := s.Requester.In(t).Request(create(topic+"-beside"), c.op(topic)).Change(202)
			c.outside(kafka, topic)
			before := kafka.Topic(topic)

			s.Approver.In(t).Approve(change).Problem(409, "change-stale", c.reason, "ask again")
			apitest.Equal(t, "events", s.Viewer.In(t).EventTypes(change), []string{"change.requested", "change.stale"})
			apitest.Equal(t, "the topic", kafka.Topic(topic), before)
			apitest.Equal(t, "writes", proxy.Writes(), 0)
		})
	}
}

func TestAnEditThatThePlanDidNotRelyOnIsKept(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	topic := kafka.Prefix + "orders"
	kafka.Create(topic, 1, 1, nil)
	change := s.Requester.Request(set(topic, "retention.ms", "1h")).Change(202)
	kafka.Set(topic, "compression.type", "lz4")
	s.Approver.Approve(change).Want(200)
	apitest.Equal(t, "overrides", kafka.Topic(topic).Overrides, configs{"retention.ms": "3600000", "compression.type": "lz4"})
}

func TestAnApprovedChangeIsCheckedAgainBeforeItWrites(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{})
	topic := kafka.Prefix + "orders"
	kafka.Create(topic, 1, 1, nil)
	first := s.Requester.Request(set(topic, "retention.ms", "1h")).Change(202)
	second := s.Requester.Request(set(topic, "retention.ms", "2h")).Change(202)

	write := proxy.HoldRequest(kmsg.IncrementalAlterConfigs)
	s.Approver.ApproveOnly(first).Want(202)
	write.Wait()
	apitest.Equal(t, "the second, while the first runs", s.Approver.ApproveOnly(second).Change(202).State, "approved")
	write.Release()

	s.Viewer.Wait(first).Want(200)
	s.Viewer.Wait(second).Problem(409, "change-stale", "retention.ms")
	apitest.Equal(t, "overrides", kafka.Topic(topic).Overrides, configs{"retention.ms": "3600000"})
	apitest.Equal(t, "writes", proxy.Writes(), 1)
}
