package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
)

// RegisterWebhooks starts the endpoints that are new at the end of the history.
func (q Queries) RegisterWebhooks(ctx context.Context, names []string) error {
	_, err := q.exec(ctx, `INSERT INTO webhooks (name, position) SELECT name, position FROM unnest($1::text[]) AS name, history_head
		ORDER BY name ON CONFLICT DO NOTHING`, names)
	return err
}

// WebhookLease is the right to send an endpoint the events after Position, up to Head.
type WebhookLease struct {
	Position, Head int64
	Failures       int
}

// ClaimWebhook takes an endpoint that is behind, unless it is held or backing off. Otherwise it writes nothing.
func (q Queries) ClaimWebhook(ctx context.Context, name, holder string, lease time.Duration) (WebhookLease, bool, error) {
	return updateOne(ctx, q, pgx.RowToStructByPos[WebhookLease], `UPDATE webhooks w SET holder = $2, free_at = clock_timestamp() + $3::interval
		FROM history_head h WHERE name = $1 AND w.position < h.position AND (holder = $2 OR free_at <= clock_timestamp())
		RETURNING w.position, h.position, failures`, name, holder, lease)
}

// WebhookDelivered moves past an event and renews the lease, if that is still the holder's.
func (q Queries) WebhookDelivered(ctx context.Context, name, holder string, position int64, lease time.Duration) (held bool, err error) {
	n, err := q.exec(ctx, `UPDATE webhooks SET position = $3, free_at = clock_timestamp() + $4::interval, delivered_at = clock_timestamp(), failures = 0
		WHERE name = $1 AND holder = $2`, name, holder, position, lease)
	return n > 0, err
}

// WebhookFailed gives the lease up, and keeps every replica from trying before the backoff has passed.
func (q Queries) WebhookFailed(ctx context.Context, name, holder, cause string, backoff time.Duration) error {
	_, err := q.exec(ctx, `UPDATE webhooks SET holder = '', free_at = clock_timestamp() + $4::interval, failures = failures + 1, last_error = $3,
		failed_at = clock_timestamp() WHERE name = $1 AND holder = $2`, name, holder, cause, backoff)
	return err
}

// ReleaseWebhook gives the lease up, with nothing left to send up to position.
func (q Queries) ReleaseWebhook(ctx context.Context, name, holder string, position int64) error {
	_, err := q.exec(ctx, `UPDATE webhooks SET holder = '', free_at = '-infinity', position = greatest(position, $3) WHERE name = $1 AND holder = $2`, name, holder, position)
	return err
}

// EventsBetween lists, oldest first, the events of these types after one position and up to another.
func (q Queries) EventsBetween(ctx context.Context, after, upTo int64, types []change.EventType, limit int) ([]change.Event, error) {
	return collect(ctx, q, scanEvent, `SELECT payload, hash FROM history WHERE position > $1 AND position <= $2
		AND ($3::text[] IS NULL OR type = ANY($3)) ORDER BY position LIMIT $4`, after, upTo, types, limit)
}

// WebhookState is how an endpoint is doing.
type WebhookState struct {
	Position    int64
	Backlog     int64
	Failures    int
	LastError   string
	DeliveredAt *time.Time
	FailedAt    *time.Time
	NextTry     *time.Time
}

// WebhookState counts the events of these types (nil: all) that an endpoint has yet to be sent.
func (q Queries) WebhookState(ctx context.Context, name string, types []change.EventType) (WebhookState, error) {
	state, _, err := first(ctx, q, pgx.RowToStructByPos[WebhookState], `SELECT position,
		(SELECT count(*) FROM history h WHERE h.position > w.position AND ($2::text[] IS NULL OR type = ANY($2))),
		failures, last_error, delivered_at, failed_at, CASE WHEN holder = '' AND free_at > now() THEN free_at END
		FROM webhooks w WHERE name = $1`, name, types)
	return state, err
}
