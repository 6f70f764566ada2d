-- +goose Up

-- A request to stop a move that is under way.
ALTER TABLE changes ADD COLUMN cancellation jsonb;

-- Throttle rates that could not be put back when their move ended, because the broker was down.
CREATE TABLE leftover_rates (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    cluster text NOT NULL,
    rates   jsonb NOT NULL
);

-- Each topic as the history last left it. What differs from this was done with other tools.
CREATE TABLE topic_baselines (
    cluster     text NOT NULL,
    name        text NOT NULL,
    fingerprint text NOT NULL,
    state       jsonb NOT NULL,
    PRIMARY KEY (cluster, name)
);

-- The Kafka cluster whose topics the baselines are; empty until its first sight.
ALTER TABLE clusters ADD COLUMN baseline_of text NOT NULL DEFAULT '';
