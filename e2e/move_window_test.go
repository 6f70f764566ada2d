package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestAnExplicitMoveIsCheckedAppliedAndUndone(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{})
	topic, before := kafka.Prefix+"payments.orders", [][]int32{{1, 2}, {1, 2}}
	kafka.Create(topic, 2, 2, nil)
	place(t, kafka, topic, before...)
	kafka.Produce(topic, 0, 10)
	for says, op := range map[string]object{
		"there is no broker 9":      moveTo(topic, []int32{1, 9}),
		"broker 1 is listed twice":  moveTo(topic, []int32{1, 1}),
		"a move keeps that number":  moveTo(topic, []int32{3}),
		"has no partition 2":        moveTo(topic, []int32{1, 2}, []int32{1, 2}, []int32{1, 2}),
		"needs replicas":            moveTo(topic),
		"needs brokers":             moveTo(topic, []int32{}),
		"needs a partition":         withField(moveTo(topic), "replicas", []object{{"brokers": []int{1, 2}}}),
		"1 or more bytes a second":  withField(moveTo(topic, []int32{1, 3}), "throttle", 0),
		"patterns are globs":        rebalance("a b"),
		"list their ids, such as [": drain(),
	} {
		s.Requester.Request(op).Problem(422, "invalid-request", says)
	}
	s.Requester.Request(rebalance(kafka.Prefix+"none*")).Problem(404, "topic-not-found", "no topic on cluster main matches")
	apitest.Equal(t, "as it is", s.Requester.Request(moveTo(topic, before...)).Change(200).State, "unchanged")

	disks := func(total, usable int64) {
		proxy.Rewrite(kmsg.DescribeLogDirs, func(r kmsg.Response) {
			dir := &r.(*kmsg.DescribeLogDirsResponse).Dirs[0]
			dir.TotalBytes, dir.UsableBytes = total, usable
		})
	}
	op := moveTo(topic, []int32{3, 2}, []int32{2, 1})
	disks(1000, 101)
	s.Requester.Request(op).Problem(422, "invalid-request", "broker 3 has too little disk", topic)
	disks(-1, -1)
	s.Requester.Request(op).Blocked("room-unknown", "broker 3")
	disks(1<<30, 1<<29)
	pending := s.Requester.Request(op).Change(202)
	disks(1000, 50)
	s.Approver.Approve(pending).Problem(409, "change-failed", "broker 3 has only 50 B free")
	apitest.Equal(t, "moves sent", proxy.Requests(kmsg.AlterPartitionAssignments), 0)
	disks(1<<30, 1<<29)

	done := s.Approver.Approve(s.As(apitest.Scoped).Request(op).Change(202)).Change(200)
	apitest.Equal(t, "the change", []any{done.Summary, done.Risk, stepsInBrief(done), s.Viewer.EventTypes(done)}, []any{
		topic + ": move replicas of 1 partition, reorder the replicas of 1 partition", "medium", []string{"move_replicas applied 2/2"}, applied("topic.updated"),
	})
	apitest.Equal(t, "replicas and leaders", []any{replicasOf(t, kafka, topic), leadersOf(t, kafka, topic)}, []any{[][]int32{{3, 2}, {2, 1}}, []int32{3, 2}})
	apitest.Equal(t, "the bytes", []*int64{done.Forecast.Bytes, done.Progress.BytesDone}, slices.Repeat([]*int64{s.Viewer.Topic(topic + "?fresh=true").SizeBytes}, 2))
	apitest.Contains(t, s.Viewer.Get(apitest.Path(done)+"?format=text").Body, "the least possible is", "PREFERRED LEADERS", "2 of 2 partitions")
	undoChange(s, done)
	apitest.Equal(t, "after the undo", []any{replicasOf(t, kafka, topic), leadersOf(t, kafka, topic)}, []any{before, []int32{1, 1}})

	pending = s.Requester.Request(op).Change(202)
	place(t, kafka, topic, []int32{1, 3}, before[1])
	s.Approver.Approve(pending).Problem(409, "change-stale", "replicas.0")
}

func TestAnElectionHandsPartitionsToTheirPreferredLeaders(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{})
	first, second := filledTopic(kafka, "payments.first", 1), filledTopic(kafka, "second", 1)
	misleadWith(t, kafka, first, 1, 2)
	misleadWith(t, kafka, second, 3, 1)
	proxy.OnWrite(func(request kmsg.Request, forward func()) bool {
		if election := request.(*kmsg.ElectLeadersRequest); election.ElectionType != 0 || len(election.Topics) != 1 {
			t.Errorf("got %+v, want a preferred election in one topic", election)
		}
		forward()
		return true
	})
	scoped := s.As(apitest.Scoped)
	scoped.Request(object{"op": "elect_leaders"}).Problem(403, "forbidden", "every topic")
	scoped.Request(elect(second)).Problem(404, "topic-not-found")

	done := s.Approver.Approve(scoped.Request(elect(first)).Change(202)).Change(200)
	apitest.Equal(t, "the change", []any{done.Summary, done.Risk, done.Steps[0].Diff, s.Viewer.EventTypes(done)}, []any{
		first + ": elect the preferred leader of 1 partition", "low", []wire.Diff{{Field: "leader.0", Before: new("2"), After: new("1")}}, applied("topic.leaders_elected"),
	})
	apitest.Equal(t, "leaders", slices.Concat(leadersOf(t, kafka, first), leadersOf(t, kafka, second)), []int32{1, 1})
	s.Apply(elect(kafka.Prefix + "*"))
	apitest.Equal(t, "leaders", leadersOf(t, kafka, second), []int32{3})
	apitest.Equal(t, "asking again", s.Requester.Request(elect(kafka.Prefix+"*")).Change(200).State, "unchanged")
}

