-- +goose Up

-- A name has a row here from the first time that its cluster's ACLs could be read.
CREATE TABLE acl_sights (
    cluster     text PRIMARY KEY,
    cluster_id  text NOT NULL,
    -- Replaced with each write of the baseline, so that an observer can tell whether its copy still holds.
    version     text NOT NULL,
    -- When the last read began that left no difference unrecorded.
    observed_at timestamptz NOT NULL
);

-- The entries as the history last left them. They are bytes, and the key a hash of those, because Kafka takes any text in an entry.
CREATE TABLE acl_baselines (
    cluster text NOT NULL,
    key     bytea NOT NULL,
    entry   bytea NOT NULL,
    PRIMARY KEY (cluster, key)
);
