package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestNoMoveIsSentToATopicThatWasMadeAnewWhileItsThrottleWasSet(t *testing.T) {
	t.Parallel()
	for name, op := range map[string]func(topic string) object{
		"move_replicas": func(topic string) object { return moveTo(topic, []int32{2}) },
		"reassign":      func(topic string) object { return withReplicas(topic, 2) },
	} {
		t.Run(name, withOwnRates(apitest.Options{Config: "executor: {lease: 9s}"}, func(t *testing.T, s *apitest.Service, kafka *apitest.Kafka, proxy *apitest.Proxy) {
			topic := filledTopic(kafka, "orders", 1)
			place(t, kafka, topic, []int32{1})
			c := s.Requester.Request(withField(op(topic), "throttle", "10MiB")).Change(202)
			trap := proxy.HoldReply(kmsg.IncrementalAlterConfigs)
			s.Approver.ApproveOnly(c).Want(202)
			trap.Wait()
			kafka.Delete(topic)
			kafka.Create(topic, 1, 3, nil)
			trap.Release()
			s.Viewer.Wait(c).Problem(409, "change-failed", "was deleted")
			apitest.Equal(t, "moves sent", proxy.Requests(kmsg.AlterPartitionAssignments), 0)
			requireInSync(t, kafka, topic, 3)
			requireThrottles(t, kafka, topic, nil, nil)
		}))
	}
}

func TestTopicsThatWaitKeepNoOtherFromMoving(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{})
	request := kmsg.NewPtrCreateTopicsRequest()
	var operations []object
	for i := range 91 {
		name := fmt.Sprintf("%slagging-%02d", kafka.Prefix, i)
		if i == 90 {
			name = kafka.Prefix + "sound"
		}
		request.Topics = append(request.Topics, kmsg.CreateTopicsRequestTopic{
			Topic: name, NumPartitions: -1, ReplicationFactor: -1,
			ReplicaAssignment: []kmsg.CreateTopicsRequestTopicReplicaAssignment{{Replicas: []int32{1, 2}}, {Partition: 1, Replicas: []int32{1, 2}}},
		})
		operations = append(operations, moveTo(name, []int32{3, 2}, []int32{3, 2}))
	}
	_, err := request.RequestWith(t.Context(), kafka.Client)
	mustInMove(t, err)
	awaitPlacement(t, kafka, kafka.Prefix+"sound", [][]int32{{1, 2}, {1, 2}})
	proxy.Rewrite(kmsg.Metadata, func(r kmsg.Response) {
		for _, topic := range r.(*kmsg.MetadataResponse).Topics {
			if strings.HasPrefix(*topic.Topic, kafka.Prefix+"lagging") {
				topic.Partitions[0].ISR = []int32{1}
			}
		}
	})
	c := s.Requester.Request(operations...).Change(202)
	apitest.Contains(t, findingWith(t, c.Findings, "moves-wait").Message, "lagging-00 on broker 2 is out of sync")
	s.Approver.ApproveOnly(c).Want(202)
	awaitChange(t, s, c, "the last topic to move, and the change to say what the others wait for", func(c wire.Change) bool {
		return c.Steps[90].State == "applied" && strings.Contains(orNull(c.Detail), "on broker 2 is out of sync")
	})
	s.Apply(set(kafka.Prefix+"lagging-00", "segment.ms", "1d"))
	s.Requester.Post(apitest.Path(c)+"/cancel", nil).Want(202)
	s.Viewer.Wait(c).Problem(409, "change-cancelled", "1 of 91 steps")
}

func TestACancelledMoveKeepsItsPreferredLeader(t *testing.T) {
	t.Parallel()
	withOwnRates(apitest.Options{}, func(t *testing.T, s *apitest.Service, kafka *apitest.Kafka, _ *apitest.Proxy) {
		topic := heavyTopic(t, kafka, "heavy", 1, nil)
		place(t, kafka, topic, []int32{1, 2})
		c := s.Requester.Request(withField(moveTo(topic, []int32{3, 2}), "throttle", crawlRate)).Change(202)
		s.Approver.ApproveOnly(c).Want(202)
		kafka.Await(topic, func(seen apitest.Topic) bool { return seen.Replicas == 3 })
		s.Requester.Post(apitest.Path(c)+"/cancel", nil).Want(202)
		s.Viewer.Wait(c).Problem(409, "change-cancelled")
		apitest.Equal(t, "replicas", replicasOf(t, kafka, topic), [][]int32{{1, 2}})
		apitest.Equal(t, "events on the topic", slices.Contains(s.Viewer.EventTypes(c), "topic.updated"), false)
	})(t)
}

func TestWhatBrokersDoNotTellOfTheirDisksStopsOnlyNewReplicas(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{})
	topic := filledTopic(kafka, "orders", 3)
	place(t, kafka, topic, []int32{1, 2})
	proxy.Rewrite(kmsg.DescribeLogDirs, func(r kmsg.Response) {
		answer := r.(*kmsg.DescribeLogDirsResponse)
		answer.Dirs[0].TotalBytes, answer.Dirs[0].UsableBytes = 1<<30, 1000
		answer.Dirs = append(answer.Dirs, kmsg.DescribeLogDirsResponseDir{Dir: "/spare", TotalBytes: 9 << 30, UsableBytes: 9 << 30, IsCordoned: true})
	})
	s.Requester.Request(moveTo(topic, []int32{1, 3})).Problem(422, "invalid-request", "broker 3 has too little disk", "1000 B free")

	proxy.Rewrite(kmsg.DescribeLogDirs, func(r kmsg.Response) { r.(*kmsg.DescribeLogDirsResponse).ErrorCode = kerr.UnknownServerError.Code })
	s.Approver.Approve(s.Requester.Request(withReplicas(topic, 3)).Change(202)).Problem(503, "kafka-unavailable", "whether it is cordoned")
	s.Apply(withField(set(topic, "segment.ms", "1d"), "replication_factor", 2))
	s.Apply(withReplicas(topic, 1))
}

func TestABrokerThatDoesNotDescribeItsDisksHoldsUpOnlyItsOwnMoves(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{})
	first, silent, last := filledTopic(kafka, "a", 1), filledTopic(kafka, "b", 1, 1, 1, 1, 1, 1), filledTopic(kafka, "c", 1)
	place(t, kafka, first, []int32{1})
	place(t, kafka, silent, slices.Repeat([][]int32{{1}}, 6)...) // enough to fill the sender's window
	place(t, kafka, last, []int32{1})
	c := s.Requester.Request(moveTo(first, []int32{2}), moveTo(silent, slices.Repeat([][]int32{{3}}, 6)...), moveTo(last, []int32{2})).Change(202)
	hold := holdStep(t, s.Options.Database, "applying", false)
	s.Approver.ApproveOnly(c).Want(202)
	hold.Wait()
	proxy.Rewrite(kmsg.DescribeLogDirs, func(r kmsg.Response) {
		if answer := r.(*kmsg.DescribeLogDirsResponse); strings.HasSuffix(answer.Dirs[0].Dir, "-3") {
			answer.ErrorCode = kerr.UnknownServerError.Code
		}
	})
	hold.Release()
	awaitChange(t, s, c, "the other topics to move", func(c wire.Change) bool {
		return c.Steps[0].State == "applied" && c.Steps[2].State == "applied" && strings.Contains(orNull(c.Detail), "on broker 3 cannot be read")
	})
	proxy.Rewrite(kmsg.DescribeLogDirs, nil)
	s.Viewer.Wait(c).Change(200)
}
