package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// KeyUse is the request that first used an idempotency key, and the change that it made.
type KeyUse struct {
	Fingerprint string
	ChangeID    string
}

// KeyUse looks up a subject's idempotency key.
func (q Queries) KeyUse(ctx context.Context, subject, key string) (KeyUse, bool, error) {
	return first(ctx, q, pgx.RowToStructByPos[KeyUse],
		`SELECT fingerprint, change_id FROM idempotency_keys WHERE subject = $1 AND key = $2`, subject, key)
}

// UseKey takes an idempotency key. It waits for a rival's transaction, and is false if the rival won.
func (tx *Tx) UseKey(ctx context.Context, subject, key string, use KeyUse) (bool, error) {
	n, err := tx.exec(ctx, `INSERT INTO idempotency_keys VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		subject, key, use.Fingerprint, use.ChangeID)
	return n == 1, err
}
