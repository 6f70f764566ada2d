package e2e

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestThrottledMoves(t *testing.T) {
	t.Parallel()
	t.Run("cancelled", withOwnRates(apitest.Options{}, testCancelledMove))
	t.Run("sped up", withOwnRates(apitest.Options{}, testSpedUpMove))
	t.Run("moved on", withOwnRates(apitest.Options{}, testTopicMovedOnBehindItsBatch))
	t.Run("abandoned", withOwnRates(apitest.Options{Config: shortLease}, testAbandonedMove))
	t.Run("renamed", withOwnRates(apitest.Options{Config: shortLease}, testMoveUnderAnotherName))
	t.Run("outdated", withOwnRates(apitest.Options{Config: shortLease, Binary: true}, testOutdatedMove))
	t.Run("killed", withOwnRates(apitest.Options{Config: shortLease, Binary: true}, testKilledMove))
}

func withOwnRates(o apitest.Options, test func(*testing.T, *apitest.Service, *apitest.Kafka, *apitest.Proxy)) func(*testing.T) {
	return func(t *testing.T) {
		kafka := apitest.Real(t)
		takeRates(t, kafka)
		s, _, proxy := behindProxy(t, kafka, o)
		test(t, s, kafka, proxy)
	}
}

func testCancelledMove(t *testing.T, s *apitest.Service, kafka *apitest.Kafka, _ *apitest.Proxy) {
	theirRates, theirs := configs{"1 leader": "500", "2 follower": "900000000"}, configs{leaderThrottled: "0:1,7:2"}
	setBrokerRates(t, kafka, theirRates)
	topic, next, other := heavyTopic(t, kafka, "heavy", 2, theirs), filledTopic(kafka, "next", 1), filledTopic(kafka, "other", 1)
	c := startCrawl(s, kafka, topic, crawlTo(topic, 3), object{"op": "update", "topic": topic, "owner": "shop"})
	if copied := *c.Steps[0].Stake.Bytes >> 20; copied != 37 {
		t.Errorf("%d MiB to copy, want twice the topic's 18.75", copied)
	}
	requireThrottles(t, kafka, topic, configs{leaderThrottled: "0:1,1:1,7:2", followerThrottled: "0:2,0:3,1:2,1:3"},
		configs{"1 leader": "500", "1 follower": "1024", "2 leader": "1024", "2 follower": "1024", "3 leader": "1024", "3 follower": "1024"})

	// Changes are taken oldest first, so the last one ends only after the two before it were passed over.
	held := []wire.Change{s.Requester.Request(set(topic, "segment.ms", "1d")).Change(202), s.Requester.Request(withReplicas(next, 2)).Change(202)}
	for _, c := range held {
		s.Approver.ApproveOnly(c).Want(202)
	}
	s.Apply(set(other, "segment.ms", "1d"))
	for _, c := range held {
		apitest.Equal(t, c.Summary, s.Viewer.Get(apitest.Path(c)).Change(200).State, "approved")
	}
	s.Requester.Request(withReplicas(topic, 1)).Problem(422, "invalid-request", "being moved")
	apitest.Equal(t, "asking for it again", s.Requester.Request(withReplicas(topic, 3)).Change(200).State, "unchanged")

	// The empty partition is let through, and someone adds an entry of their own.
	kafka.Set(topic, leaderThrottled, "0:1,7:2")
	kafka.Set(topic, followerThrottled, "0:2,0:3,8:1")
	testenv.Eventually(t, "progress", func() bool {
		return stepsInBrief(s.Viewer.Get(apitest.Path(c)).Change(200))[0] == "reassign applying 1/2"
	})
	requireAllowed(t, "the requester, during the move", s.Requester, c, "cancel")
	apitest.Contains(t, s.Viewer.Get(apitest.Path(c)+"?format=text").Body, "at up to 1.0 KiB/s", "[applying, 1 of 2 partitions]", "To copy: 37.5 MiB")

	s.Viewer.Post(apitest.Path(c)+"/cancel", nil).Problem(403, "forbidden")
	s.Requester.Post(apitest.Path(c)+"/cancel", object{"comment": "too slow"})
	ended := *s.Viewer.Wait(c).Problem(409, "change-cancelled", "cancelled by rita: too slow").Change
	apitest.Equal(t, "steps", stepsInBrief(ended), []string{"reassign cancelled 1/2", "set_metadata skipped"})
	requireInSync(t, kafka, topic, 1, 3)
	for _, c := range held {
		s.Viewer.Wait(c).Want(200)
	}
	requireThrottles(t, kafka, topic, configs{leaderThrottled: "0:1,7:2", followerThrottled: "8:1", "segment.ms": "86400000"}, theirRates)
	moved := s.Viewer.History("type=topic.updated&change_id=" + *c.ID)
	apitest.Equal(t, "what the history says was done", []any{len(moved), len(moved[0].Diff), moved[0].Diff[0].Field}, []any{1, 1, "replicas.1"})

	apitest.Contains(t, undoChange(s, ended).Summary, "change the replicas of 1 partition")
	requireInSync(t, kafka, topic, 1)
}