func TestARebalanceSkipsWhatHasChangedAndMovesTheRest(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
		place(t, kafka, filledTopic(kafka, "payments."+name, 5), []int32{1})
	}
	op := rebalance(kafka.Prefix + "payments.*")
	c := s.Requester.Request(op).Change(202)
	apitest.Equal(t, "steps", stepOutcomes(c), slices.Repeat([]string{"move_replicas pending"}, 4))
	s.As(apitest.Scoped).Get(apitest.Path(c)).Want(404) // it loads every broker, so it is not the topics' owners' to decide
	kafka.Delete(*c.Steps[0].Topic)
	place(t, kafka, *c.Steps[1].Topic, []int32{1, 2})

	done := s.Approver.Approve(c).Change(200)
	apitest.Equal(t, "steps", stepsInBrief(done), []string{"move_replicas skipped", "move_replicas skipped", "move_replicas applied 1/1", "move_replicas applied 1/1"})
	apitest.Contains(t, *done.Steps[0].Error+*done.Steps[1].Error+*done.Detail, "was deleted", "replicas.0 is 1,2", "were skipped")
	apitest.Equal(t, "topics in the undo", wire.Each(done.Undo, func(op wire.Operation) string { return op.Topic }), []string{*c.Steps[2].Topic, *c.Steps[3].Topic})

	c = s.Requester.Request(op).Change(202)
	for _, step := range c.Steps {
		kafka.Delete(*step.Topic)
	}
	s.Approver.Approve(c).Problem(409, "change-stale", "was deleted")
}

func TestAMoveInAWindowHoldsOnlyTheTopicsThatMoveAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	withOwnRates(apitest.Options{}, func(t *testing.T, s *apitest.Service, kafka *apitest.Kafka, _ *apitest.Proxy) {
		quick, slow, waiting := filledTopic(kafka, "a-quick", 1), kafka.Prefix+"b-slow", filledTopic(kafka, "c-waiting", 1)
		place(t, kafka, quick, []int32{2, 3})
		place(t, kafka, waiting, []int32{1})
		kafka.Create(slow, 6, 1, nil)
		place(t, kafka, slow, slices.Repeat([][]int32{{1}}, 6)...)
		(&fleet{t: t, kafka: kafka}).fill(slow, 6, 100)
		theirs := configs{"2 follower": "900000000"}
		setBrokerRates(t, kafka, theirs)

		var operations []object
		for _, op := range []object{moveTo(quick, []int32{3, 2}), moveTo(slow, slices.Repeat([][]int32{{2}}, 6)...), moveTo(waiting, []int32{2})} {
			operations = append(operations, withField(op, "throttle", crawlRate))
		}
		c := s.Requester.Request(operations...).Change(202)
		s.Approver.ApproveOnly(c).Want(202)
		c = awaitChange(t, s, c, "some bytes to be copied", func(c wire.Change) bool {
			return c.Steps[0].State == "applied" && *c.Progress.BytesDone > 0
		})
		apitest.Equal(t, "steps", stepsInBrief(c), []string{"move_replicas applied 1/1", "move_replicas applying 0/6", "move_replicas pending"})
		apitest.Equal(t, "what is to be copied in all", c.Progress.BytesTotal, c.Forecast.Bytes)
		requireThrottles(t, kafka, slow, configs{leaderThrottled: "0:1,1:1,2:1,3:1,4:1", followerThrottled: "0:2,1:2,2:2,3:2,4:2"},
			configs{"1 leader": "1024", "1 follower": "1024", "2 leader": "1024", "2 follower": "1024"})

		// Changes are taken oldest first, so the later ones end only after the first was passed over.
		held := s.Requester.Request(set(slow, "segment.ms", "1d")).Change(202)
		s.Approver.ApproveOnly(held).Want(202)
		s.Apply(set(quick, "segment.ms", "1d"), set(waiting, "segment.ms", "1d"))
		apitest.Equal(t, "the edit of the topic that moves", s.Viewer.Get(apitest.Path(held)).Change(200).State, "approved")
		s.Requester.Request(rebalance(kafka.Prefix+"*")).Problem(422, "invalid-request", slow, "are being moved")

		kafka.Set(waiting, "retention.ms", "86400000")
		s.Admin.Get(topics + "?fresh").Want(200)
		testenv.Eventually(t, "an outside edit of a topic that waits to be recorded", func() bool {
			return slices.ContainsFunc(s.Viewer.History("type=topic.updated&topic="+waiting), func(e wire.Event) bool { return strings.Contains(e.Summary, "retention.ms") })
		})

		s.Requester.Post(apitest.Path(c)+"/cancel", nil).Want(202)
		ended := *s.Viewer.Wait(c).Problem(409, "change-cancelled").Change
		apitest.Equal(t, "steps", stepsInBrief(ended), []string{"move_replicas applied 1/1", "move_replicas cancelled 0/6", "move_replicas skipped"})
		apitest.Equal(t, "the undo, and the bytes that stay copied", []any{len(ended.Undo), *ended.Progress.BytesDone}, []any{1, int64(0)})
		s.Viewer.Wait(held).Change(200)
		requireInSync(t, kafka, slow, 1)
		requireThrottles(t, kafka, slow, configs{"segment.ms": "86400000"}, theirs)
	})(t)
}
