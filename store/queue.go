package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
)

// ErrLeaseLost says that a change has ended or belongs to another attempt: its holder must stop.
var ErrLeaseLost = errors.New("the lease on the change is lost")

var errContended = errors.New("another change took a resource first")

// Claim is the right to run one attempt at a change.
type Claim struct {
	ChangeID  string
	Cluster   string // the name under which it was filed
	Attempt   int
	ClusterID string // of the Kafka cluster that it was planned for
	// ClusterKey is what that cluster's locks and leftover rates are kept under, whatever its name.
	ClusterKey string
}

// In the conditions of a claim, $1 is the plan version and $2 the length of a lease.
const runnable = `plan_version <= $1 AND lease_until <= now()
	AND (state = 'applying' OR state = 'approved' AND expires_at > now() AND coalesce(not_before, now()) <= now())
	AND NOT EXISTS (SELECT FROM unnest(c.locks) r JOIN change_locks l ON l.resource = r
		WHERE l.cluster IN (c.cluster, (SELECT cluster_key(c.cluster_id, c.cluster))) AND l.change_id <> c.id)`

// Claim leases the change of these clusters that has waited longest for a turn, with the locks on its resources.
// One that was handed back goes to the end of the queue, so that those which cannot go on starve no others.
// The change stays approved, and so can be cancelled, until its first intent.
func (s *Store) Claim(ctx context.Context, clusters []string, lease time.Duration) (claim Claim, found bool, err error) {
	return s.claim(ctx, lease, `cluster = ANY($3)`, clusters)
}

// ClaimStranded leases a change that has begun under a name other than the configured ones. Either its Kafka cluster has
// one of the ids, or an admin has abandoned it.
//
// Another replica may still have that name, so the change must have been free for the length of a lease. One that
// is asked to stop is taken at once by a replica that can reach its cluster.
func (s *Store) ClaimStranded(ctx context.Context, configured, clusterIDs []string, lease time.Duration) (claim Claim, found bool, err error) {
	const unwanted = `lease_until <= now() - $2::interval`
	return s.claim(ctx, lease, `state = 'applying' AND cluster <> ALL($3) AND CASE WHEN cluster_id = ANY($4)
		THEN cancellation IS NOT NULL OR `+unwanted+`
		ELSE cancellation @> '{"abandon": true}' AND `+unwanted+` END`, configured, clusterIDs)
}

func (s *Store) claim(ctx context.Context, lease time.Duration, condition string, args ...any) (claim Claim, found bool, err error) {
	args = append([]any{change.PlanVersion, lease}, args...)
	for {
		err = s.Transact(ctx, func(tx *Tx) error {
			claim, found, err = first(ctx, tx.Queries, pgx.RowToStructByPos[Claim], `
				UPDATE changes SET attempt = attempt + 1, lease_until = now() + $2::interval
				WHERE id = (SELECT id FROM changes c WHERE state IN ('approved', 'applying') AND `+condition+` AND `+runnable+`
					ORDER BY greatest(lease_until, created_at), id LIMIT 1 FOR UPDATE SKIP LOCKED)
				RETURNING id, cluster, attempt, cluster_id, cluster_key(cluster_id, cluster)`, args...)
			if err != nil || !found {
				return err
			}
			return tx.lockResources(ctx, claim)
		})
		if !errors.Is(err, errContended) {
			return claim, found && err == nil, err
		}
	}
}

// lockResources takes each lock under the cluster's key, and under its name for replicas of schema 11, which look
// only there. It inserts in order, so that two claims cannot deadlock.
func (tx *Tx) lockResources(ctx context.Context, claim Claim) error {
	places := claim.places()
	_, err := tx.exec(ctx, `INSERT INTO change_locks SELECT place, r, id FROM changes, unnest($2::text[]) place, unnest(locks) r
		WHERE id = $1 ORDER BY place, r ON CONFLICT DO NOTHING`, claim.ChangeID, places)
	if err != nil {
		return err
	}
	all, _, err := first(ctx, tx.Queries, pgx.RowTo[bool], `SELECT cardinality(locks) * cardinality($2::text[]) =
		(SELECT count(*) FROM change_locks WHERE change_id = $1 AND cluster = ANY($2) AND resource IN (SELECT unnest(locks))) FROM changes WHERE id = $1`, claim.ChangeID, places)
	if err == nil && !all {
		return errContended
	}
	return err
}

