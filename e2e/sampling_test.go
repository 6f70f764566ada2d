package e2e

import (
	"bytes"
	"crypto/rand"
	"errors"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/app/demo"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func sourceOffset(topic string) *kgo.Record {
	return &kgo.Record{Topic: topic, Key: []byte(`["files",{"filename":"in.txt"}]`), Value: []byte(`{"position":7}`)}
}

func TestSamplingSurvivesOddTopics(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{})
	want := configs{}
	topic := func(name, class string) string {
		kafka.Create(kafka.Prefix+name, 1, 1, configs{"max.message.bytes": "8000000"})
		want[kafka.Prefix+name] = class
		return kafka.Prefix + name
	}
	producer := func(options ...kgo.Opt) *kgo.Client {
		client, err := kgo.NewClient(append(options, kgo.SeedBrokers(kafka.Brokers...), kgo.ProducerBatchMaxBytes(8_000_000))...)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(client.Close)
		return client
	}
	const ordinary, offsets = "application by none", "connect-offsets by content"
	noise := make([]byte, 4<<20)
	_, _ = rand.Read(noise)

	topic("empty", ordinary)
	topic("empty-connect-status", "connect-status by name")
	err := producer(kgo.ProducerBatchCompression(kgo.ZstdCompression())).ProduceSync(t.Context(),
		&kgo.Record{Topic: topic("binary", ordinary), Key: noise[:40], Value: noise[:300]},
		&kgo.Record{Topic: topic("huge", ordinary), Value: noise},
		&kgo.Record{Topic: topic("keyless", ordinary), Value: []byte(`{"position":7}`)},
		&kgo.Record{Topic: topic("lookalike", ordinary), Key: []byte("connector-usb-c"), Value: []byte(`{"price":3}`)},
		&kgo.Record{
			Topic: topic("compressed", offsets), Key: sourceOffset("").Key,
			Value: append(append([]byte(`{"file":"`), bytes.Repeat([]byte("a"), 2000)...), `"}`...),
		},
	).FirstErr()
	transactions := producer(kgo.TransactionalID(kafka.Prefix))
	for name, commit := range map[string]kgo.TransactionEndTry{topic("committed", offsets): kgo.TryCommit, topic("aborted", ordinary): kgo.TryAbort} {
		err = errors.Join(err, transactions.BeginTransaction(),
			transactions.ProduceSync(t.Context(), sourceOffset(name)).FirstErr(), transactions.EndTransaction(t.Context(), commit))
	}
	if err != nil {
		t.Fatal(err)
	}

	s.Viewer.AwaitKinds(want)
	for name, class := range want {
		live := s.Viewer.Topic(name)
		apitest.Equal(t, name, []any{live.Kind + " by " + live.Evidence, len(live.Unknown)}, []any{class, 0})
	}
	apitest.Equal(t, "requests of a group member", proxy.Requests(kmsg.JoinGroup, kmsg.ConsumerGroupHeartbeat, kmsg.OffsetCommit, kmsg.Produce), 0)
}

func TestAPlanSamplesWhatNoRefreshHasSeen(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{})
	s.Viewer.Topics("fresh")
	kafka.Create("anything", 1, 1, configs{"cleanup.policy": "compact"})
	pending := s.Requester.Request(remove("anything")).Change(202)
	kafka.Write(sourceOffset("anything"))

	s.Approver.Approve(pending).Problem(409, "change-stale", "special-topic-deleted")
	s.Requester.Request(remove("anything")).Blocked("special-topic-deleted")
}

func TestAStalledSampleHoldsUpNoList(t *testing.T) {
	skipSlowIfShort(t)
	s, kafka, proxy := onStory(t, apitest.Options{})
	before := s.Viewer.Topics("limit=1")
	kafka.Create("anything", 1, 1, nil)
	kafka.Write(sourceOffset("anything"))
	fetch := proxy.HoldRequest(kmsg.Fetch)
	refreshed := make(chan apitest.Reply, 1)
	go func() { refreshed <- s.Viewer.Get(topics + "?fresh&q=anything") }()

	fetch.Wait()
	apitest.Equal(t, "the snapshot meanwhile", s.Viewer.Topics("limit=1").AsOf, before.AsOf)
	list := apitest.Decode[wire.List[wire.TopicSummary]](<-refreshed, 200)
	apitest.Equal(t, "the refresh that gave up on the sample", []any{list.Stale, names(list.Items), wire.Each(list.Unknown, func(u wire.Unknown) string { return u.Field })},
		[]any{false, []string{"anything"}, []string{"kind"}})
	fetch.Drop()
	apitest.Equal(t, "the kind once it can be read", s.Viewer.Topic("anything").Kind, "connect-offsets")
}

