package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// InsertSignIn stores a sign-in that expires after lifetime. It clears away those that have expired.
func (tx *Tx) InsertSignIn(ctx context.Context, hash, credential []byte, lifetime time.Duration) error {
	_, err := tx.exec(ctx, `
		WITH expired AS (DELETE FROM sign_ins WHERE hash IN (SELECT hash FROM sign_ins WHERE expires_at <= now() FOR UPDATE SKIP LOCKED))
		INSERT INTO sign_ins VALUES ($1, $2, now() + $3::interval)`, hash, credential, lifetime)
	return err
}

// SignIn returns the credential of a sign-in that has not expired. It is asked for every page, so a sign-out holds everywhere at once.
func (q Queries) SignIn(ctx context.Context, hash []byte) (credential []byte, found bool, _ error) {
	return first(ctx, q, pgx.RowTo[[]byte], `SELECT credential FROM sign_ins WHERE hash = $1 AND expires_at > now()`, hash)
}

// DeleteSignIn removes a sign-in that has not expired, and returns its credential. Of two callers, only one finds it.
func (tx *Tx) DeleteSignIn(ctx context.Context, hash []byte) (credential []byte, found bool, _ error) {
	return updateOne(ctx, tx.Queries, pgx.RowTo[[]byte], `DELETE FROM sign_ins WHERE hash = $1 AND expires_at > now() RETURNING credential`, hash)
}
