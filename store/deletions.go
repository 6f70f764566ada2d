package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Deletion names a topic or a group, never both.
type Deletion struct{ Topic, Group string }

// DeletedByUnfinished lists what was deleted by a subject's changes that then failed.
func (q Queries) DeletedByUnfinished(ctx context.Context, cluster, subject string) ([]Deletion, error) {
	return collect(ctx, q, pgx.RowToStructByPos[Deletion], `
		SELECT DISTINCT CASE h.type WHEN 'topic.deleted' THEN h.topics[1] ELSE '' END, coalesce(h.payload::json->>'group', '')
		FROM changes c JOIN history h ON h.change_id = c.id COLLATE "default"
		WHERE c.cluster = $1 AND c.requested_by = $2 AND c.state = 'failed' AND h.type IN ('topic.deleted', 'group.deleted')`, cluster, subject)
}
