-- +goose Up

-- A minter who signed in with a token of the config file can be looked up there at each use.
ALTER TABLE tokens ADD COLUMN minter_configured boolean NOT NULL DEFAULT false;
