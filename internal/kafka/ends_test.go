package kafka

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestEndsOfMorePartitionsThanOneRequestTakes(t *testing.T) {
	f := startFake(t, kfake.NumBrokers(1))
	requests := 0
	f.ControlKey(kmsg.ListOffsets.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		f.KeepControl()
		requests++
		response := r.ResponseKind().(*kmsg.ListOffsetsResponse)
		for _, topic := range r.(*kmsg.ListOffsetsRequest).Topics {
			answers := kmsg.ListOffsetsResponseTopic{Topic: topic.Topic}
			for _, p := range topic.Partitions {
				answer := offsetAnswer{Partition: p.Partition, Offset: 2}
				if topic.Topic == "denied" && p.Partition == 0 {
					answer.ErrorCode = kerr.TopicAuthorizationFailed.Code
				}
				answers.Partitions = append(answers.Partitions, answer)
			}
			response.Topics = append(response.Topics, answers)
		}
		return response, nil, true
	})
	topic := func(name string, partitions, leader int32) cluster.Topic {
		made := cluster.Topic{Name: name}
		for id := range partitions {
			made.Partitions = append(made.Partitions, cluster.Partition{ID: id, Leader: leader})
		}
		return made
	}
	const wide = partitionsPerListing + 500
	topics := []cluster.Topic{topic("denied", 2, 0), topic("wide", wide, 0), topic("offline", 1, cluster.NoLeader), topic("last", 3, 0)}
	equal(t, "ends", f.connect(t).Ends(t.Context(), topics), []cluster.Figure{{}, cluster.Known(2 * wide), {}, cluster.Known(6)})
	equal(t, "requests", requests, 2)
}
