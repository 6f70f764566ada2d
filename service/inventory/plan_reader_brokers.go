package inventory

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/broker"
	"github.com/topicgate/topicgate/service/internal/resource/move"
)

// This file holds what plans read about the brokers.

func (r planReader) TopicNames(ctx context.Context) ([]string, error) {
	view, err := r.Metadata(ctx, anyBroker, nil)
	return slices.AppendSeq(cluster.Names(view.Topics), maps.Keys(view.Unreadable)), err
}

// KnownBrokers adds those that the snapshot remembers, since Kafka before 4.0 names no broker that is down.
func (r planReader) KnownBrokers(ctx context.Context) ([]cluster.Broker, error) {
	snapshot, err := r.inv.Current(ctx)
	if err != nil {
		return nil, err
	}
	var known []cluster.Broker
	for _, b := range snapshot.KnownBrokers() {
		known = append(known, b.Broker)
	}
	fenced, err := r.Fenced(ctx)
	return append(known, fenced...), err
}

func (r planReader) Drains(ctx context.Context) (map[int32]resource.Drain, error) {
	done, locks, err := r.inv.store.Drains(ctx, r.inv.Config.Name, broker.LockPrefix)
	if err != nil || len(done)+len(locks) == 0 {
		return nil, err
	}
	if _, err := r.inv.Current(ctx); err != nil { // so that the load shows every move that has ended
		return nil, err
	}
	drains, load := map[int32]resource.Drain{}, planTopics{r.inv}.Load()
	for _, event := range done {
		id := event.Ref().BrokerID()
		drains[id] = resource.Drain{EndedAt: event.At, StillEmpty: load[id] == 0}
	}
	for _, lock := range locks {
		id := change.Ref{Name: strings.TrimPrefix(lock, broker.LockPrefix)}.BrokerID()
		drain := drains[id]
		drain.UnderWay = true
		drains[id] = drain
	}
	return drains, nil
}

func (r planReader) OpenMoves(ctx context.Context) (open []change.Change, err error) {
	ids, err := r.inv.store.OpenWithLock(ctx, r.inv.Config.Name, move.Lock)
	for i := 0; i < len(ids) && err == nil; i++ {
		var c change.Change
		c, _, err = r.inv.store.Change(ctx, ids[i])
		open = append(open, c)
	}
	return open, err
}

func (r planReader) LiveBrokers(ctx context.Context) ([]cluster.Broker, error) {
	view, err := r.Metadata(ctx, anyBroker, []string{})
	return view.Brokers, err
}
