package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Sight is how far a cluster has been observed.
type Sight struct {
	ClusterID  string // the Kafka cluster that the baselines are of; empty before its first sight
	ObservedAt *time.Time
}

// Sight reads how far a cluster has been observed.
func (q Queries) Sight(ctx context.Context, name string) (Sight, error) {
	sight, _, err := first(ctx, q, pgx.RowToStructByPos[Sight], `SELECT baseline_of, observed_at FROM clusters WHERE name = $1`, name)
	return sight, err
}

// LockBaselines keeps the observer from writing until the transaction ends. Changes do not hold each
// other up: each has its own topics.
func (tx *Tx) LockBaselines(ctx context.Context, name string) (Sight, error) {
	sight, _, err := first(ctx, tx.Queries, pgx.RowToStructByPos[Sight], `SELECT baseline_of, observed_at FROM clusters WHERE name = $1 FOR SHARE`, name)
	return sight, err
}

// StartBaselines notes the first sight of a Kafka cluster, and puts aside what was kept of another under that name.
func (tx *Tx) StartBaselines(ctx context.Context, name, clusterID string) error {
	if err := tx.shelveBaselines(ctx, name); err != nil {
		return err
	}
	_, err := tx.exec(ctx, `UPDATE clusters SET baseline_of = $2 WHERE name = $1`, name, clusterID)
	return err
}

// Fingerprints returns that of each baseline, by topic name.
func (q Queries) Fingerprints(ctx context.Context, clusterName string) (map[string]string, error) {
	return byKey[string](ctx, q, `SELECT name, fingerprint FROM topic_baselines WHERE cluster = $1`, clusterName)
}

// Baselines returns those of the named topics that have one.
func (q Queries) Baselines(ctx context.Context, clusterName string, names []string) (map[string]*cluster.Baseline, error) {
	return byKey[*cluster.Baseline](ctx, q, `SELECT name, state FROM topic_baselines WHERE cluster = $1 AND name = ANY($2)`, clusterName, names)
}

func byKey[T any](ctx context.Context, q Queries, sql string, args ...any) (map[string]T, error) {
	values := map[string]T{}
	visit := func(row pgx.CollectableRow) error {
		var key string
		var value T
		err := row.Scan(&key, &value)
		values[key] = value
		return err
	}
	err := q.read(ctx, eachRow(visit, sql, args...))
	return values, err
}

// SaveBaselines replaces baselines by topic name. A nil one is removed.
func (tx *Tx) SaveBaselines(ctx context.Context, clusterName string, baselines map[string]*cluster.Baseline) error {
	var gone, names, fingerprints []string
	var states []*cluster.Baseline
	for name, baseline := range baselines {
		if baseline == nil {
			gone = append(gone, name)
			continue
		}
		names = append(names, name)
		fingerprints = append(fingerprints, baseline.Fingerprint())
		states = append(states, baseline)
	}
	if len(gone) > 0 {
		if _, err := tx.exec(ctx, `DELETE FROM topic_baselines WHERE cluster = $1 AND name = ANY($2)`, clusterName, gone); err != nil {
			return err
		}
	}
	if len(names) == 0 {
		return nil
	}
	_, err := tx.exec(ctx, `INSERT INTO topic_baselines SELECT $1, * FROM unnest($2::text[], $3::text[], $4::jsonb[])
		ON CONFLICT (cluster, name) DO UPDATE SET fingerprint = excluded.fingerprint, state = excluded.state`, clusterName, names, fingerprints, states)
	return err
}

// TopicsInFlux names the topics that a change is checking or writing now, or that have had an event since the position,
// under any name of the cluster. A claimed change counts before its first intent: it is about to record what it has read itself.
// One that moves replicas can take days, so it counts only for the topics that it has locked, and for "", the whole cluster.
func (q Queries) TopicsInFlux(ctx context.Context, clusterName string, since int64) (map[string]bool, error) {
	return byKey[bool](ctx, q, `
		WITH running AS MATERIALIZED (SELECT id, cluster, topics, 'move' = ANY(locks) AS moves FROM changes
			WHERE (state = 'applying' OR state = 'approved' AND lease_until > now())
			AND (cluster = $1 OR cluster_id = (SELECT nullif(baseline_of, '') FROM clusters WHERE name = $1)))
		SELECT unnest(topics), true FROM running WHERE NOT moves
		UNION SELECT '', true FROM running WHERE moves AND '' = ANY(topics)
		UNION SELECT topic, true FROM running r, unnest(topics) topic, change_locks l
			WHERE moves AND l.cluster = r.cluster AND l.resource = 'topic:' || translate(topic, '.', '_') AND l.change_id = r.id
		UNION SELECT unnest(topics), true FROM history WHERE cluster = ANY(`+namesOfSameCluster+`) AND position > $2
			AND (type LIKE 'topic.%' OR type IN ('storage.rebuilt', 'change.failed', 'change.cancelled'))`,
		clusterName, since)
}
