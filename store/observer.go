package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
)

// findingsPerStatement bounds a statement's size, because its connection holds on to that memory afterwards.
const findingsPerStatement = 500

// Observe takes or renews the lease on observing a cluster, and returns when the last recorded read of it
// began (nil: never). In a transaction the lease cannot pass to another before the commit.
func (q Queries) Observe(ctx context.Context, cluster, observer string, lease time.Duration) (observedAt *time.Time, held bool, err error) {
	return updateOne(ctx, q, pgx.RowTo[*time.Time], `UPDATE clusters SET observer = $2, observer_until = clock_timestamp() + $3::interval
		WHERE name = $1 AND (observer = $2 OR observer_until <= clock_timestamp()) RETURNING observed_at`, cluster, observer, lease)
}

// StopObserving gives the lease up, if it is the observer's.
func (q Queries) StopObserving(ctx context.Context, cluster, observer string) error {
	_, err := q.exec(ctx, `UPDATE clusters SET observer = '', observer_until = '-infinity' WHERE name = $1 AND observer = $2`, cluster, observer)
	return err
}

// MarkObserved notes when the read that has now been recorded began.
func (tx *Tx) MarkObserved(ctx context.Context, cluster string, at time.Time) error {
	_, err := tx.exec(ctx, `UPDATE clusters SET observed_at = greatest(observed_at, $2) WHERE name = $1`, cluster, at)
	return err
}

// SaveFindings removes the resolved findings from the open ones, and then adds the opened.
func (tx *Tx) SaveFindings(ctx context.Context, cluster string, opened, resolved []change.Finding) error {
	opened, openedOnResources := splitFindings(opened)
	resolved, resolvedOnResources := splitFindings(resolved)
	if err := tx.saveResourceFindings(ctx, cluster, openedOnResources, resolvedOnResources); err != nil {
		return err
	}
	const given = `json_to_recordset($2) AS f (topic text, code text, severity text, message text, remedy text)`
	for some := range slices.Chunk(resolved, findingsPerStatement) {
		_, err := tx.exec(ctx, `DELETE FROM open_findings o USING `+given+` WHERE cluster = $1 AND o.topic = coalesce(f.topic, '') AND o.code = f.code`, cluster, some)
		if err != nil {
			return err
		}
	}
	for some := range slices.Chunk(opened, findingsPerStatement) {
		_, err := tx.exec(ctx, `INSERT INTO open_findings SELECT $1, coalesce(topic, ''), code, severity, message, remedy FROM `+given, cluster, some)
		if err != nil {
			return err
		}
	}
	return nil
}
