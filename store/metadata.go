package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/cluster"
)

// TopicMetadata reads what is kept about the topics with these ids.
func (q Queries) TopicMetadata(ctx context.Context, clusterName string, ids []string) (map[string]cluster.Metadata, error) {
	byID := map[string]cluster.Metadata{}
	scan := func(row pgx.CollectableRow) (bool, error) {
		var id string
		var metadata cluster.Metadata
		err := row.Scan(&id, &metadata)
		byID[id] = metadata
		return true, err
	}
	_, err := collect(ctx, q, scan, `SELECT topic_id, metadata FROM topic_metadata WHERE cluster = $1 AND topic_id = ANY($2)`, clusterName, ids)
	return byID, err
}

// SaveTopicMetadata replaces the metadata of topics, by id. Empty metadata takes no row.
func (tx *Tx) SaveTopicMetadata(ctx context.Context, clusterName string, byID map[string]cluster.Metadata) error {
	if len(byID) == 0 {
		return nil
	}
	_, err := tx.exec(ctx, `
		WITH given AS (SELECT * FROM jsonb_each($2)),
		emptied AS (DELETE FROM topic_metadata WHERE cluster = $1 AND topic_id IN (SELECT key FROM given WHERE value = '{}'))
		INSERT INTO topic_metadata SELECT $1, key, value FROM given WHERE value <> '{}'
		ON CONFLICT (cluster, topic_id) DO UPDATE SET metadata = excluded.metadata`, clusterName, byID)
	return err
}
