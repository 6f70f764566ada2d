-- +goose Up

-- Each endpoint's place in the history. Nobody but the holder may send before free_at,
-- which is the end of a lease or, with no holder, of a backoff.
CREATE TABLE webhooks (
    name         text PRIMARY KEY,
    position     bigint NOT NULL,
    holder       text NOT NULL DEFAULT '',
    free_at      timestamptz NOT NULL DEFAULT '-infinity',
    delivered_at timestamptz,
    failures     integer NOT NULL DEFAULT 0,
    last_error   text NOT NULL DEFAULT '',
    failed_at    timestamptz
);
