package topic

import (
	"math"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

// Retention is the limits beyond which a topic drops records. math.MaxInt64 is no limit.
type Retention struct {
	Millis, Bytes int64
}

func retentionOf(configs cluster.Configs) Retention {
	r := Retention{math.MaxInt64, math.MaxInt64}
	if policy, _ := configs.Value(cleanupPolicy); !slices.Contains(topicconfig.List(policy), "delete") {
		return r
	}
	if _, known := configs.Value(retentionMs); known {
		r.Millis = fields.Limit(retentionMs, configs)
	}
	if _, known := configs.Value(retentionBytes); known {
		r.Bytes = fields.Limit(retentionBytes, configs)
	}
	return r
}

// Cut returns the limits that an action lowers, and whether there is one.
func Cut(action change.Action, facts resource.Facts) (Retention, bool) {
	cut := Retention{math.MaxInt64, math.MaxInt64}
	if action.Kind != change.SetConfigs {
		return cut, false
	}
	topic, _ := facts.View.Topic(action.Topic)
	before, after := retentionOf(topic.Configs), retentionOf(configsAfter(topic, action, facts.Defaults))
	if after.Millis < before.Millis {
		cut.Millis = after.Millis
	}
	if after.Bytes < before.Bytes {
		cut.Bytes = after.Bytes
	}
	return cut, cut != Retention{math.MaxInt64, math.MaxInt64}
}

// stakeOf returns the figures that take measuring; nil for an action that has none.
func (m measures) stakeOf(action change.Action, facts resource.Facts) *change.Stake {
	topic, _ := facts.View.Topic(action.Topic)
	stake := &change.Stake{}
	var frees freed
	switch cut, cuts := Cut(action, facts); {
	case action.Kind == change.SetConfigs && topic.Configs.Tiered() && !configsAfter(topic, action, facts.Defaults).Tiered():
		// All that is in tiered storage goes, however much that is.
	case cuts:
		stake, frees = Dropped(topic, cut, m.kept, m.logs, m.sizes), m.freedByCut(topic, cut)
	case action.Kind == change.DeleteRecords:
		frees = m.freedByPurge(topic, action)
	case action.Kind == change.Delete:
		frees = m.freedByDelete(topic)
	case action.Kind == change.Reassign:
		return Copied(action, m.sizes)
	default:
		return nil
	}
	if frees.precision != unknown {
		stake.FreedBytes, stake.FreedPrecision = &frees.bytes, precisionNames[frees.precision]
		stake.DiskBytes = new(m.freedByDelete(topic).bytes)
	}
	return stake
}

// addFreed adds what was measured to the stake that a delete or a purge has from the topic's usage.
func addFreed(p *resource.Planner, action change.Action) {
	if measured := p.Stakes[resource.KeyOf(action)]; measured != nil {
		action.Stake.FreedBytes, action.Stake.FreedPrecision = measured.FreedBytes, measured.FreedPrecision
		action.Stake.DiskBytes = measured.DiskBytes
	}
}

// Dropped estimates what lies beyond a cut. kept holds each partition's first offset within the new time limit.
func Dropped(topic cluster.Topic, cut Retention, kept map[cluster.TopicPartition]int64, logs map[cluster.TopicPartition]cluster.Range, sizes cluster.Sizes) *change.Stake {
	records, bytes := cluster.Known(0), cluster.Known(0)
	if topic.Configs.Tiered() {
		sizes = cluster.Sizes{} // they leave out what is in tiered storage, which retention counts
	}
	for _, p := range topic.Partitions {
		partition := cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}
		log, size := logs[partition], sizes.Partitions[partition].Leader
		held := log.Length().Value
		first, found := kept[partition]
		if !log.Length().Known || cut.Millis < math.MaxInt64 && !found || cut.Bytes < math.MaxInt64 && !size.Known {
			return &change.Stake{}
		}
		dropped := max(first-log.Start.Value, 0)
		if size.Value > cut.Bytes {
			// What stays is rounded down, so that a cut into a few large records does not seem to drop none.
			dropped = max(dropped, held-int64(float64(held)*float64(cut.Bytes)/float64(size.Value)))
		}
		records = records.Plus(cluster.Known(dropped))
		bytes = bytes.Plus(share(size, dropped, cluster.Known(held)))
	}
	return &change.Stake{Records: records.Ptr(), Bytes: bytes.Ptr()}
}

// Copied estimates the bytes that a move sends over the network.
func Copied(action change.Action, sizes cluster.Sizes) *change.Stake {
	bytes, before := cluster.Known(0), action.Expect.Replicas()
	for partition, replicas := range action.Target.Replicas() {
		for _, id := range replicas {
			if !slices.Contains(before[partition], id) {
				bytes = bytes.Plus(sizes.Partitions[cluster.TopicPartition{Topic: action.Topic, Partition: partition}].Leader)
			}
		}
	}
	return &change.Stake{Bytes: bytes.Ptr()}
}

// share estimates the bytes that some of a log's records take.
func share(size cluster.Figure, records int64, all cluster.Figure) cluster.Figure {
	if !size.Known || !all.Known {
		return cluster.Figure{}
	}
	return cluster.Known(int64(float64(size.Value) * min(float64(records)/float64(max(all.Value, 1)), 1)))
}
