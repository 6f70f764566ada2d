package inventory

import (
	"context"
	"strconv"
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// bulkyKafka answers with one large record for each topic, within the budget that it is given.
type bulkyKafka struct {
	Kafka
	sampled map[string]int
	bytes   int64
}

var bulk = make([]byte, 64<<10)

func (k *bulkyKafka) Sample(_ context.Context, topics []cluster.Topic, maxBytes int64) map[string]cluster.Sample {
	samples := map[string]cluster.Sample{}
	for _, topic := range topics[:min(len(topics), max(1, int(maxBytes)/len(bulk)))] {
		samples[topic.Name] = cluster.Sample{Records: []cluster.Record{{Value: bulk}}}
		k.sampled[topic.Name]++
		k.bytes += int64(len(bulk))
	}
	return samples
}

func TestASurveyKeepsToItsBudgetAndResumes(t *testing.T) {
	topics := make([]cluster.Topic, 5000)
	for i := range topics {
		topics[i] = cluster.Topic{Name: "t" + strconv.Itoa(i), ID: strconv.Itoa(i), Partitions: make([]cluster.Partition, 1)}
	}
	compacted := &topics[len(topics)-1]
	compacted.Configs.Overrides = map[string]string{"cleanup.policy": "compact"}
	lookalike := &topics[len(topics)-2]
	lookalike.Name = "heartbeats"
	unknownSizes := make([]cluster.TopicSizes, len(topics))
	kafka := &bulkyKafka{sampled: map[string]int{}}
	s := newSampler(kafka, true)

	for left := len(topics); left > 0; {
		kafka.bytes = 0
		now := s.survey(t.Context(), topics, unknownSizes)
		if now >= left || kafka.bytes > surveyBytes {
			t.Fatalf("a survey went from %d topics to %d with %d bytes", left, now, kafka.bytes)
		}
		if kafka.sampled[compacted.Name] == 0 || kafka.sampled[lookalike.Name] == 0 {
			t.Fatal("the first survey left out a topic that is likely to be special")
		}
		left = now
	}
	s.survey(t.Context(), topics, unknownSizes)
	for _, topic := range topics {
		if n := kafka.sampled[topic.Name]; n != 1 {
			t.Fatalf("%s was sampled %d times", topic.Name, n)
		}
	}
}

// laggingKafka has a record on its leader's disk that cannot be read yet.
type laggingKafka struct {
	Kafka
	looks int
}

func (k *laggingKafka) Sample(_ context.Context, topics []cluster.Topic, _ int64) map[string]cluster.Sample {
	k.looks++
	return map[string]cluster.Sample{topics[0].Name: {}}
}

func TestATopicIsSampledAgainUntilItsRecordsCanHaveReplicated(t *testing.T) {
	topics := []cluster.Topic{{Name: "green", ID: "1", Partitions: []cluster.Partition{{Leader: 1, Replicas: []int32{1}}}}}
	sizes := []cluster.TopicSizes{{cluster.Known(120)}}
	kafka := &laggingKafka{}
	s := newSampler(kafka, true)
	s.survey(t.Context(), topics, sizes)
	s.survey(t.Context(), topics, sizes)
	if kafka.looks != 2 {
		t.Fatalf("%d looks at a new size, want 2", kafka.looks)
	}

	last := s.byID["1"]
	last.sizeAt = last.at.Add(-2 * replicationTime)
	s.byID["1"] = last
	s.survey(t.Context(), topics, sizes)
	if kafka.looks != 2 {
		t.Error("it was sampled again long after its size had settled")
	}
}
