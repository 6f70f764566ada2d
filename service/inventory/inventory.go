// Package inventory reads a cluster: live for one topic and for plans, and in the background
// for the snapshot that lists are served from.
package inventory

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/problem"
	"github.com/topicgate/topicgate/store"
)

// anyBroker lets the client choose whom to ask.
const anyBroker int32 = -1

// Kafka is the part of a Kafka client that changes nothing.
type Kafka interface {
	Metadata(ctx context.Context, broker int32, names []string) (cluster.View, error)
	Describe(ctx context.Context, broker int32, names []string) (cluster.View, error)
	Sizes(ctx context.Context, view cluster.View) (cluster.Sizes, error)
	Offsets(ctx context.Context, topics []cluster.Topic) (map[cluster.TopicPartition]cluster.Range, error)
	Defaults(ctx context.Context, probe string) (cluster.Defaults, error)
	Reassigning(ctx context.Context, topics []cluster.Topic) (map[string]bool, error)
	ValidateCreate(ctx context.Context, topics []cluster.NewTopic) map[string]error
	ValidateConfigs(ctx context.Context, edits []cluster.ConfigEdit) map[string]error
	ValidateGrowth(ctx context.Context, growths []cluster.Growth) map[string]error
}

// Inventory reads one cluster.
type Inventory struct {
	Config config.Cluster

	kafka Kafka
	store *store.Store
	log   *slog.Logger

	snapshot   atomic.Pointer[Snapshot]
	publishing chan struct{} // a lock that can be given up on; held to replace the snapshot

	mu     sync.Mutex
	next   *round // the read that has yet to begin
	wanted chan struct{}
	first  *round
}

// New returns an inventory with no snapshot yet; Run keeps one.
func New(settings config.Cluster, kafka Kafka, db *store.Store, log *slog.Logger) *Inventory {
	first := newRound()
	inv := &Inventory{
		Config: settings, kafka: kafka, store: db, log: log.With("cluster", settings.Name),
		publishing: make(chan struct{}, 1), next: first, wanted: make(chan struct{}, 1), first: first,
	}
	inv.snapshot.Store(&Snapshot{})
	return inv
}

// unavailable words a failed read of Kafka.
func (inv *Inventory) unavailable(err error) error {
	switch {
	case errors.Is(err, context.Canceled) || problem.As(err) != nil:
		return err
	case errors.Is(err, cluster.ErrWrongCluster):
		return problem.WrongCluster.New("the Kafka cluster %s is refused: %s; correct its brokers or its cluster_id in the config", inv.Config.Name, err)
	}
	return problem.KafkaUnavailable.New("the Kafka cluster %s is not answering: %s; check the brokers and try again", inv.Config.Name, err)
}

// describe reads topics live. When that contradicts the snapshot on whether Kafka is there, the snapshot is renewed.
func (inv *Inventory) describe(ctx context.Context, broker int32, names []string) (cluster.View, error) {
	if names == nil {
		names = []string{}
	}
	view, err := inv.kafka.Describe(ctx, broker, names)
	if broker == anyBroker && ctx.Err() == nil && (err != nil) != inv.snapshot.Load().Stale() {
		inv.requestRead()
	}
	if err != nil {
		return view, inv.unavailable(err)
	}
	return view, nil
}

// addMetadata fills in what Postgres holds about the topics.
func (inv *Inventory) addMetadata(ctx context.Context, topics []cluster.Topic) error {
	if len(topics) == 0 {
		return nil
	}
	ids := make([]string, len(topics))
	for i, topic := range topics {
		ids[i] = topic.ID
	}
	byID, err := inv.store.TopicMetadata(ctx, inv.Config.Name, ids)
	for i, topic := range topics {
		topics[i].Metadata = byID[topic.ID]
	}
	return err
}
