package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
)

// isSmall holds for a change of up to some hundreds of steps. It goes by the stored, compressed size, and reads no plan.
const isSmall = `pg_column_size(plan) + pg_column_size(findings) <= 8192`

// selectChange reads the change $1, with its plan if $2.
const selectChange = `SELECT ` + changeColumns + `, CASE WHEN $2 THEN plan ELSE '{}' END,
	(SELECT json_agg(s) FROM change_steps s WHERE change_id = id) FROM changes WHERE id = $1`

// Change reads a change with its plan and steps, all as of one moment.
func (q Queries) Change(ctx context.Context, id string) (change.Change, bool, error) {
	return first(ctx, q, scanWhole(nil), selectChange, id, true)
}

// SmallChange is Change, but does not find one that takes much time and memory to read.
func (q Queries) SmallChange(ctx context.Context, id string) (change.Change, bool, error) {
	var found []change.Change
	err := q.read(ctx, smallChange(&found, id))
	return firstOf(found, err)
}

func smallChange(found *[]change.Change, id string) query {
	return into(found, scanWhole(nil), selectChange+` AND `+isSmall, id, true)
}

// RefreshChange reads a change again. The result shares the earlier one's plan, findings and topics, which never change.
func (q Queries) RefreshChange(ctx context.Context, earlier change.Change) (change.Change, bool, error) {
	return first(ctx, q, scanWhole(&earlier), selectChange, earlier.ID, false)
}

// scanWhole takes a row of selectChange. Only the steps that have been touched are stored.
func scanWhole(earlier *change.Change) pgx.RowToFunc[change.Change] {
	return func(row pgx.CollectableRow) (c change.Change, err error) {
		var touched []change.Step
		if err := row.Scan(append(changeTargets(&c), &c.Plan, &touched)...); err != nil {
			return c, err
		}
		if earlier != nil {
			c.Plan, c.Findings, c.Topics = earlier.Plan, earlier.Findings, earlier.Topics
		}
		c.Steps = change.NewSteps(c.Plan)
		for _, step := range touched {
			if step.Index < 0 || step.Index >= len(c.Steps) {
				return c, pgx.ScanArgError{Err: fmt.Errorf("the plan of %s has no step %d", c.ID, step.Index)}
			}
			c.Steps[step.Index] = step
		}
		for i, step := range c.Steps {
			if step.State == change.StepPending && !c.State.Open() {
				c.Steps[i].State = change.StepSkipped
			}
		}
		return c, nil
	}
}

// Ended picks those of the changes that have ended.
func (q Queries) Ended(ctx context.Context, ids []string) ([]string, error) {
	return collect(ctx, q, pgx.RowTo[string], `SELECT id FROM changes WHERE id = ANY($1) AND state NOT IN ('pending', 'approved', 'applying')`, ids)
}
