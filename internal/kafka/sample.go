package kafka

import (
	"context"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const (
	topicsPerWave = 1000
	// maxSampled bounds the copies of one call, which compression can make far larger than what was fetched.
	maxSampled = 64 << 20
)

// Sample reads a few committed records of each topic, recent ones if it can. It goes in the order given
// and stops when maxBytes were fetched or ctx ends. Topics that it did not reach are left out, but one at
// least is always settled, if only with an error. It joins no group and commits nothing.
func (c *Client) Sample(ctx context.Context, topics []cluster.Topic, maxBytes int64) map[string]cluster.Sample {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &sampling{client: c, stop: stop, left: maxBytes, samples: map[string]cluster.Sample{}}
	for wave := range slices.Chunk(topics, topicsPerWave) {
		if ended(ctx) || s.spent() {
			break
		}
		s.run(ctx, s.probes(ctx, wave))
	}
	if len(topics) > 0 && len(s.samples) == 0 {
		s.samples[topics[0].Name] = cluster.Sample{Err: context.Cause(ctx)}
	}
	return s.samples
}

// sampling is the state of one Sample.
type sampling struct {
	client  *Client
	stop    func()
	left    int64 // bytes to fetch
	kept    int   // bytes copied
	samples map[string]cluster.Sample
}

func (s *sampling) spent() bool { return s.left <= 0 && len(s.samples) > 0 }

// probes finds where the topics' records lie.
func (s *sampling) probes(ctx context.Context, topics []cluster.Topic) []*probe {
	if deadline, ok := ctx.Deadline(); ok { // so that a stalled broker leaves time for the others' topics
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Until(deadline)/2, errStalled)
		defer cancel()
	}
	seen := map[string]bool{}
	topics = slices.DeleteFunc(slices.Clone(topics), func(t cluster.Topic) bool {
		again := seen[t.Name]
		seen[t.Name] = true
		return again
	})
	spans := s.client.spans(ctx, partitionsOf(topics...), stableEnd)
	probes := make([]*probe, len(topics))
	for i, t := range topics {
		probes[i], spans = newProbe(t.Name, spans[:len(t.Partitions)]), spans[len(t.Partitions):]
	}
	return probes
}

// run fetches for all of the probes together, round by round, and settles each as it ends.
func (s *sampling) run(ctx context.Context, probes []*probe) {
	retry := newPatience(ctx, s.client.timing.settle)
	for !ended(ctx) {
		probes = slices.DeleteFunc(probes, func(p *probe) bool {
			if p.plan() {
				return false
			}
			s.samples[p.topic] = p.sample()
			return true
		})
		if len(probes) == 0 || s.spent() {
			break
		}
		// The round takes no more topics than the budget is likely to finish.
		var cursors []*cursor
		owners := map[string]*probe{}
		for _, p := range probes[:min(int64(len(probes)), max(1, s.left/likelySampleBytes))] {
			cursors, owners[p.topic] = append(cursors, p.open()...), p
		}
		s.left -= s.client.fetch(ctx, cursors, max(s.left, sampleBytes), func(at *cursor, records []cluster.Record) {
			if s.kept += owners[at.Topic].take(records); s.kept > maxSampled {
				s.stop()
			}
		})
		s.client.revive(ctx, cursors, retry)
	}
	for _, p := range probes {
		if len(p.values) > 0 {
			s.samples[p.topic] = p.sample()
		}
	}
}
