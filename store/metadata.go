package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/cluster"
)

// Notes is what is kept about a topic.
type Notes struct {
	Metadata cluster.Metadata
	Class    *cluster.Class // if it was worth remembering
}

// TopicNotes reads what is kept about the topics with these ids.
func (q Queries) TopicNotes(ctx context.Context, clusterName string, ids []string) (map[string]Notes, error) {
	byID := map[string]Notes{}
	scan := func(row pgx.CollectableRow) (bool, error) {
		var id string
		var notes Notes
		err := row.Scan(&id, &notes.Metadata, &notes.Class)
		byID[id] = notes
		return true, err
	}
	_, err := collect(ctx, q, scan, `SELECT topic_id, coalesce(metadata, '{}'), class
		FROM (SELECT * FROM topic_metadata WHERE cluster = $1 AND topic_id = ANY($2)) m
		FULL JOIN (SELECT * FROM topic_classes WHERE cluster = $1 AND topic_id = ANY($2)) c USING (topic_id)`, clusterName, ids)
	return byID, err
}

// RememberClasses stores the kinds of topics, by id.
func (q Queries) RememberClasses(ctx context.Context, clusterName string, byID map[string]cluster.Class) error {
	if len(byID) == 0 {
		return nil
	}
	_, err := q.exec(ctx, `INSERT INTO topic_classes SELECT $1, key, value FROM jsonb_each($2) ORDER BY key
		ON CONFLICT (cluster, topic_id) DO UPDATE SET class = excluded.class`, clusterName, byID)
	return err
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
