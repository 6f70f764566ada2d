package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Notes is what is kept about a topic.
type Notes struct {
	Metadata cluster.Metadata
	Class    *cluster.Class // if it was worth remembering
	File     *cluster.File  // if it belongs to one
}

// ofCluster selects the notes of the Kafka cluster with the id $1, under whichever name they were written.
// A row of schema 11 may have no cluster id, and then its topic id decides. If $1 is empty, the name $2 does.
const ofCluster = `cluster_id IN ($1, '') AND ($1 <> '' OR cluster = $2)`

// NotesOn reads what is kept about the topics with these ids.
//
// Schema 11 kept a topic's notes once for each name of its cluster. Such rows are merged, so that no name lacks a guard.
// Where they disagree, the name in use wins, and then the one that was in use last.
func (q Queries) NotesOn(ctx context.Context, c Cluster, ids []string) (map[string]Notes, error) {
	byID := map[string]Notes{}
	visit := func(row pgx.CollectableRow) error {
		var id string
		var next Notes
		err := row.Scan(&id, &next.Metadata, &next.Class)
		byID[id] = next.over(byID[id])
		return err
	}
	files := map[string]*cluster.File{}
	err := q.read(ctx, filesOf(files, c, ids), eachRow(visit, `SELECT topic_id, coalesce(metadata, '{}'), class
		FROM (SELECT * FROM topic_metadata WHERE `+ofCluster+` AND topic_id = ANY($3)) m
		FULL JOIN (SELECT * FROM topic_classes WHERE `+ofCluster+` AND topic_id = ANY($3)) c USING (cluster, topic_id)
		LEFT JOIN clusters ON name = cluster
		ORDER BY cluster = $2, observed_at NULLS FIRST, cluster`, c.ID, c.Name, ids))
	for id, file := range files {
		notes := byID[id]
		notes.File = file
		byID[id] = notes
	}
	return byID, err
}

// over fills what the notes leave out from earlier ones.
func (n Notes) over(earlier Notes) Notes {
	m, was := &n.Metadata, earlier.Metadata
	m.Owner = cmp.Or(m.Owner, was.Owner)
	m.Description = cmp.Or(m.Description, was.Description)
	m.Trimmed = cmp.Or(m.Trimmed, was.Trimmed)
	if m.Kind == "" {
		m.Kind, m.ConnectGroup, m.Replaces = was.Kind, was.ConnectGroup, was.Replaces
	}
	if was.Labels != nil {
		maps.Copy(was.Labels, m.Labels)
		m.Labels = was.Labels
	}
	n.Class = cmp.Or(n.Class, earlier.Class)
	return n
}

// SaveClasses stores the kinds of topics, by id.
func (q Queries) SaveClasses(ctx context.Context, c Cluster, byID map[string]cluster.Class) error {
	if len(byID) == 0 {
		return nil
	}
	_, err := q.exec(ctx, replaceNotes("topic_classes", "class"), c.ID, c.Name, byID)
	return err
}

// SaveMetadata replaces the metadata of topics, by id. Empty metadata takes no row.
func (tx *Tx) SaveMetadata(ctx context.Context, c Cluster, byID map[string]cluster.Metadata) error {
	if len(byID) == 0 {
		return nil
	}
	_, err := tx.exec(ctx, replaceNotes("topic_metadata", "metadata"), c.ID, c.Name, byID)
	return err
}

// replaceNotes is the statement that writes the JSON object $3, which holds a value for each topic id. It updates
// every row that a topic has, and makes sure of one under the cluster's key.
func replaceNotes(table, column string) string {
	return fmt.Sprintf(`
		WITH given AS (SELECT key, value FROM jsonb_each($3)),
		emptied AS (DELETE FROM %[1]s USING given WHERE %[3]s AND topic_id = key AND value = '{}'),
		others AS (UPDATE %[1]s SET %[2]s = value FROM given
			WHERE %[3]s AND topic_id = key AND value <> '{}' AND cluster <> cluster_key($1, $2))
		INSERT INTO %[1]s (cluster, cluster_id, topic_id, %[2]s)
		SELECT cluster_key($1, $2), $1, key, value FROM given WHERE value <> '{}' ORDER BY key
		ON CONFLICT (cluster, topic_id) DO UPDATE SET %[2]s = excluded.%[2]s, cluster_id = excluded.cluster_id`, table, column, ofCluster)
}

// ForgetNotes removes what is kept about topics that no longer exist, by id.
func (tx *Tx) ForgetNotes(ctx context.Context, c Cluster, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	if err := tx.forgetSources(ctx, c, ids); err != nil {
		return err
	}
	_, err := tx.exec(ctx, `WITH classes AS (DELETE FROM topic_classes WHERE `+ofCluster+` AND topic_id = ANY($3))
		DELETE FROM topic_metadata WHERE `+ofCluster+` AND topic_id = ANY($3)`, c.ID, c.Name, ids)
	return err
}