func testSpedUpMove(t *testing.T, s *apitest.Service, kafka *apitest.Kafka, proxy *apitest.Proxy) {
	overrides := configs{"min.insync.replicas": "2"}
	topic := heavyTopic(t, kafka, "heavy", 1, overrides)
	proxy.HoldReply(kmsg.IncrementalAlterConfigs).Drop()
	c := startCrawl(s, kafka, topic, crawlTo(topic, 3))

	apitest.Equal(t, "findings", findingsInBrief(c.Findings), []string{"move-stops-writes:warning"})
	producer, err := kgo.NewClient(kgo.SeedBrokers(kafka.Brokers...), kgo.DisableIdempotentWrite(), kgo.RecordRetries(1), kgo.MetadataMinAge(10*time.Millisecond))
	mustInMove(t, err)
	defer producer.Close()
	apitest.Contains(t, fmt.Sprint(producer.ProduceSync(t.Context(), &kgo.Record{Topic: topic}).FirstErr()), "NOT_ENOUGH_REPLICAS")

	faster := configs{"1 leader": "900000000", "2 follower": "900000000", "3 follower": "900000000"}
	setBrokerRates(t, kafka, configs{"1 leader": "900000000", "1 follower": "1024", "2 leader": "1024", "2 follower": "900000000", "3 leader": "1024", "3 follower": "900000000"})
	s.Viewer.Wait(c).Want(200)
	requireInSync(t, kafka, topic, 3)
	requireThrottles(t, kafka, topic, overrides, faster)
	s.Requester.Post(apitest.Path(c)+"/cancel", nil).Problem(409, "change-not-pending")
}

func testTopicMovedOnBehindItsBatch(t *testing.T, s *apitest.Service, kafka *apitest.Kafka, _ *apitest.Proxy) {
	heavy, light := heavyTopic(t, kafka, "heavy", 1, nil), kafka.Prefix+"light"
	kafka.Create(light, 1, 1, nil)
	c := startCrawl(s, kafka, heavy, crawlTo(heavy, 2), crawlTo(light, 2))
	kafka.Set(light, leaderThrottled, "")
	kafka.Set(light, followerThrottled, "")
	testenv.Eventually(t, "the light topic to arrive", func() bool {
		return stepsInBrief(s.Viewer.Get(apitest.Path(c)).Change(200))[1] == "reassign applying 1/1"
	})
	leader := placementOn(t, kafka.Client.SeedBrokers()[0], light)[0].Leader
	placeFromOutside(t, kafka, light, 0, leader)
	awaitPlacement(t, kafka, light, [][]int32{{leader}})
	s.Requester.Post(apitest.Path(c)+"/cancel", nil)
	ended := *s.Viewer.Wait(c).Problem(409, "change-cancelled").Change
	apitest.Equal(t, "steps", stepsInBrief(ended), []string{"reassign cancelled 0/1", "reassign applied 1/1"})
	testenv.Eventually(t, "the later move in the history", func() bool {
		s.Viewer.Topics("fresh&limit=1")
		return s.Viewer.History("type=topic.updated&topic=" + light)[0].Origin == "outside"
	})
}

