package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
)

// Endings is changes that have ended, as of one position of the history.
type Endings struct {
	Position  int64
	ChangeIDs []string
}

// Endings finds the changes that have ended after a position of the history, and those among ids that have ended at any time.
func (q Queries) Endings(ctx context.Context, after int64, ids []string) (Endings, error) {
	var types []change.EventType
	for _, state := range change.StoredStates {
		if !state.Open() {
			types = append(types, change.Ended(state))
		}
	}
	endings, _, err := first(ctx, q, pgx.RowToStructByPos[Endings], `SELECT position,
		array(SELECT change_id FROM history WHERE position > $1 AND type = ANY($2::text[])) ||
		array(SELECT id::text COLLATE "default" FROM changes WHERE id = ANY($3::text[]) AND state NOT IN ('pending', 'approved', 'applying'))
		FROM history_head`, after, types, ids)
	return endings, err
}
