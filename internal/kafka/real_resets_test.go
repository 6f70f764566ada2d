package kafka

import (
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
)

func byPartition(topic string, offsets ...int64) map[cluster.TopicPartition]int64 {
	all := map[cluster.TopicPartition]int64{}
	for i, offset := range offsets {
		all[cluster.TopicPartition{Topic: topic, Partition: int32(i)}] = offset
	}
	return all
}

func (k live) commit(t *testing.T, group string, offsets map[int32]int64) error {
	return k.Writer().CommitOffsets(t.Context(), []cluster.Commit{{Group: group, Topic: k.name, Offsets: offsets}})[0]
}

func (k live) deleteGroup(t *testing.T, group string) error {
	return k.Writer().DeleteGroups(t.Context(), []string{group})[group]
}

func (k live) truncate(t *testing.T, topic string, before map[int32]int64) error {
	return k.Writer().DeleteRecords(t.Context(), []cluster.Truncation{{Topic: topic, Before: before}})[topic]
}

func testOffsetsAt(t *testing.T, k live) {
	topics := k.topics(t, 2, "")
	producer, start := newProducer(t, k.seeds), time.Now().Add(-time.Hour).Truncate(time.Millisecond)
	for i := range 4 {
		must(producer.ProduceSync(t.Context(), &kgo.Record{Topic: k.name, Timestamp: start.Add(time.Duration(i) * time.Minute)}).First())(t)
	}
	must(0, k.truncate(t, k.name, map[int32]int64{0: 1}))(t)
	for at, want := range map[time.Time]int64{
		{}: 1, time.UnixMilli(-1): 1, start: 1, start.Add(2 * time.Minute): 2, start.Add(2*time.Minute + 1): 3, start.Add(time.Hour): 4,
	} {
		equal(t, "offsets at "+at.String(), must(k.OffsetsAt(t.Context(), topics, at))(t), byPartition(k.name, want, 0))
	}
}

func testCommits(t *testing.T, k live) {
	k.topics(t, 2, "")
	first, second := k.name+"-first", k.name+"-second"
	// A new cluster can take longer to load its coordinators than a write waits.
	testenv.Eventually(t, "the coordinators", func() bool {
		return k.commit(t, first, map[int32]int64{0: 0}) == nil && k.commit(t, second, map[int32]int64{0: 0}) == nil
	})
	errs := k.Writer().CommitOffsets(t.Context(), []cluster.Commit{
		{Group: first, Topic: k.name, Offsets: map[int32]int64{0: 3, 1: 4}},
		{Group: first, Topic: k.name + ".missing", Offsets: map[int32]int64{0: 1}},
		{Group: second, Topic: k.name, Offsets: map[int32]int64{0: 5, 9: 1}},
		{Group: second, Topic: k.name, Offsets: map[int32]int64{1: -1}},
	})
	must(0, errs[0])(t)
	refused(t, errs[1], "UNKNOWN_TOPIC_OR_PARTITION")
	ambiguous(t, errs[2])
	mentions(t, errs[2], "1 of 2")
	refused(t, errs[3], "INVALID_REQUEST")
	groups := must(k.Groups(t.Context(), []string{first, second}))(t)
	equal(t, "offsets of the first group", groups[0].Committed, byPartition(k.name, 3, 4))
	equal(t, "offsets of the second", groups[1].Committed, byPartition(k.name, 5))
	fetch := kmsg.NewPtrOffsetFetchRequest()
	fetch.Groups = []kmsg.OffsetFetchRequestGroup{{Group: first, MemberEpoch: -1}}
	stored := must(as[*kmsg.OffsetFetchResponse](k.ask(t.Context(), groups[0].Coordinator, fetch)))(t)
	equal(t, "leader epoch", stored.Groups[0].Topics[0].Partitions[0].LeaderEpoch, -1)

	failed := k.Writer().DeleteGroups(t.Context(), []string{first, second, second, k.name + "-missing"})
	equal(t, "failures", len(failed), 1)
	refused(t, failed[k.name+"-missing"], "GROUP_ID_NOT_FOUND")
	equal(t, "groups left", must(k.Groups(t.Context(), []string{first, second}))(t), nil)
}

