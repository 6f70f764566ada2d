package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
)

// LockTeams makes those who spend these teams' limits on a Kafka cluster take turns, until the transaction ends.
// It is the last lock that a transaction takes before the history's head, and it goes in order, so none can deadlock.
func (tx *Tx) LockTeams(ctx context.Context, clusterID string, teams []string) error {
	_, err := tx.exec(ctx, `SELECT pg_advisory_xact_lock(key) FROM (
		SELECT hashtextextended(concat_ws('/', 'limits', $1::text, team), 0) AS key FROM unnest($2::text[]) team ORDER BY key) keys`, clusterID, teams)
	return err
}

// Unseen is a change with writes that a snapshot may not show.
type Unseen struct {
	ID          string
	Cluster     string
	State       change.State
	RequestedBy string
	Source      string
	// Topics is all those of an open change. For one that has ended, it is those written since the snapshot.
	Topics []string
}

// UnseenChanges lists a Kafka cluster's changes that are approved or being applied, and those that have ended but
// wrote a topic after a position in the history. It is one statement, so a change that ends meanwhile is in one of the two.
func (q Queries) UnseenChanges(ctx context.Context, clusterID string, after int64) ([]Unseen, error) {
	return collect(ctx, q, pgx.RowToStructByPos[Unseen], `
		SELECT id, cluster, state, requested_by, source, topics FROM changes WHERE state IN ('approved', 'applying') AND cluster_id = $1
		UNION ALL
		SELECT c.id, c.cluster, c.state, c.requested_by, c.source, array_agg(h.topics[1])
		FROM history h JOIN changes c ON c.id = h.change_id COLLATE "C"
		WHERE h.position > $2 AND h.type IN ('topic.created', 'topic.updated') AND c.cluster_id = $1 AND c.state NOT IN ('approved', 'applying')
		GROUP BY c.id`, clusterID, after)
}

// GrowingPlan is the plan of a change that may add topics or partitions.
type GrowingPlan struct {
	ID   string
	Plan change.Plan
}

// GrowingPlans reads the plans of those of the changes that may add topics or partitions, and spares the rest, such as a
// drain's. The plan is searched as text, because JSON operators refuse a document that holds \u0000.
func (q Queries) GrowingPlans(ctx context.Context, ids []string) ([]GrowingPlan, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var patterns []string
	for _, kind := range change.GrowingKinds {
		patterns = append(patterns, fmt.Sprintf(`%%"kind":%q%%`, kind))
	}
	return collect(ctx, q, pgx.RowToStructByPos[GrowingPlan], `SELECT id, plan FROM changes WHERE id = ANY($1) AND plan::text LIKE ANY($2)`, ids, patterns)
}
