-- +goose Up

-- Until then one replica may be putting the rate back, so no move takes it for the broker's own.
ALTER TABLE leftover_rates ADD COLUMN held_until timestamptz NOT NULL DEFAULT 'epoch';
