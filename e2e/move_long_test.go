//go:build long

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestMovesOnAClusterThatLosesABroker(t *testing.T) {
	cluster := testenv.StartKafka(t, testenv.KafkaOptions{Nodes: 3, Properties: configs{"offsets.topic.replication.factor": "1", "broker.session.timeout.ms": "9000"}})
	kafka := apitest.Witness(t, cluster.Brokers)
	s, _, proxy := behindProxy(t, kafka, apitest.Options{})
	const offsets = "__consumer_offsets"
	topic := heavyTopic(t, kafka, "heavy", 1, nil)
	groups := []string{"a", "b", "c", "d", "e"} // one in each partition
	for i, group := range groups {
		commitAs(t, kafka, group, topic, byPartition{0: int64(i)})
	}

	s.Fix(s.Viewer.AwaitFinding("replication-low", offsets))
	requireInSync(t, kafka, offsets, 3)
	s.Requester.Request(withReplicas(offsets, 1)).Blocked("replication-low")

	spread := filledTopic(kafka, "spread", 2, 2, 2) // a partition on each broker
	lost := int32(slices.IndexFunc(placementOn(t, kafka.Client.SeedBrokers()[0], spread), func(p kmsg.MetadataResponseTopicPartition) bool { return p.Leader == 3 }))
	waiting := s.Requester.Request(purgeAll(spread)).Change(202)
	c := startCrawl(s, kafka, topic, crawlTo(topic, 3))
	purge, trap := s.Requester.Request(purgeAll(spread)).Change(202), proxy.HoldRequest(kmsg.DeleteRecords)
	proxy.OnWrite(func(request kmsg.Request, forward func()) bool {
		if purged, ok := request.(*kmsg.DeleteRecordsRequest); ok && purged.Topics[0].Partitions[0].Partition == lost {
			return false
		}
		forward()
		return true
	})
	s.Approver.ApproveOnly(purge).Want(202)
	trap.Wait()
	cluster.StopBroker(3)
	trap.Release()
	// Its disk may never come back, so neither purge waits for it.
	s.Viewer.Wait(purge).Problem(409, "change-failed", "has no leader")
	apitest.Equal(t, "what was purged", s.Viewer.History("type=topic.purged")[0].Summary, spread+": purge 4 records")
	s.Approver.Approve(waiting).Problem(409, "change-stale", "has no leader")
	for i, group := range groups {
		testenv.Eventually(t, "the commit of group "+group+" to outlive broker 3", func() bool {
			// A client of its own, which remembers no coordinator.
			client, err := kgo.NewClient(kgo.SeedBrokers(cluster.Brokers[:2]...), kgo.RequestRetries(0))
			mustInMove(t, err)
			defer client.Close()
			fetched, err := kadm.NewClient(client).FetchOffsets(t.Context(), group)
			commit, found := fetched.Lookup(topic, 0)
			return err == nil && found && commit.Err == nil && commit.At == int64(i)
		})
	}
	s.Requester.Post(apitest.Path(c)+"/cancel", nil)
	s.Viewer.Wait(c).Problem(409, "change-cancelled")
	apitest.Equal(t, "the live brokers' rates", brokerRates(t, kafka, 1, 2), nil)
	apitest.Equal(t, "the topic's configs", kafka.Topic(topic).Overrides, nil)
	s.Requester.Request(withReplicas(topic, 3)).Problem(422, "invalid-request", "2 brokers alive")

	// Only a broker itself takes its rates, so they go once it is back, also under another replica of the service.
	s.Stop()
	cluster.StartBroker(3)
	apitest.Equal(t, "the rates that it came back with", len(brokerRates(t, kafka, 3)), 2)
	s.Replica()
	testenv.Eventually(t, "the rates of broker 3 to go", func() bool { return len(brokerRates(t, kafka, 3)) == 0 })
}

