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

// Claim is the right to run one attempt at a change.
type Claim struct {
	ChangeID  string
	Cluster   string // the name under which it was filed
	Attempt   int
	ClusterID string // of the Kafka cluster that it was planned for
	// ClusterKey is what that cluster's locks and leftover rates are kept under, whatever its name.
	ClusterKey string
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
		tx.queued = true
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
	if len(steps) == 0 {
		return nil
	}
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