func testOutdatedMove(t *testing.T, s *apitest.Service, kafka *apitest.Kafka, proxy *apitest.Proxy) {
	setDefaultRate(t, kafka, new("2000"))
	t.Cleanup(func() { setDefaultRate(t, kafka, nil) })
	topic := filledTopic(kafka, "orders", 1)
	c := s.Requester.Request(object{"op": "update", "topic": topic, "replication_factor": 3, "throttle": 5000}).Change(202)
	trap := proxy.HoldRequest(kmsg.AlterPartitionAssignments)
	s.Approver.ApproveOnly(c).Want(202)
	trap.Wait()
	apitest.Equal(t, "under a lower default", brokerRates(t, kafka, 1), configs{"1 leader": "2000", "1 follower": "5000"})
	s.Program.Kill()
	trap.Drop()
	_, err := kafka.Admin.UpdatePartitions(t.Context(), 2, topic)
	mustInMove(t, err)
	kafka.Await(topic, func(seen apitest.Topic) bool { return seen.Partitions == 2 })

	s.Replica().Viewer.Wait(c).Problem(409, "change-failed", "partitions is 2")
	apitest.Equal(t, "replicas", kafka.Topic(topic).Replicas, 1)
	requireThrottles(t, kafka, topic, nil, nil)
}

// setDefaultRate sets or removes the leaders' rate of the whole cluster.
func setDefaultRate(t *testing.T, kafka *apitest.Kafka, rate *string) {
	edit := kadm.AlterConfig{Name: "leader" + rateSuffix, Value: rate}
	if rate == nil {
		edit.Op = kadm.DeleteConfig
	}
	results, err := kafka.Admin.AlterBrokerConfigs(context.Background(), []kadm.AlterConfig{edit})
	mustInMove(t, err)
	mustInMove(t, results[0].Err)
	testenv.Eventually(t, "the default rate to show", func() bool {
		brokers, err := kafka.Admin.DescribeBrokerConfigs(context.Background(), 1, 2, 3)
		return err == nil && !slices.ContainsFunc(brokers, func(broker kadm.ResourceConfig) bool {
			return (rate != nil) != slices.ContainsFunc(broker.Configs, func(c kadm.Config) bool {
				return c.Key == edit.Name && c.Source == kmsg.ConfigSourceDynamicDefaultBrokerConfig
			})
		})
	})
}

func testKilledMove(t *testing.T, s *apitest.Service, kafka *apitest.Kafka, proxy *apitest.Proxy) {
	theirRates := configs{"1 leader": "900000000"}
	setBrokerRates(t, kafka, theirRates)
	topic := heavyTopic(t, kafka, "heavy", 1, nil)
	killAt := func(trap *apitest.Trap, cause func()) {
		cause()
		trap.Wait()
		s.Program.Kill()
		trap.Drop()
		s = s.Replica()
	}
	c := s.Requester.Request(crawlTo(topic, 3)).Change(202)
	// The successor finds our rates on the brokers, and must not take them for what was there before.
	killAt(proxy.HoldReply(kmsg.IncrementalAlterConfigs), func() { s.Approver.ApproveOnly(c).Want(202) })
	kafka.Await(topic, func(seen apitest.Topic) bool { return seen.Replicas == 3 })
	apitest.Equal(t, "the rate during the move", brokerRates(t, kafka, 1)["1 leader"], "1024")

	// The next finds the move gone and the throttles half off.
	killAt(proxy.HoldRequest(kmsg.IncrementalAlterConfigs), func() { s.Requester.Post(apitest.Path(c)+"/cancel", nil).Want(202) })
	ended := *s.Viewer.Wait(c).Problem(409, "change-cancelled").Change
	apitest.Equal(t, "what is left", []any{stepsInBrief(ended), len(ended.Undo)}, []any{[]string{"reassign cancelled 0/1"}, 0})
	requireInSync(t, kafka, topic, 1)
	requireThrottles(t, kafka, topic, nil, theirRates)
}
