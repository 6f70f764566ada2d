package topic

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

// Each time that is searched for takes a request to every broker.
const distinctTimes = 20

// Kafka's defaults for the bounds of a segment.
var segmentDefaults = map[string]int64{segmentBytes: 1 << 30, segmentMs: 7 * 24 * time.Hour.Milliseconds()}

// estimate says what the actions would drop, free and copy.
func estimate(ctx context.Context, from resource.Readers, facts resource.Facts, actions []change.Action) map[resource.StakeKey]*change.Stake {
	m := measure(ctx, from, facts, actions)
	stakes := map[resource.StakeKey]*change.Stake{}
	for _, action := range actions {
		if stake := m.stakeOf(action, facts); stake != nil {
			stakes[resource.KeyOf(action)] = stake
		}
	}
	return stakes
}

// measure reads what the stakes of the actions take.
func measure(ctx context.Context, from resource.Readers, facts resource.Facts, actions []change.Action) (m measures) {
	var sized, shrunk, aged []string
	now := time.Now().UnixMilli()
	m.oldest = map[string]int64{}
	for _, action := range actions {
		cut, cuts := Cut(action, facts)
		if cuts || action.Kind == change.DeleteRecords {
			shrunk = append(shrunk, action.Topic)
		} else if action.Kind == change.Reassign || action.Kind == change.Delete {
			sized = append(sized, action.Topic)
		}
		if cut.Millis < math.MaxInt64 {
			m.oldest[action.Topic] = max(now-cut.Millis, 0)
		}
		if cut.Millis < math.MaxInt64 || action.Kind == change.DeleteRecords {
			aged = append(aged, action.Topic)
		}
	}
	if len(sized)+len(shrunk) == 0 {
		return m
	}
	m.sizes, _ = from.Topics.Sizes(ctx, resource.Narrow(facts.View, slices.Concat(sized, shrunk)))
	if len(shrunk) == 0 {
		return m
	}
	view := resource.Narrow(facts.View, shrunk)
	m.logs, _ = from.Topics.Offsets(ctx, view.Topics)
	m.segments = largestEver(ctx, from, view, segmentBytes)
	m.expired = searchTimes(ctx, from.Topics.SearchAt, view, m.oldest)
	m.kept = searchTimes(ctx, from.Topics.OffsetsAt, view, m.unsearched(view))
	maps.Copy(m.kept, m.expired)
	aging := resource.Narrow(view, aged)
	m.newest, _ = from.Topics.Newest(ctx, aging.Topics)
	spans := largestEver(ctx, from, neverCompacted(ctx, from, aging), segmentMs)
	m.closed = searchTimes(ctx, from.Topics.SearchAt, view, m.closedBefore(facts, actions, spans))
	if len(m.closed) > 0 {
		purges, err := from.Topics.Purges(ctx, aged)
		maps.DeleteFunc(m.closed, func(p cluster.TopicPartition, _ int64) bool { return err != nil || m.beginsPurged(p, purges) })
	}
	return m
}

// unsearched returns the time limits of the topics in which Kafka's own search has left a partition out.
func (m measures) unsearched(view cluster.View) map[string]int64 {
	times := maps.Clone(m.oldest)
	maps.DeleteFunc(times, func(name string, _ int64) bool {
		topic, _ := view.Topic(name)
		return !slices.ContainsFunc(topic.Partitions, func(p cluster.Partition) bool {
			_, found := m.expired[cluster.TopicPartition{Topic: name, Partition: p.ID}]
			return !found
		})
	})
	return times
}

// neverCompacted narrows the view to the topics whose segments the cleaner has not joined, as far as the history shows.
func neverCompacted(ctx context.Context, from resource.Readers, view cluster.View) cluster.View {
	names := cluster.Names(view.Topics)
	past, err := from.Topics.PastValues(ctx, names, cleanupPolicy)
	view.Topics = slices.DeleteFunc(slices.Clone(view.Topics), func(topic cluster.Topic) bool {
		return err != nil || mayCompact(effective(topic.Configs, cleanupPolicy)) || slices.ContainsFunc(past[topic.Name], mayCompact)
	})
	return view
}

// largestEver returns each topic's bound on its segments. It also asks the history, because segments stay as they are
// when a bound is lowered. A topic whose bound is unknown is left out.
func largestEver(ctx context.Context, from resource.Readers, view cluster.View, key string) map[string]int64 {
	largest := map[string]int64{}
	for _, topic := range view.Topics {
		if _, known := topic.Configs.Value(key); known {
			largest[topic.Name] = fields.Limit(key, topic.Configs)
		}
	}
	if len(largest) == 0 {
		return nil
	}
	past, err := from.Topics.PastValues(ctx, slices.Collect(maps.Keys(largest)), key)
	if err != nil {
		return nil
	}
	for topic, values := range past {
		for _, value := range values {
			earlier := segmentDefaults[key] // an edit from outside does not say what the topic had inherited
			if value != nil {
				earlier, _ = topicconfig.Int(*value)
			}
			largest[topic] = max(largest[topic], earlier)
		}
	}
	return largest
}

type timeSearch func(context.Context, []cluster.Topic, time.Time) (map[cluster.TopicPartition]int64, error)

// searchTimes finds in each topic the first offsets from its time on. The latest times go first.
func searchTimes(ctx context.Context, search timeSearch, view cluster.View, times map[string]int64) map[cluster.TopicPartition]int64 {
	byTime := map[int64][]string{}
	for topic, millis := range times {
		byTime[millis] = append(byTime[millis], topic)
	}
	distinct := slices.Sorted(maps.Keys(byTime))
	offsets := map[cluster.TopicPartition]int64{}
	for _, millis := range distinct[max(len(distinct)-distinctTimes, 0):] {
		first, _ := search(ctx, resource.Narrow(view, byTime[millis]).Topics, time.UnixMilli(millis))
		maps.Copy(offsets, first)
	}
	return offsets
}
