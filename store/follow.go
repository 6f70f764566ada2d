package store

import (
	"context"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"
)

// This file tells a snapshot, or a check before a write, what has been written since it was read.

// Head is how far the database has come in all that a cluster's snapshot follows.
type Head struct {
	Position int64 // of the history
	Sources  int64 // the version of the topics' sources
}

// Covers reports whether a head is at least as far as another, in both respects.
func (h Head) Covers(other Head) bool {
	return h.Position >= other.Position && h.Sources >= other.Sources
}

const selectHead = `SELECT position, coalesce((SELECT version FROM source_versions WHERE cluster_id = $1), 0) FROM history_head`

// Head reads both figures as of one moment.
func (q Queries) Head(ctx context.Context, c Cluster) (Head, error) {
	h, _, err := first(ctx, q, pgx.RowToStructByPos[Head], selectHead, c.sourcesKey())
	return h, err
}

// Writes is what has been written to a cluster up to a head, and perhaps a little beyond.
type Writes struct {
	Head Head
	// Topics is in order. It names those that were written, and those whose sources were.
	Topics []string
	ACLs   bool
}

// WritesSince reads what has been written to a cluster after a head.
func (q Queries) WritesSince(ctx context.Context, c Cluster, from Head) (Writes, error) {
	var heads []Head
	var written, listed []string
	var acls []int64
	// The head is read first, so the others cover all of it.
	err := q.read(ctx,
		into(&heads, pgx.RowToStructByPos[Head], selectHead, c.sourcesKey()),
		into(&written, pgx.RowTo[string], selectTopicsWritten, c.Name, from.Position, int64(math.MaxInt64), c.ID),
		into(&listed, pgx.RowTo[string], `SELECT topic FROM topic_sources WHERE cluster_id = $1 AND version > $2`, c.sourcesKey(), from.Sources),
		into(&acls, pgx.RowTo[int64], selectACLWrite, c.Name, from.Position, int64(math.MaxInt64), c.ID))
	if err != nil {
		return Writes{}, err
	}
	topics := slices.Concat(written, listed)
	slices.Sort(topics)
	return Writes{Head: heads[0], Topics: slices.Compact(topics), ACLs: len(acls) > 0}, nil
}

// eventsBetween selects the events after the position $2 and up to $3, under any name of the cluster $1.
// If its id $4 is given, that includes changes under a name that no observer has tied to it yet.
const eventsBetween = `FROM history h WHERE position > $2 AND position <= $3
	AND (cluster = ANY(` + namesOfSameCluster + `) OR $4 <> '' AND $4 = (SELECT cluster_id FROM changes WHERE id = h.change_id COLLATE "C"))`

const (
	selectTopicsWritten = `SELECT DISTINCT unnest(array_remove(topics, '')) ` + eventsBetween + ` AND (type LIKE 'topic.%' OR type LIKE 'storage.%')`
	selectACLWrite      = `SELECT position ` + eventsBetween + ` AND (type LIKE 'access.%' OR type LIKE 'acl.%') LIMIT 1`
)

// TopicsChanged names the topics that were written between two positions, under any name of the cluster.
func (q Queries) TopicsChanged(ctx context.Context, cluster string, after, upTo int64) ([]string, error) {
	return collect(ctx, q, pgx.RowTo[string], selectTopicsWritten, cluster, after, upTo, "")
}

// ACLsChanged reports whether the history has a change of a cluster's ACLs between two positions.
func (q Queries) ACLsChanged(ctx context.Context, c Cluster, after, upTo int64) (bool, error) {
	_, found, err := first(ctx, q, pgx.RowTo[int64], selectACLWrite, c.Name, after, upTo, c.ID)
	return found, err
}
