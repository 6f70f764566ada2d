-- +goose Up

-- The order in which the executor takes changes: by the start of their wait for a turn.
CREATE INDEX changes_queued ON changes ((greatest(lease_until, created_at)), id) WHERE state IN ('approved', 'applying');
