package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
)

// RecentEvents lists the events of one type in the time before now, under any name of the cluster.
func (q Queries) RecentEvents(ctx context.Context, cluster string, kind change.EventType, within time.Duration) ([]change.Event, error) {
	return collect(ctx, q.unconfirmed(), scanEvent, `SELECT payload, hash FROM history
		WHERE cluster = ANY(`+namesOfSameCluster+`) AND type = $2 AND at >= now() - $3::interval`, cluster, string(kind), within)
}

// EventsOnField lists the events that changed a field of one of the topics, under any name of the cluster.
func (q Queries) EventsOnField(ctx context.Context, cluster, field string, topics []string) ([]change.Event, error) {
	return collect(ctx, q, scanEvent, `SELECT payload, hash FROM history_terms JOIN history USING (position)
		WHERE cluster = ANY(`+namesOfSameCluster+`) AND term = $2 AND topics && $3::text[]`, cluster, fieldTerm(field), topics)
}

// Purges lists the events in which records of one of the topics were purged, under any name of the cluster.
func (q Queries) Purges(ctx context.Context, cluster string, topics []string) ([]change.Event, error) {
	return collect(ctx, q, scanEvent, `SELECT payload, hash FROM history
		WHERE cluster = ANY(`+namesOfSameCluster+`) AND type = $2 AND topics && $3::text[]`, cluster, string(change.TopicPurged), topics)
}

// Drains returns the events of the cluster's finished drains, oldest first, and the locks of those that are approved or applying.
// lockPrefix begins the lock that a drain holds on its broker.
func (q Queries) Drains(ctx context.Context, cluster, lockPrefix string) (done []change.Event, locks []string, err error) {
	// The locks are read first, so that a drain which ends in between is in both lists and not in neither.
	locks, err = collect(ctx, q, pgx.RowTo[string], `SELECT DISTINCT lock FROM changes, unnest(locks) lock
		WHERE cluster = ANY(`+namesOfSameCluster+`) AND state IN ('approved', 'applying') AND starts_with(lock, $2)`, cluster, lockPrefix)
	if err != nil {
		return nil, nil, err
	}
	done, err = collect(ctx, q, scanEvent, `SELECT payload, hash FROM history
		WHERE cluster = ANY(`+namesOfSameCluster+`) AND type = $2 ORDER BY position`, cluster, string(change.BrokerDrained))
	return done, locks, err
}
