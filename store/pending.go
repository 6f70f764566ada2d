package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
)

// mostDoubles bounds the read of changes with one digest, however often a script has filed the same request.
const mostDoubles = 10

// PendingChange is a change that waits for approvals.
type PendingChange struct {
	ID  string
	Age time.Duration // by the database's clock
}

// PendingChanges lists a cluster's pending changes, oldest first. It leaves out those that have expired, and plans of a newer release.
func (q Queries) PendingChanges(ctx context.Context, cluster string) ([]PendingChange, error) {
	return collect(ctx, q, pgx.RowToStructByPos[PendingChange], `SELECT id, now() - created_at FROM changes
		WHERE state = 'pending' AND cluster = $1 AND expires_at > now() AND plan_version <= $2 ORDER BY id`, cluster, change.PlanVersion)
}

// IsHeldUp reports whether a running change holds one of the locks that this change will take.
func (q Queries) IsHeldUp(ctx context.Context, cluster Cluster, id string) (bool, error) {
	held, _, err := first(ctx, q, pgx.RowTo[bool], `SELECT EXISTS (SELECT FROM changes c, unnest(c.locks) r, change_locks l
		WHERE c.id = $1 AND l.resource = r AND l.cluster IN ($2, $3))`, id, cluster.ID, cluster.Name)
	return held, err
}

// OpenWithDigest returns the oldest few open changes that have this digest, without their plans and steps.
func (q Queries) OpenWithDigest(ctx context.Context, cluster, digest string) ([]change.Change, error) {
	// The open changes are found first. With the limit in that query, PostgreSQL could walk all changes in order instead.
	return collect(ctx, q, scanChange, `
		WITH same AS MATERIALIZED (SELECT id FROM changes
			WHERE state IN ('pending', 'approved', 'applying') AND cluster = $1 AND digest = $2 AND NOT (`+pastExpiry+`))
		SELECT `+changeColumns+` FROM changes WHERE id IN (SELECT id FROM same ORDER BY id LIMIT $3) ORDER BY id`, cluster, digest, mostDoubles)
}

// OwnPlan returns the id of a subject's open change with this digest, or "".
func (q Queries) OwnPlan(ctx context.Context, cluster, subject, digest string) (string, error) {
	id, _, err := first(ctx, q, pgx.RowTo[string], `SELECT id FROM changes
		WHERE state IN ('pending', 'approved', 'applying') AND cluster = $1 AND requested_by = $2 AND digest = $3 AND NOT (`+pastExpiry+`)`,
		cluster, subject, digest)
	return id, err
}

// LockOwnPlan is OwnPlan for a request that may file the plan. Those take turns until the transaction ends, so that each sees the one before.
func (tx *Tx) LockOwnPlan(ctx context.Context, cluster, subject, digest string) (string, error) {
	if _, err := tx.exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended(concat_ws(' ', 'plan', $1::text, $2::text), 0))`, subject, digest); err != nil {
		return "", err
	}
	return tx.OwnPlan(ctx, cluster, subject, digest)
}
