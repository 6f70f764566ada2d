package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
)

// Cluster is a Kafka cluster. Notes on topics, locks and leftover rates go by its id. Changes, events,
// baselines and open findings go by its name, as grants do.
type Cluster struct {
	Name string // in the config
	ID   string // Kafka's own; empty if it is not known
}

// RegisterClusters notes the names of the configured clusters.
func (q Queries) RegisterClusters(ctx context.Context, names []string) error {
	_, err := q.exec(ctx, `INSERT INTO clusters (name) SELECT name FROM unnest($1::text[]) name ORDER BY name ON CONFLICT DO NOTHING`, names)
	return err
}

// Clusters names every cluster that was ever configured.
func (q Queries) Clusters(ctx context.Context) ([]string, error) {
	return collect(ctx, q, pgx.RowTo[string], `SELECT name FROM clusters WHERE NOT starts_with(name, $1)`, shelfPrefix)
}

// ClusterIDs returns, by name, the id of the Kafka cluster that was last seen under each name.
func (q Queries) ClusterIDs(ctx context.Context) (map[string]string, error) {
	return byKey[string](ctx, q, `SELECT name, baseline_of FROM clusters WHERE baseline_of <> '' AND NOT starts_with(name, $1)`, shelfPrefix)
}

// namesOfSameCluster is an array of the name $1 and the other names under which its Kafka cluster has been seen.
const namesOfSameCluster = `ARRAY(SELECT $1::text UNION SELECT other.name FROM clusters own JOIN clusters other USING (baseline_of)
	WHERE own.name = $1 AND baseline_of <> '')`

// OpenChange is a change that has yet to end.
type OpenChange struct {
	ID      string
	Cluster string
	State   change.State
}

// OpenChangesOutside lists the open changes of clusters with other names than these, oldest first.
// It works on a database that has yet to be migrated, too.
func (q Queries) OpenChangesOutside(ctx context.Context, names []string) ([]OpenChange, error) {
	return collect(ctx, q, pgx.RowToStructByPos[OpenChange], `SELECT id, cluster, state FROM changes
		WHERE state IN ('pending', 'approved', 'applying') AND NOT (`+pastExpiry+`) AND cluster <> ALL($1) ORDER BY id`, names)
}
