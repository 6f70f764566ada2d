package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Progress is how far a change that is applying has come.
type Progress struct {
	Cluster  string
	ChangeID string
	// Done is the steps that have ended, plus the partitions that its moves have brought to their place.
	Done int64
	// Moving is the topics of its moves that are under way.
	Moving []string
}

// Progress lists the changes that are applying. It opens a plan only if a step under way has saved something, as a move does.
func (q Queries) Progress(ctx context.Context) ([]Progress, error) {
	return collect(ctx, q, pgx.RowToStructByPos[Progress], `SELECT cluster, id, steps.done,
		CASE WHEN steps.under_way IS NOT NULL THEN array(
			SELECT action ->> 'topic' FROM json_array_elements(`+withoutEscapes("plan")+` -> 'actions') WITH ORDINALITY AS a (action, number)
			WHERE number - 1 = ANY(steps.under_way) AND action ->> 'kind' IN ('reassign', 'move_replicas')) END
		FROM changes, LATERAL (
			SELECT count(*) FILTER (WHERE s.state NOT IN ('pending', 'applying')) + coalesce(sum((`+withoutEscapes("saved")+` ->> 'moved')::int), 0) AS done,
				array_agg(index) FILTER (WHERE s.state = 'applying' AND saved IS NOT NULL) AS under_way
			FROM change_steps s WHERE change_id = id) steps
		WHERE state = 'applying'`)
}

// withoutEscapes makes a JSON column fit for PostgreSQL's operators, which refuse \u0000 anywhere in a document.
// It spoils only texts that hold such escapes, and the name of a topic never does.
func withoutEscapes(column string) string {
	return `regexp_replace(` + column + `::text, '\\u[0-9a-fA-F]{4}', '\\u0020', 'g')::json`
}

// OpenWithLock lists the ids of the cluster's open changes that have this lock, or will take it.
func (q Queries) OpenWithLock(ctx context.Context, cluster, lock string) ([]string, error) {
	return collect(ctx, q, pgx.RowTo[string], `SELECT id FROM changes
		WHERE cluster = ANY(`+namesOfSameCluster+`) AND state IN ('pending', 'approved', 'applying') AND $2 = ANY(locks) ORDER BY id`, cluster, lock)
}