// A throttled move that is stopped writes ten times: three brokers' rates, the topic's lists and the move, and each of those back.
func TestAThrottledMoveIsKilledAtEveryWrite(t *testing.T) {
	for write := int32(1); write <= 10; write++ {
		for _, landed := range []bool{false, true} {
			t.Run(fmt.Sprint(write, " landed=", landed), withOwnRates(apitest.Options{Config: shortLease, Binary: true},
				func(t *testing.T, s *apitest.Service, kafka *apitest.Kafka, proxy *apitest.Proxy) {
					theirs, topic := configs{"2 leader": "900000000"}, heavyTopic(t, kafka, "heavy", 1, nil)
					setBrokerRates(t, kafka, theirs)
					var writes atomic.Int32
					killed := make(chan struct{})
					proxy.OnWrite(func(_ kmsg.Request, forward func()) bool {
						fatal := writes.Add(1) == write
						if !fatal || landed {
							forward()
						}
						if fatal {
							s.Program.Kill()
							close(killed)
						}
						return !fatal
					})
					survivor := s
					takeOver := func() { <-killed; survivor = s.Replica() }
					c := s.Requester.Request(crawlTo(topic, 3)).Change(202)
					s.Approver.ApproveOnly(c).Want(202)
					if write <= 5 {
						takeOver()
					}
					kafka.Await(topic, func(seen apitest.Topic) bool { return seen.Replicas == 3 })
					apitest.Equal(t, "rates during the move", brokerRates(t, kafka, 2), configs{"2 leader": "1024", "2 follower": "1024"})
					survivor.Requester.Post(apitest.Path(c)+"/cancel", nil).Want(202)
					if write > 5 {
						takeOver()
					}
					survivor.Viewer.Wait(c).Problem(409, "change-cancelled")
					requireInSync(t, kafka, topic, 1)
					requireThrottles(t, kafka, topic, nil, theirs)
				}))
		}
	}
}

func TestAMoveThatOthersDisturbFailsOnlyForThoseTopics(t *testing.T) {
	withOwnRates(apitest.Options{Config: "executor: {lease: 6s}"}, testDisturbedMoves)(t)
}

func testDisturbedMoves(t *testing.T, s *apitest.Service, kafka *apitest.Kafka, _ *apitest.Proxy) {
	var all []string
	var operations []object
	for _, name := range []string{"cancelled", "deleted", "diverted", "undisturbed"} {
		all = append(all, heavyTopic(t, kafka, name, 1, nil))
		operations = append(operations, crawlTo(all[len(all)-1], 3))
	}
	c := startCrawl(s, kafka, all[3], operations...)
	testenv.Eventually(t, "the service to note that Kafka has accepted the moves", func() bool { return strings.Contains(s.Tables(), `""sent""`) })
	placeFromOutside(t, kafka, all[0], 0)
	kafka.Delete(all[1])
	placeFromOutside(t, kafka, all[2], 0)
	placeFromOutside(t, kafka, all[2], 0, 1, 2)
	testenv.Eventually(t, "the three to be given up", func() bool {
		return !slices.ContainsFunc(s.Viewer.Get(apitest.Path(c)).Change(200).Steps[:3], func(step wire.Step) bool { return step.Error == nil })
	})
	kafka.Set(all[3], leaderThrottled, "9:9")
	kafka.Set(all[3], followerThrottled, "9:9")

	ended := *s.Viewer.Wait(c).Problem(409, "change-failed", "1 of 4 steps were applied").Change
	apitest.Equal(t, "steps", stepsInBrief(ended), []string{"reassign failed 0/1", "reassign failed 0/1", "reassign failed 0/1", "reassign applied 1/1"})
	for i, cause := range []string{"someone else has cancelled", "was deleted during its move", "to the brokers 1,2"} {
		apitest.Contains(t, *ended.Steps[i].Error, cause)
	}
	requireThrottles(t, kafka, all[0], nil, nil)
	requireThrottles(t, kafka, all[2], nil, nil)
	apitest.Equal(t, "events", s.Viewer.EventTypes(c), []string{"change.requested", "change.approved", "topic.updated", "change.failed"})
	awaitPlacement(t, kafka, all[2], [][]int32{{1, 2}}) // their move was left to finish
}
