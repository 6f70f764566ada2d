-- +goose Up

-- A sign-in to the console, or a link that makes one. The browser has its secret, and this table does not:
-- a row is found by a hash of the secret, and its credential is encrypted with a key that is made from it.
CREATE TABLE sign_ins (
    hash       bytea PRIMARY KEY,
    credential bytea NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE INDEX sign_ins_by_expiry ON sign_ins (expires_at);
