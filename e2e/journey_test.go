package e2e

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestATopicsLifeThroughTheShortcuts(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	topic := kafka.Prefix + "orders"

	reply := s.Requester.Post(topics, object{"name": topic, "partitions": 2, "replication_factor": 3, "owner": "shop", "labels": object{"tier": "1"}, "reason": "launch"})
	created := reply.Change(202)
	apitest.Equal(t, "Location", reply.Header.Get("Location"), *created.URL)
	apitest.Equal(t, "exists before the approval", kafka.Exists(topic), false)
	s.Approver.Approve(created).Want(200)
	apitest.Equal(t, "replicas", kafka.Topic(topic).Replicas, 3)

	kafka.Produce(topic, 1, 7)
	live := apitest.Decode[wire.Topic](s.Viewer.Get(topics+"/"+topic+"?fresh=true"), 200)
	apitest.Equal(t, "end offsets", wire.Each(live.PartitionDetails, func(p wire.Partition) *int64 { return p.EndOffset }), []*int64{new(int64(0)), new(int64(7))})
	if live.SizeBytes == nil || *live.SizeBytes == 0 {
		t.Errorf("the size is %v after records were written; unknown: %v", live.SizeBytes, live.Unknown)
	}

	updated := s.Requester.Patch(topics+"/"+topic, object{"partitions": 3, "configs": object{"retention.ms": "30d"}, "description": "Orders", "remove_labels": []string{"tier"}}).Change(202)
	s.Approver.Approve(updated).Want(200)
	live = s.Viewer.Topic(topic)
	apitest.Equal(t, "metadata", []any{live.Owner, live.Description, len(live.Labels)}, []any{new("shop"), "Orders", 0})
	apitest.Equal(t, "partitions", kafka.Topic(topic).Partitions, 3)

	deleted := s.Requester.Delete(topics + "/" + topic).Change(202)
	s.Approver.Approve(deleted).Want(200)
	apitest.Equal(t, "exists after the delete", kafka.Exists(topic), false)

	apitest.Equal(t, "risks", []string{created.Risk, updated.Risk, deleted.Risk}, []string{"low", "medium", "high"})
	apitest.Equal(t, "events of the create", s.Viewer.EventTypes(created), applied("topic.created"))
	apitest.Equal(t, "events of the update", s.Viewer.EventTypes(updated), applied("topic.updated", "topic.updated", "topic.updated"))
	apitest.Equal(t, "events of the delete", s.Viewer.EventTypes(deleted), applied("topic.deleted"))
	cause := s.Viewer.History("type=topic.created&change_id=" + *created.ID)[0].Cause
	apitest.Equal(t, "cause", []any{cause.RequestedBy, cause.ApprovedBy, cause.Reason}, []any{apitest.Requester, []string{apitest.Approver}, "launch"})

	kafka.Create(topic, 1, 1, nil)
	apitest.Equal(t, "owner of a new topic with the old name", s.Viewer.Topic(topic).Owner, nil)
}

func TestAppliedShowsAtOnceOnEveryReplicaAndBroker(t *testing.T) {
	first, kafka, _ := onReal(t, apitest.Options{})
	replicas := []*apitest.Service{first, first.Replica()}
	for _, s := range replicas {
		s.Viewer.Topics("") // each has a snapshot from before
	}
	for round := range 4 {
		topic := fmt.Sprintf("%sorders-%d", kafka.Prefix, round)
		shows := func(partitions int, overrides configs, owner *string) {
			t.Helper()
			for _, s := range replicas {
				listed := s.Viewer.Topics("q=" + topic).Items
				if len(listed) != 1 {
					t.Fatalf("the list holds %v, want %s", names(listed), topic)
				}
				for _, got := range []wire.TopicSummary{listed[0], s.Viewer.Topic(topic).TopicSummary} {
					apitest.Equal(t, topic, []any{int(got.Partitions), got.Configs, got.Owner}, []any{partitions, overrides, owner})
				}
			}
			for _, got := range kafka.OnEveryBroker(topic) {
				apitest.Equal(t, topic+" on a broker", []any{got.Partitions, got.Overrides}, []any{partitions, overrides})
			}
		}
		s := replicas[round%2]
		s.Apply(create(topic))
		shows(1, nil, nil)
		s.Apply(set(topic, "retention.ms", 1000))
		shows(1, configs{"retention.ms": "1000"}, nil)
		s.Apply(object{"op": "ensure", "topic": topic, "partitions": 2, "owner": "shop", "remove_configs": []string{"retention.ms"}})
		shows(2, nil, new("shop"))
		s.Apply(remove(topic))
		for _, s := range replicas {
			apitest.Equal(t, "listed after the delete", names(s.Viewer.Topics("q="+topic).Items), nil)
			s.Viewer.Get(topics+"/"+topic).Problem(404, "topic-not-found")
		}
	}
}

func TestReadingAMissingTopicCreatesNothing(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{})
	topic, control := kafka.Prefix+"missing", kafka.Prefix+"control"

	s.Viewer.Get(topics+"/"+topic).Problem(404, "topic-not-found", topic)
	s.Viewer.Get(topics+"/"+topic+"?fresh=true").Problem(404, "topic-not-found")
	s.Requester.Patch(topics+"/"+topic, object{"partitions": 2}).Problem(404, "topic-not-found")
	s.Requester.Delete(topics+"/"+topic).Problem(404, "topic-not-found")
	apitest.Equal(t, "a dry run", s.Requester.Post(topics+"?dry_run=true", object{"name": topic}).Change(200).State, "planned")
	s.Requester.Request(create(topic)).Want(202)

	// A later read that does create proves that auto-creation is on, and has had its time.
	for _, broker := range kafka.Client.SeedBrokers() {
		request := kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &control}}, AllowAutoTopicCreation: true}
		if _, err := request.RequestWith(t.Context(), broker); err != nil {
			t.Fatal(err)
		}
	}
	kafka.Await(control, func(topic apitest.Topic) bool { return topic.Partitions > 0 })
	apitest.Equal(t, "exists", kafka.Exists(topic), false)
	apitest.Equal(t, "writes", proxy.Writes(), 0)
}

func TestNoRequestIsMadePerTopic(t *testing.T) {
	s, _, proxy := onSimulated(t, apitest.Options{})
	cost := func(work func()) int {
		before := proxy.Requests()
		work()
		return proxy.Requests() - before
	}
	const many = 400
	var operations []object
	for i := range many {
		operations = append(operations, create(fmt.Sprintf("bulk-%d", i)))
	}
	if n := cost(func() { s.Apply(operations...) }); n > many/2 {
		t.Errorf("creating %d topics took %d requests", many, n)
	}
	if n := cost(func() { apitest.Equal(t, "total", s.Viewer.Topics("fresh=true&q=bulk").Total, many) }); n > many/10 {
		t.Errorf("reading %d topics took %d requests", many, n)
	}
}