func (c Claim) places() []string { return slices.Compact([]string{c.ClusterKey, c.Cluster}) }

// TakeLock adds a lock to those of a claimed change. It is false, and takes nothing, while another change has it.
func (tx *Tx) TakeLock(ctx context.Context, claim Claim, lock string) (bool, error) {
	places := claim.places()
	_, err := tx.exec(ctx, `INSERT INTO change_locks SELECT place, $3, $1 FROM unnest($2::text[]) place ORDER BY place ON CONFLICT DO NOTHING`,
		claim.ChangeID, places, lock)
	if err != nil {
		return false, err
	}
	ours, _, err := first(ctx, tx.Queries, pgx.RowTo[int], `SELECT count(*) FROM change_locks WHERE change_id = $1 AND cluster = ANY($2) AND resource = $3`,
		claim.ChangeID, places, lock)
	if err != nil || ours == len(places) {
		return err == nil, err
	}
	return false, tx.FreeLocks(ctx, claim, []string{lock})
}

// FreeLocks gives back locks from TakeLock. Those that the change holds from its start stay.
func (tx *Tx) FreeLocks(ctx context.Context, claim Claim, locks []string) error {
	if len(locks) == 0 {
		return nil
	}
	_, err := tx.exec(ctx, `DELETE FROM change_locks USING changes WHERE change_id = $1 AND id = $1 AND resource = ANY($2) AND resource <> ALL(locks)`,
		claim.ChangeID, locks)
	return err
}

const held = `id = $1 AND attempt = $2 AND state IN ('approved', 'applying') AND lease_until > clock_timestamp()`

func (q Queries) asHolder(ctx context.Context, claim Claim, set string, args ...any) error {
	n, err := q.exec(ctx, `UPDATE changes SET `+set+` WHERE `+held, append([]any{claim.ChangeID, claim.Attempt}, args...)...)
	if err == nil && n == 0 {
		return ErrLeaseLost
	}
	return err
}

// Renew extends a lease that has not run out. In a transaction it also locks the change,
// which is how every write of the executor checks its attempt.
func (q Queries) Renew(ctx context.Context, claim Claim, lease time.Duration) error {
	return q.asHolder(ctx, claim, `lease_until = clock_timestamp() + $3::interval`, lease)
}

// Release gives a change up, for any replica to take after a pause. It keeps its locks only if it has begun.
func (s *Store) Release(ctx context.Context, claim Claim, pause time.Duration, detail string) error {
	return s.Transact(ctx, func(tx *Tx) error {
		if err := tx.asHolder(ctx, claim, `attempt = attempt + 1, lease_until = clock_timestamp() + $3::interval, detail = $4`, pause, detail); err != nil {
			return err
		}
		_, err := tx.exec(ctx, `DELETE FROM change_locks USING changes WHERE change_id = $1 AND id = $1 AND state = 'approved'`, claim.ChangeID)
		return err
	})
}

// MarkApplying ends the time in which the change can be cancelled or expire.
func (tx *Tx) MarkApplying(ctx context.Context, claim Claim) error {
	return tx.asHolder(ctx, claim, `state = 'applying', detail = ''`)
}

// SaveSteps writes the progress of some of a change's steps.
func (tx *Tx) SaveSteps(ctx context.Context, id string, steps []change.Step) error {
	indexes, tries := make([]int, len(steps)), make([]int, len(steps))
	states, causes := make([]string, len(steps)), make([]string, len(steps))
	saved := make([]*change.Saved, len(steps))
	for i, step := range steps {
		indexes[i], tries[i] = step.Index, step.Tries
		states[i], causes[i] = string(step.State), step.Error
		saved[i] = step.Saved
	}
	// The columns go as arrays: PostgreSQL cannot take a JSON document apart if it holds \u0000, as a connector's offsets may.
	_, err := tx.exec(ctx, `
		INSERT INTO change_steps (change_id, index, state, tries, error, saved)
		SELECT $1, * FROM unnest($2::integer[], $3::text[], $4::integer[], $5::text[], $6::json[])
		ON CONFLICT (change_id, index) DO UPDATE SET state = excluded.state, tries = excluded.tries, error = excluded.error, saved = excluded.saved`,
		id, indexes, states, tries, causes, saved)
	return err
}
