package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// Each name of a Kafka cluster has baselines of its own, because each has a history of its own. The methods here carry
// baselines from one name to another. They do so only between names that have a topic id in common: clusters that were
// set up from one template can share a cluster id, and each would then record the other's topics as deleted.

// shelfPrefix and a cluster id make the name under which baselines are kept while their own name stands for another
// Kafka cluster. No name in a config has a colon.
const shelfPrefix = "id:"

// shareATopic is true if the baselines of the names $1 and other have a topic id in common.
const shareATopic = `EXISTS (SELECT FROM topic_baselines ours JOIN topic_baselines theirs USING (name)
	WHERE ours.cluster = $1 AND theirs.cluster = other AND ours.state -> 'id' = theirs.state -> 'id')`

// WithOtherTopics picks those of the other names whose topics are known to be different ones than the name's.
func (q Queries) WithOtherTopics(ctx context.Context, name string, others []string) ([]string, error) {
	return collect(ctx, q, pgx.RowTo[string], `SELECT other FROM unnest($2::text[]) other
		WHERE EXISTS (SELECT FROM topic_baselines WHERE cluster = $1) AND EXISTS (SELECT FROM topic_baselines WHERE cluster = other)
		AND NOT `+shareATopic, name, others)
}

// LockAllBaselines is LockBaselines for a change that has written to a Kafka cluster. It returns the sight of the
// name in use, and of each other name whose baselines are of the same cluster.
func (tx *Tx) LockAllBaselines(ctx context.Context, c Cluster) (map[string]Sight, error) {
	sights := map[string]Sight{c.Name: {}}
	scan := func(row pgx.CollectableRow) (name string, err error) {
		var sight Sight
		err = row.Scan(&name, &sight.ClusterID, &sight.ObservedAt)
		sights[name] = sight
		return name, err
	}
	names, err := collect(ctx, tx.Queries, scan, `SELECT name, baseline_of, observed_at FROM clusters
		WHERE name = $1 OR baseline_of = nullif($2, '') ORDER BY name FOR SHARE`, c.Name, c.ID)
	others := slices.DeleteFunc(names, func(name string) bool { return name == c.Name })
	if err != nil || len(others) == 0 {
		return sights, err
	}
	unrelated, err := collect(ctx, tx.Queries, pgx.RowTo[string], `SELECT other FROM unnest($2::text[]) other WHERE NOT `+shareATopic, c.Name, others)
	for _, name := range unrelated {
		delete(sights, name)
	}
	return sights, err
}

// InheritBaselines gives a name the baselines that its Kafka cluster has under another, if there are any, so that what
// was done outside in between is still found. topicIDs are the cluster's as read at readAt. The caller holds the lease.
//
// A new name takes over the open findings too. One that stood for another cluster keeps its own, to resolve them.
func (tx *Tx) InheritBaselines(ctx context.Context, c Cluster, topicIDs []string, readAt time.Time) error {
	if err := tx.lockShelf(ctx); err != nil {
		return err
	}
	donor, found, err := first(ctx, tx.Queries, pgx.RowTo[string], `SELECT name FROM clusters c WHERE baseline_of = $2 AND name <> $1
		AND EXISTS (SELECT FROM topic_baselines WHERE cluster = c.name AND state ->> 'id' = ANY($3))
		ORDER BY observed_at DESC NULLS LAST LIMIT 1`, c.Name, c.ID, topicIDs)
	if err != nil || !found {
		return err
	}
	if err := tx.shelveBaselines(ctx, c.Name); err != nil {
		return err
	}
	// A baseline that the executor has saved under the new name is newer than the donor's, and stays.
	_, err = tx.exec(ctx, `
		WITH donor AS (SELECT name, observed_at FROM clusters WHERE name = $3),
		baselines AS (INSERT INTO topic_baselines SELECT $1, b.name, fingerprint, state
			FROM topic_baselines b JOIN donor ON b.cluster = donor.name ON CONFLICT DO NOTHING),
		findings AS (INSERT INTO open_findings SELECT $1, topic, code, severity, message, remedy
			FROM open_findings JOIN donor ON cluster = donor.name
			WHERE (SELECT observed_at FROM clusters WHERE name = $1) IS NULL ON CONFLICT DO NOTHING),
		resource_findings AS (INSERT INTO open_resource_findings SELECT $1, key, finding
			FROM open_resource_findings JOIN donor ON cluster = donor.name
			WHERE (SELECT observed_at FROM clusters WHERE name = $1) IS NULL ON CONFLICT DO NOTHING)
		UPDATE clusters SET baseline_of = $2, observed_at = least(donor.observed_at, $4) FROM donor WHERE clusters.name = $1`,
		c.Name, c.ID, donor, readAt)
	if err != nil {
		return err
	}
	if err := tx.clearShelf(ctx, c.ID); err != nil {
		return err
	}
	return tx.inheritACLBaseline(ctx, c, donor)
}

// lockShelf has names that pass to another cluster take turns, so that two which swap find each other's baselines.
func (tx *Tx) lockShelf(ctx context.Context) error {
	_, err := tx.exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('topicgate shelf', 0))`)
	return err
}

// shelveBaselines takes a name's baselines away, and keeps them for when their Kafka cluster is seen again.
func (tx *Tx) shelveBaselines(ctx context.Context, name string) error {
	sight, err := tx.Sight(ctx, name)
	if err != nil || sight.ClusterID == "" {
		return err
	}
	if err := tx.lockShelf(ctx); err != nil {
		return err
	}
	if err := tx.clearShelf(ctx, sight.ClusterID); err != nil {
		return err
	}
	if err := tx.shelveACLBaseline(ctx, name, sight.ClusterID); err != nil {
		return err
	}
	_, err = tx.exec(ctx, `
		WITH shelf AS (INSERT INTO clusters (name, baseline_of, observed_at) VALUES ($2, $3, $4)),
		moved AS (UPDATE topic_baselines SET cluster = $2 WHERE cluster = $1)
		UPDATE clusters SET baseline_of = '' WHERE name = $1`, name, shelfPrefix+sight.ClusterID, sight.ClusterID, sight.ObservedAt)
	return err
}

// clearShelf removes the shelf's own row first, which waits for changes that are writing its baselines.
func (tx *Tx) clearShelf(ctx context.Context, clusterID string) error {
	if n, err := tx.exec(ctx, `DELETE FROM clusters WHERE name = $1`, shelfPrefix+clusterID); err != nil || n == 0 {
		return err
	}
	_, err := tx.exec(ctx, `DELETE FROM topic_baselines WHERE cluster = $1`, shelfPrefix+clusterID)
	return err
}
