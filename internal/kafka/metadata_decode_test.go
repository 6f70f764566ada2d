package kafka

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// metadataReply has the topics a, b and c, of which the first and the last are laid out alike, and one that was refused.
func metadataReply(version int16) *kmsg.MetadataResponse {
	layout := func(leader int32) []kmsg.MetadataResponseTopicPartition {
		return []kmsg.MetadataResponseTopicPartition{
			{Partition: 1, Leader: -1, ErrorCode: 5, Replicas: []int32{3}, OfflineReplicas: []int32{3}},
			{Leader: leader, LeaderEpoch: 4, Replicas: []int32{1, 2, 3}, ISR: []int32{1, 2}},
		}
	}
	return &kmsg.MetadataResponse{
		Version: version, ThrottleMillis: 9, ClusterID: new("id"), ControllerID: 2, AuthorizedOperations: 8, ErrorCode: 129,
		Brokers: []kmsg.MetadataResponseBroker{{NodeID: 1, Host: "one", Port: 9092, Rack: new("east")}, {NodeID: 2, Host: "two"}},
		Topics: []kmsg.MetadataResponseTopic{
			{Topic: new("a"), TopicID: [16]byte{1}, IsInternal: true, Partitions: layout(1), AuthorizedOperations: 24},
			{Topic: new("refused"), ErrorCode: 29},
			{Topic: new("b"), TopicID: [16]byte{2}, Partitions: layout(2)},
			{Topic: new("c"), TopicID: [16]byte{3}, Partitions: layout(1)},
		},
	}
}

func TestMetadataDecodesAsInKmsg(t *testing.T) {
	for version := int16(firstWithTopicIDs); version <= lastKnownMetadata; version++ {
		plain := metadataReply(version).AppendTo(nil)
		want := &kmsg.MetadataResponse{Version: version}
		must(0, want.ReadFrom(plain))(t)

		tagged := metadataReply(version)
		tagged.UnknownTags.Set(7, []byte("x"))
		tagged.Topics[1].UnknownTags.Set(7, []byte("x"))
		tagged.Topics[2].Partitions[0].UnknownTags.Set(7, []byte("x"))
		for name, src := range map[string][]byte{"plain": plain, "with unknown tags": tagged.AppendTo(nil)} {
			what := fmt.Sprintf("version %d, %s", version, name)
			for cut := range len(src) {
				equal(t, what+": cut short, it fails", decodeReply(&kmsg.MetadataResponse{Version: version}, src[:cut]) != nil, true)
			}
			got := &kmsg.MetadataResponse{Version: version}
			must(0, decodeReply(got, src))(t)
			clear(src) // as when the buffer is used again
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v, want %+v", what, got, want)
			}
			topics := viewOf(got).Topics
			equal(t, what+": equal layouts are one", &topics[0].Partitions[0] == &topics[2].Partitions[0], true)
			equal(t, what+": another keeps its leader", topics[1].Partitions[0].Leader, 2)
		}
	}
}

func TestLongListsDecodeWhole(t *testing.T) {
	reply := &kmsg.MetadataResponse{Version: lastKnownMetadata}
	for i := range int32(9000) {
		reply.Topics = append(reply.Topics, kmsg.MetadataResponseTopic{
			Topic: new(fmt.Sprint(i)), Partitions: []kmsg.MetadataResponseTopicPartition{{Leader: i % (2 * mostKnownLists)}},
		})
	}
	got := &kmsg.MetadataResponse{Version: reply.Version}
	must(0, decodeReply(got, reply.AppendTo(nil)))(t)
	equal(t, "the same topics", reflect.DeepEqual(got.Topics, reply.Topics), true)
}

func FuzzDecodeMetadata(f *testing.F) {
	const versions = lastKnownMetadata - firstWithTopicIDs + 1
	for version := range byte(versions) {
		f.Add(version, metadataReply(int16(firstWithTopicIDs+version)).AppendTo(nil))
	}
	f.Fuzz(func(t *testing.T, version byte, src []byte) {
		got := &kmsg.MetadataResponse{Version: int16(firstWithTopicIDs + version%versions)}
		if decodeMetadata(got, src) != nil {
			return
		}
		want := &kmsg.MetadataResponse{Version: got.Version}
		must(0, want.ReadFrom(got.AppendTo(nil)))(t)
		equal(t, "what kmsg reads of it is the same", reflect.DeepEqual(got, want), true)
	})
}
