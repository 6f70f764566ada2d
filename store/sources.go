package store

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// File names a manifest: the source from which one subject posts to one cluster.
type File struct {
	Cluster Cluster
	Subject string
	Source  string
}

// sourcesKey is what the column cluster_id holds. The name stands in where Kafka gives no id.
func (c Cluster) sourcesKey() string { return cmp.Or(c.ID, c.Name) }

// ofFile selects the rows of the cluster $1, the subject $2 and the source $3.
const ofFile = `cluster_id = $1 AND subject = $2 AND hashtextextended(source, 0) = hashtextextended($3, 0) AND source = $3`

// filesOf puts the files of the topics with these ids in byID. A topic that has none is left out.
func filesOf(byID map[string]*cluster.File, c Cluster, ids []string) query {
	visit := func(row pgx.CollectableRow) error {
		var id string
		var file cluster.File
		err := row.Scan(&id, &file.Subject, &file.Source, &file.Wants, &file.Left, &file.Applying)
		byID[id] = &file
		return err
	}
	return eachRow(visit, `
		WITH applying AS (`+topicsApplying+`)
		SELECT topic_id, subject, source, wants, has_left, topic IN (TABLE applying) FROM topic_sources
		WHERE cluster_id = $1 AND topic_id = ANY($2) AND source <> ''`, c.sourcesKey(), ids)
}

// topicsApplying selects the topics to which a file's change is being applied, on the cluster $1.
const topicsApplying = `SELECT unnest(topics) FROM changes JOIN change_listings ON change_id = id
	WHERE state = 'applying' AND coalesce(nullif(cluster_id, ''), cluster) = $1`

// FilesOf reads the files of the topics with these ids. A topic that has none is left out.
func (q Queries) FilesOf(ctx context.Context, c Cluster, ids []string) (map[string]*cluster.File, error) {
	byID := map[string]*cluster.File{}
	return byID, q.read(ctx, filesOf(byID, c, ids))
}

// TopicsHeld names, in order, the topics that a file listed when it was last applied, less those that another has taken.
//
// Two clusters can share an id. So a topic that was recorded under another name counts only if this name has seen it too.
func (q Queries) TopicsHeld(ctx context.Context, f File) ([]string, error) {
	return collect(ctx, q, pgx.RowTo[string], `SELECT DISTINCT topic FROM topic_sources s WHERE `+ofFile+` AND NOT has_left
		AND (cluster = $4 OR EXISTS (SELECT FROM topic_baselines b WHERE b.cluster = $4 AND b.name = s.topic AND b.state ->> 'id' = s.topic_id))
		ORDER BY topic`, f.Cluster.sourcesKey(), f.Subject, f.Source, f.Cluster.Name)
}

// LockSources makes the writers of a cluster's sources take turns until the transaction ends, so that
// versions are committed in order. It writes nothing. Take it after the locks on changes.
func (tx *Tx) LockSources(ctx context.Context, c Cluster) error {
	_, err := tx.exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('topic_sources ' || $1, 0))`, c.sourcesKey())
	return err
}

// nextVersion is the version of the rows that a transaction writes for the cluster $1, under LockSources.
const nextVersion = `(SELECT coalesce(max(version), 0) + 1 FROM source_versions WHERE cluster_id = $1)`

// publishSources tells every replica of the rows that were written with nextVersion.
func (tx *Tx) publishSources(ctx context.Context, c Cluster) error {
	_, err := tx.exec(ctx, `INSERT INTO source_versions VALUES ($1, 1)
		ON CONFLICT (cluster_id) DO UPDATE SET version = source_versions.version + 1`, c.sourcesKey())
	return err
}

// ReleaseTopic makes a topic belong to no file, and returns the source that it had, or "".
func (tx *Tx) ReleaseTopic(ctx context.Context, c Cluster, id string) (source string, err error) {
	if err := tx.LockSources(ctx, c); err != nil {
		return "", err
	}
	files, err := tx.FilesOf(ctx, c, []string{id})
	if err != nil || files[id] == nil {
		return "", err
	}
	_, err = tx.exec(ctx, `UPDATE topic_sources
		SET subject = '', source = '', wants = '{}', has_left = false, requested_at = clock_timestamp(), version = `+nextVersion+`
		WHERE cluster_id = $1 AND topic_id = $2`, c.sourcesKey(), id)
	if err != nil {
		return "", err
	}
	return files[id].Source, tx.publishSources(ctx, c)
}

// forgetSources removes the rows of topics that no longer exist.
func (tx *Tx) forgetSources(ctx context.Context, c Cluster, ids []string) error {
	if err := tx.LockSources(ctx, c); err != nil {
		return err
	}
	_, err := tx.exec(ctx, `DELETE FROM topic_sources WHERE cluster_id = $1 AND topic_id = ANY($2)`, c.sourcesKey(), ids)
	return err
}
