package inventory

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/classify"
)

const (
	// The budget of one refresh.
	surveyBytes = 32 << 20
	surveyTime  = time.Second
	// That of a plan, which must see the topics that it touches.
	planBytes = 512 << 20
	planTime  = 20 * time.Second

	sampleChunk    = 250
	retryUnsampled = time.Minute
	// replicationTime is how long a record may lie on its leader's disk before it can be read.
	// It is the brokers' usual replica.lag.time.max.ms.
	replicationTime = 30 * time.Second
)

const samplingOff = "no records are read, since sampling is off in the cluster's config"

// sampling is the outcome of the last look at a topic's records.
type sampling struct {
	kind    cluster.Kind // empty if there were none
	failure string
	at      time.Time
	size    cluster.Figure
	sizeAt  time.Time // of the first look at this size
	notedAt time.Time // when it was stored, even if the topic was not reached
}

// foundAll reports whether another look at a topic of this size can find nothing new.
func (s sampling) foundAll(size cluster.Figure) bool {
	return size == s.size && s.at.Sub(s.sizeAt) > replicationTime
}

// sampler looks at a few records of each topic, once, and keeps only what kind they are.
type sampler struct {
	kafka   Kafka
	enabled bool

	mu   sync.Mutex
	byID map[string]sampling
}

func newSampler(kafka Kafka, enabled bool) *sampler {
	return &sampler{kafka: kafka, enabled: enabled, byID: map[string]sampling{}}
}

// worthSampling leaves out topics whose records could not change the answer.
func (s *sampler) worthSampling(topic cluster.Topic) bool {
	_, reserved := classify.Reserved(topic.Name)
	return s.enabled && topic.ID != "" && classify.AwaitsRecords(topic) && !reserved
}

// survey samples what is due, within the budget of a refresh, and returns how many topics it never came to.
// Those that waited longest go first, and among them those of higher priority. The sizes are in the order of the topics.
func (s *sampler) survey(ctx context.Context, topics []cluster.Topic, sizes []cluster.TopicSizes) (unsampled int) {
	s.mu.Lock()
	s.keep(topics)
	known := map[string]sampling{} // of those that are due
	var due []cluster.Topic
	priorities, dueSizes := map[string]int{}, map[string]cluster.Figure{}
	for i, topic := range topics {
		last, seen := s.byID[topic.ID]
		if last.kind != "" {
			continue
		}
		size := sizes[i].Sum(topic.Partitions).Leader
		unchanged := size.Known && (size.Value == 0 || seen && last.foundAll(size))
		retry := last.failure != "" && time.Since(last.at) > retryUnsampled
		if (retry || last.failure == "" && !unchanged) && s.worthSampling(topic) {
			due = append(due, topic)
			priorities[topic.ID], dueSizes[topic.ID] = priority(topic), size
			if seen {
				known[topic.ID] = last
			}
		}
	}
	s.mu.Unlock()
	slices.SortStableFunc(due, func(a, b cluster.Topic) int {
		return cmp.Or(known[a.ID].at.Compare(known[b.ID].at), cmp.Compare(priorities[b.ID], priorities[a.ID]))
	})
	for _, topic := range s.sample(ctx, due, dueSizes, surveyBytes, surveyTime) {
		if _, seen := known[topic.ID]; !seen {
			unsampled++
		}
	}
	return unsampled
}

// keep forgets the topics that are not among these. The caller holds the lock.
//
// A plan may just have sampled a topic that was made after the refresh listed them. Its guards have yet to read
// the result, and would take a missing one for a topic with no records. So recent results stay.
func (s *sampler) keep(topics []cluster.Topic) {
	kept := 0
	for i := range topics {
		if _, seen := s.byID[topics[i].ID]; seen {
			kept++
		}
	}
	if kept == len(s.byID) {
		return
	}
	byID := make(map[string]sampling, kept)
	for id, last := range s.byID {
		if time.Since(last.notedAt) < readTimeout {
			byID[id] = last
		}
	}
	for i := range topics {
		if last, seen := s.byID[topics[i].ID]; seen {
			byID[topics[i].ID] = last
		}
	}
	s.byID = byID
}

var byNameAlone = classify.New(classify.Clues{})

// priority puts first the names that look special, which raise false alarms until their records say
// otherwise, and then the compacted topics, which most special ones are.
func priority(topic cluster.Topic) int {
	if byNameAlone.Class(topic).Kind.Special() {
		return 2
	}
	if policy, _ := topic.Configs.Value("cleanup.policy"); strings.Contains(policy, "compact") {
		return 1
	}
	return 0
}

// look samples topics now. Unless again is set, it spares those whose records it has seen.
func (s *sampler) look(ctx context.Context, topics []cluster.Topic, again bool) {
	s.mu.Lock()
	due := slices.DeleteFunc(slices.Clone(topics), func(topic cluster.Topic) bool {
		return !again && s.byID[topic.ID].kind != "" || !s.worthSampling(topic)
	})
	s.mu.Unlock()
	missed := s.sample(ctx, due, nil, planBytes, planTime)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, topic := range missed {
		if s.byID[topic.ID].kind == "" && ctx.Err() == nil {
			s.byID[topic.ID] = sampling{failure: "its records were not reached within the budget for sampling", notedAt: time.Now()}
		}
	}
}

// sample works through the topics in chunks, so that few records are held at once, and returns those that it did not reach.
// The sizes are by id.
func (s *sampler) sample(ctx context.Context, topics []cluster.Topic, sizes map[string]cluster.Figure, maxBytes int64, patience time.Duration) (missed []cluster.Topic) {
	deadline := time.Now().Add(patience)
	for chunk := range slices.Chunk(topics, sampleChunk) {
		var samples map[string]cluster.Sample
		if len(missed) == 0 && maxBytes > 0 && time.Now().Before(deadline) {
			// A chunk that has begun may run over a little, or a slow link would never settle one.
			limited, cancel := context.WithDeadline(ctx, deadline.Add(2*surveyTime))
			samples = s.kafka.Sample(limited, chunk, min(maxBytes, surveyBytes))
			cancel()
		}
		outcomes := map[string]sampling{}
		for _, topic := range chunk {
			sample, reached := samples[topic.Name]
			if !reached || ctx.Err() != nil {
				missed = append(missed, topic)
				continue
			}
			outcome := sampling{failure: reason(sample.Err), at: time.Now(), size: sizes[topic.ID], notedAt: time.Now()}
			if len(sample.Records) > 0 {
				outcome.kind, outcome.failure = classify.Content(sample.Records), ""
			}
			for _, record := range sample.Records {
				maxBytes -= int64(len(record.Key) + len(record.Value))
			}
			outcomes[topic.ID] = outcome
		}
		s.mu.Lock()
		for id, outcome := range outcomes {
			outcome.sizeAt = outcome.at
			if last := s.byID[id]; last.size == outcome.size && !last.sizeAt.IsZero() {
				outcome.sizeAt = last.sizeAt
			}
			s.byID[id] = outcome
		}
		s.mu.Unlock()
	}
	return missed
}

// results returns what is known of the topics' records, and why some could not be read, by id.
func (s *sampler) results(topics []cluster.Topic) (content map[string]cluster.Kind, failures map[string]string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	content, failures = map[string]cluster.Kind{}, map[string]string{}
	for _, topic := range topics {
		if last := s.byID[topic.ID]; last.kind != "" {
			content[topic.ID] = last.kind
		} else if last.failure != "" {
			failures[topic.ID] = last.failure
		}
	}
	return content, failures
}
