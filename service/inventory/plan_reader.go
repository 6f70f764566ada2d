package inventory

import (
	"context"
	"errors"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/connectors"
)

// The budget for finding a time in logs that Kafka cannot search.
const (
	scanBytes = 64 << 20
	scanTime  = 10 * time.Second
)

// planReader is Kafka as plans read it, with what only the inventory can add.
type planReader struct {
	Kafka
	inv *Inventory
}

func (r planReader) Groups(ctx context.Context, names []string) ([]cluster.Group, error) {
	return r.inv.namedGroups(ctx, names)
}

func (r planReader) Classified(ctx context.Context, name string) (_ cluster.Topic, exists bool, _ error) {
	view, err := r.inv.lookUp(ctx, name)
	if err != nil || len(view.Topics) == 0 {
		return cluster.Topic{}, false, err
	}
	if err := r.inv.addNotes(ctx, view); err != nil {
		return cluster.Topic{}, false, err
	}
	r.inv.sampler.look(ctx, view.Topics, false)
	r.inv.classify(ctx, view.ClusterID, view.Topics, r.inv.Latest().groups)
	return view.Topics[0], true, nil
}

func (r planReader) SearchAt(ctx context.Context, topics []cluster.Topic, at time.Time) (map[cluster.TopicPartition]int64, error) {
	return r.Kafka.OffsetsAt(ctx, topics, at)
}

// OffsetsAt reads the records where Kafka's own search fails. The first is usually the answer.
func (r planReader) OffsetsAt(ctx context.Context, topics []cluster.Topic, at time.Time) (map[cluster.TopicPartition]int64, error) {
	offsets, err := r.SearchAt(ctx, topics, at)
	if !errors.Is(err, cluster.ErrSearchBlind) || !r.inv.Config.Sampling {
		return offsets, err
	}
	ctx, cancel := context.WithTimeout(ctx, scanTime)
	defer cancel()
	logs, _ := r.Offsets(ctx, topics) // what is missing stays unknown
	from := map[cluster.TopicPartition]int64{}
	for partition, log := range logs {
		if _, found := offsets[partition]; !found && log.Length().Known {
			from[partition] = log.Start.Value
		}
	}
	found, err := r.FirstRecords(ctx, topics, from, cluster.MillisFrom(at), scanBytes)
	for partition, first := range found {
		if offsets[partition] = first.Offset; first == cluster.NoStamp {
			offsets[partition] = logs[partition].End.Value
		}
	}
	return offsets, err
}

func (r planReader) PastValues(ctx context.Context, topics []string, key string) (map[string][]*string, error) {
	events, err := r.inv.store.EventsOnField(ctx, r.inv.Config.Name, change.ConfigPrefix+key, topics)
	past := map[string][]*string{}
	for _, event := range events {
		for _, diff := range event.Diff {
			if topic := event.Ref().Name; diff.Field == change.ConfigPrefix+key && event.Type == change.TopicUpdated {
				past[topic] = append(past[topic], diff.Before)
			}
		}
	}
	return past, err
}

func (r planReader) Purges(ctx context.Context, topics []string) ([]change.Event, error) {
	return r.inv.store.Purges(ctx, r.inv.Config.Name, topics)
}

// workerReader is the directory of Connect clusters, as plans read it.
type workerReader struct {
	*connectors.Directory
	inv *Inventory
}

// ConnectCluster waits for the snapshot, from which the directory learns of the topics that were provisioned.
func (r workerReader) ConnectCluster(ctx context.Context, name string) (cluster.ConnectCluster, error) {
	if _, err := r.inv.Current(ctx); err != nil {
		return cluster.ConnectCluster{}, err
	}
	return r.Cluster(name)
}

// ReplacedBy waits for the snapshot too, which then shows the copies that any replica has finished.
func (r workerReader) ReplacedBy(ctx context.Context, topic string) (string, error) {
	snapshot, err := r.inv.Current(ctx)
	if err != nil {
		return "", err
	}
	return connectors.Replacements(topicsOf(only(snapshot.Topics, cluster.Kind.IsConnect)))[topic], nil
}
