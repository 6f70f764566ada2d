package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
)

var errContended = errors.New("another change took a resource first")

// In these conditions, $1 is the plan version and $2 the length of a lease.
const (
	isDue = `state IN ('approved', 'applying') AND plan_version <= $1 AND lease_until <= now()
		AND (state = 'applying' OR expires_at > now() AND coalesce(not_before, now()) <= now())`
	locksAreFree = `NOT EXISTS (SELECT FROM unnest(c.locks) r JOIN change_locks l ON l.resource = r
		WHERE l.cluster IN (c.cluster, (SELECT cluster_key(c.cluster_id, c.cluster))) AND l.change_id <> c.id)`
)

// Turn is what one look at the queue has found.
type Turn struct {
	// Claim is nil if no change could be claimed.
	Claim *Claim
	// Start is nil if there is no claim, or if its change is large or cannot be read.
	Start *Start
	// Waiting names the clusters that still have a change which is due, whether or not its locks are free.
	Waiting []string
}

// Start is what an attempt would otherwise have to read first.
type Start struct {
	Change   change.Change
	Position int64 // of the history
}

// NextTurn leases the change of these clusters that has waited longest, with the locks on its resources.
// One that was handed back goes to the end of the queue, so that those which cannot go on starve no others.
// The change stays approved, and so can be cancelled, until its first intent.
func (s *Store) NextTurn(ctx context.Context, clusters []string, lease time.Duration) (Turn, error) {
	return s.takeTurn(ctx, lease, `cluster = ANY($3)`, clusters)
}

// ClaimStranded leases a change that has begun under a name other than the configured ones. Either its Kafka cluster has
// one of the ids, or an admin has abandoned it.
//
// Another replica may still have that name, so the change must have been free for the length of a lease. One that
// is asked to stop is taken at once by a replica that can reach its cluster.
func (s *Store) ClaimStranded(ctx context.Context, configured, clusterIDs []string, lease time.Duration) (claim Claim, found bool, err error) {
	const unwanted = `lease_until <= now() - $2::interval`
	return claimOf(s.takeTurn(ctx, lease, `state = 'applying' AND cluster <> ALL($3) AND CASE WHEN cluster_id = ANY($4)
		THEN cancellation IS NOT NULL OR `+unwanted+`
		ELSE cancellation @> '{"abandon": true}' AND `+unwanted+` END`, configured, clusterIDs))
}

func claimOf(turn Turn, err error) (claim Claim, found bool, _ error) {
	if err != nil || turn.Claim == nil {
		return claim, false, err
	}
	return *turn.Claim, true, nil
}

func (s *Store) takeTurn(ctx context.Context, lease time.Duration, condition string, args ...any) (Turn, error) {
	args = append([]any{change.PlanVersion, lease}, args...)
	for withStart := true; ; {
		var turn Turn
		err := s.Transact(ctx, func(tx *Tx) error {
			var claims []Claim
			err := tx.read(ctx,
				into(&claims, pgx.RowToStructByPos[Claim], `
					UPDATE changes SET attempt = attempt + 1, lease_until = now() + $2::interval
					WHERE id = (SELECT id FROM changes c WHERE `+isDue+` AND `+condition+` AND `+locksAreFree+`
						ORDER BY greatest(lease_until, created_at), id LIMIT 1 FOR UPDATE SKIP LOCKED)
					RETURNING id, cluster, attempt, cluster_id, cluster_key(cluster_id, cluster)`, args...),
				into(&turn.Waiting, pgx.RowTo[string], `SELECT DISTINCT cluster FROM changes WHERE `+isDue, change.PlanVersion))
			if err != nil || len(claims) == 0 {
				return err
			}
			turn.Claim = &claims[0]
			turn.Start, err = tx.begin(ctx, claims[0], withStart)
			return err
		})
		if err == nil {
			return turn, nil
		}
		// A change that cannot be read is claimed all the same. Its attempt then hands it back, and the queue moves on.
		if _, unreadable := errors.AsType[pgx.ScanArgError](err); unreadable && withStart {
			withStart = false
		} else if !errors.Is(err, errContended) {
			return Turn{}, err
		}
	}
}

// begin takes each of a change's locks under the cluster's key, and under its name for replicas of schema 11, which look
// only there. It inserts in order, so that two claims cannot deadlock.
func (tx *Tx) begin(ctx context.Context, claim Claim, withStart bool) (*Start, error) {
	var hasAll []bool
	var small []change.Change
	var position []int64
	queries := []query{
		into(&hasAll, pgx.RowTo[bool], `
			WITH wanted AS MATERIALIZED (SELECT place, r FROM changes, unnest($2::text[]) place, unnest(locks) r WHERE id = $1),
			taken AS (INSERT INTO change_locks SELECT place, r, $1 FROM wanted ORDER BY place, r ON CONFLICT DO NOTHING RETURNING cluster, resource)
			SELECT NOT EXISTS (TABLE wanted EXCEPT TABLE taken EXCEPT SELECT cluster, resource FROM change_locks WHERE change_id = $1)`,
			claim.ChangeID, claim.places()),
	}
	if withStart {
		queries = append(queries, into(&position, pgx.RowTo[int64], selectPosition), smallChange(&small, claim.ChangeID))
	}
	switch err := tx.read(ctx, queries...); {
	case err != nil:
		return nil, err
	case !hasAll[0]:
		return nil, errContended
	case len(small) == 0:
		return nil, nil
	}
	return &Start{Change: small[0], Position: position[0]}, nil
}