// refusesWhileLive checks that a group with members can be neither reset nor deleted.
func (k live) refusesWhileLive(t *testing.T, group cluster.Group, topic string) {
	t.Helper()
	k.name = topic
	err := k.commit(t, group.Name, map[int32]int64{0: 0})
	if group.Type == cluster.ShareGroup {
		refused(t, err, "GROUP_ID_NOT_FOUND")
	} else {
		refused(t, err, "UNKNOWN_MEMBER_ID")
		mentions(t, err, "the group is live")
	}
	err = k.deleteGroup(t, group.Name)
	refused(t, err, "NON_EMPTY_GROUP")
	mentions(t, err, "the group is live")
}

// resetsAndDeletes resets a group that has stopped, and deletes it.
func (k live) resetsAndDeletes(t *testing.T, group cluster.Group, topic string) {
	t.Helper()
	k.name = topic
	if err := k.commit(t, group.Name, map[int32]int64{0: 77}); group.Type == cluster.ShareGroup {
		refused(t, err, "GROUP_ID_NOT_FOUND")
	} else {
		reset := must(k.Groups(t.Context(), []string{group.Name}))(t)[0]
		equal(t, "offset after the reset", must(reset.Committed[cluster.TopicPartition{Topic: topic}], err)(t), 77)
	}
	must(0, k.deleteGroup(t, group.Name))(t)
	equal(t, "the deleted group", must(k.Groups(t.Context(), []string{group.Name}))(t), nil)
}

func testDeleteRecords(t *testing.T, k live) {
	topic := k.create(t, cluster.NewTopic{Name: k.name, Partitions: 3, ReplicationFactor: int32(len(k.seeds))})
	compacted := k.create(t, cluster.NewTopic{Name: k.name + ".compact", Partitions: 1, ReplicationFactor: 1, Configs: map[string]string{"cleanup.policy": "compact"}})
	producer := newProducer(t, k.seeds)
	for partition := range int32(3) {
		produce(t, producer, k.name, partition, 5, nil)
	}
	produce(t, producer, compacted.Name, 0, 1, nil)
	startsAt := func(want ...int64) {
		t.Helper()
		starts := map[cluster.TopicPartition]int64{}
		for p, log := range must(k.Offsets(t.Context(), []cluster.Topic{topic}))(t) {
			starts[p] = log.Start.Value
		}
		equal(t, "starts", starts, byPartition(k.name, want...))
	}

	failed := k.Writer().DeleteRecords(t.Context(), []cluster.Truncation{
		{Topic: k.name, Before: map[int32]int64{0: 2, 1: 5}},
		{Topic: compacted.Name, Before: map[int32]int64{0: 1}},
		{Topic: k.name + ".missing", Before: map[int32]int64{0: 1}},
	})
	equal(t, "failures", len(failed), 2)
	refused(t, failed[compacted.Name], "POLICY_VIOLATION")
	refused(t, failed[k.name+".missing"], "UNKNOWN_TOPIC_OR_PARTITION")
	for _, err := range failed {
		equal(t, "the error names the topic", strings.Contains(err.Error(), k.name), false)
	}
	must(0, k.truncate(t, k.name, map[int32]int64{0: 1, 1: 5}))(t)
	refused(t, k.truncate(t, k.name, map[int32]int64{2: 6}), "OFFSET_OUT_OF_RANGE")
	refused(t, k.truncate(t, k.name, map[int32]int64{0: 3, 2: -1}), "INVALID_REQUEST")
	startsAt(2, 5, 0)
	ambiguous(t, k.truncate(t, k.name, map[int32]int64{0: 3, 2: 6}))
	startsAt(3, 5, 0)
}
