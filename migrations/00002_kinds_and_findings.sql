-- +goose Up

-- Kinds that were recognised from records or a live group, which may not be there to see next time.
CREATE TABLE topic_classes (
    cluster  text NOT NULL,
    topic_id text NOT NULL,
    class    jsonb NOT NULL,
    PRIMARY KEY (cluster, topic_id)
);

-- One replica at a time records what it sees of a cluster.
ALTER TABLE clusters
    ADD COLUMN observer       text NOT NULL DEFAULT '',
    ADD COLUMN observer_until timestamptz NOT NULL DEFAULT '-infinity',
    ADD COLUMN observed_at    timestamptz;

-- The findings that the history has opened and not resolved.
CREATE TABLE open_findings (
    cluster  text NOT NULL,
    topic    text NOT NULL,
    code     text NOT NULL,
    severity text NOT NULL,
    message  text NOT NULL,
    remedy   text NOT NULL,
    PRIMARY KEY (cluster, topic, code)
);
