package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/access"
)

// Token is a minted token, less its secret.
type Token struct {
	ID           string
	Name         string
	Subject      string
	MintedBy     string
	MinterGroups []string
	// MinterConfigured says that the minter came with a token of the config file.
	MinterConfigured bool
	Grants           []access.Grant
	CreatedAt        time.Time
	ExpiresAt        time.Time
}

const tokenColumns = `id, name, subject, minted_by, minter_groups, minter_configured, grants, created_at, expires_at`

// InsertToken stores a token that expires after lifetime, and returns it with its times. It clears away those that have expired.
func (tx *Tx) InsertToken(ctx context.Context, t Token, hash []byte, lifetime time.Duration) (Token, error) {
	stored, _, err := first(ctx, tx.Queries, pgx.RowToStructByPos[Token], `
		WITH expired AS (DELETE FROM tokens WHERE id IN (SELECT id FROM tokens WHERE expires_at <= now() FOR UPDATE SKIP LOCKED))
		INSERT INTO tokens (hash, `+tokenColumns+`)
		VALUES ($1, $2, $3, $4, $5, coalesce($6::text[], '{}'), $7, coalesce($8::jsonb, '[]'), now(), now() + $9::interval) RETURNING `+tokenColumns,
		hash, t.ID, t.Name, t.Subject, t.MintedBy, t.MinterGroups, t.MinterConfigured, t.Grants, lifetime)
	return stored, err
}

// TokenByHash finds a token that has not expired. It is asked on every call, so a revocation holds everywhere at once.
func (q Queries) TokenByHash(ctx context.Context, hash []byte) (Token, bool, error) {
	return first(ctx, q, pgx.RowToStructByPos[Token], `SELECT `+tokenColumns+` FROM tokens WHERE hash = $1 AND expires_at > now()`, hash)
}

// Tokens lists the tokens that have not expired, newest first: those that any of the minters made, or all if that is nil.
func (q Queries) Tokens(ctx context.Context, minters []string, before string, limit int) ([]Token, error) {
	return collect(ctx, q, pgx.RowToStructByPos[Token], `SELECT `+tokenColumns+` FROM tokens
		WHERE ($1::text[] IS NULL OR minted_by = ANY($1)) AND ($2 = '' OR id < $2) AND expires_at > now() ORDER BY id DESC LIMIT $3`, minters, before, limit)
}

// DeleteToken removes a token that any of the minters made, or anyone if that is nil.
func (tx *Tx) DeleteToken(ctx context.Context, id string, minters []string) (Token, bool, error) {
	return first(ctx, tx.Queries, pgx.RowToStructByPos[Token],
		`DELETE FROM tokens WHERE id = $1 AND ($2::text[] IS NULL OR minted_by = ANY($2)) RETURNING `+tokenColumns, id, minters)
}