func TestWithoutSamplingKindsComeFromNamesAndTheConfig(t *testing.T) {
	s, _, proxy := onStory(t, apitest.Options{Cluster: "sampling: false\nkinds: {" + demo.ConnectOffsets + ": connect-offsets, _schemas: application}"})
	s.Viewer.AwaitKinds(configs{
		demo.ConnectOffsets: "connect-offsets by configured", demo.Schemas: "application by configured",
		demo.ConnectConfigs: "application by none", demo.Changelog: "streams-changelog by name",
	})
	s.Viewer.Topic(demo.ConnectConfigs)
	s.Requester.Request(remove(demo.ConnectOffsets)).Blocked("special-topic-deleted")
	s.Fix(s.Viewer.AwaitFinding("policy-loses-data", demo.ConnectOffsets))
	s.Apply(remove(demo.Schemas), remove(demo.ConnectConfigs))
	apitest.Equal(t, "fetches", proxy.Requests(kmsg.Fetch), 0)
}

// denyReading makes every fetch fail, as a missing Read ACL does.
func denyReading(proxy *apitest.Proxy) {
	proxy.Rewrite(kmsg.Fetch, func(response kmsg.Response) {
		for _, topic := range response.(*kmsg.FetchResponse).Topics {
			for i := range topic.Partitions {
				topic.Partitions[i].ErrorCode, topic.Partitions[i].RecordBatches = kerr.TopicAuthorizationFailed.Code, nil
			}
		}
	})
}

func TestATopicThatCannotBeSampledPassesNoGuard(t *testing.T) {
	s, kafka, proxy := onStory(t, apitest.Options{})
	kafka.Create("plain", 1, 1, nil)
	kafka.Write(&kgo.Record{Topic: "plain", Value: []byte("text")})
	pending := s.Requester.Request(remove("plain")).Change(202)
	denyReading(proxy)
	kafka.Create("hidden", 1, 1, configs{"cleanup.policy": "compact"})
	kafka.Write(sourceOffset("hidden"))

	for _, harm := range []object{remove("hidden"), grow("hidden", 2), set("hidden", "cleanup.policy", "compact,delete")} {
		s.Requester.Request(harm).Blocked("kind-uncertain", "TOPIC_AUTHORIZATION_FAILED", "override=kind-uncertain:hidden")
	}
	s.Viewer.Get(findingsPath+"?fresh&fail_on=error&topic=hidden").Problem(503, "kafka-unavailable", "not complete")
	apitest.Lacks(t, s.Viewer.Get(findingsPath+"?fail_on=error&topic="+demo.ConnectStatus).Want(200).Body, "TOPIC_AUTHORIZATION_FAILED")
	s.Apply(set("hidden", "segment.ms", "1h"))
	s.Admin.Delete(topics + "/hidden?dry_run&reason=known&override=kind-uncertain:hidden").Change(200)
	s.Approver.Approve(pending).Problem(503, "kafka-unavailable", "could not be confirmed")

	proxy.Rewrite(kmsg.Fetch, nil)
	s.Requester.Request(remove("hidden")).Blocked("special-topic-deleted")
	s.Approver.Approve(pending).Want(200)
}

func TestAnAuditThatHasYetToSampleDoesNotPass(t *testing.T) {
	skipSlowIfShort(t)
	s, kafka, proxy := onStory(t, apitest.Options{})
	const audit = findingsPath + "?fresh&code=offset-keys-split"
	s.Viewer.Get(audit + "&fail_on=error").Want(200)
	for _, name := range []string{"first", "second"} {
		kafka.Create(name, 1, 1, nil)
		kafka.Write(sourceOffset(name))
	}
	fetch := proxy.HoldRequest(kmsg.Fetch)
	s.Viewer.Get(audit+"&fail_on=error").Problem(503, "kafka-unavailable", "not complete")
	fetch.Wait()
	fetch.Drop()
}
