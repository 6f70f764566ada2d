-- +goose Up

-- Only a token's hash is kept. A revoked token loses its row; the history remembers it.
CREATE TABLE tokens (
    id            text COLLATE "C" PRIMARY KEY,
    hash          bytea NOT NULL UNIQUE,
    name          text NOT NULL,
    subject       text NOT NULL,
    minted_by     text NOT NULL,
    minter_groups text[] NOT NULL,
    grants        jsonb NOT NULL,
    created_at    timestamptz NOT NULL,
    expires_at    timestamptz NOT NULL
);

-- Whoever minted the token that asked for a change counts as its requester too.
ALTER TABLE changes ADD COLUMN minted_by text NOT NULL DEFAULT '';
