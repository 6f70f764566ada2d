-- +goose Up

-- The file that last applied a topic. Like the notes, it goes by Kafka's cluster id and the topic's id.
-- A topic that has been released keeps a row with an empty source, from which the other replicas learn of it.
CREATE TABLE topic_sources (
    cluster_id   text NOT NULL,
    topic_id     text NOT NULL,
    topic        text NOT NULL,
    cluster      text NOT NULL,
    subject      text NOT NULL,
    source       text NOT NULL,
    wants        jsonb NOT NULL,
    has_left     boolean NOT NULL,
    requested_at timestamptz NOT NULL,
    version      bigint NOT NULL,
    PRIMARY KEY (cluster_id, topic_id)
);
-- A source can be longer than an index's entry may be.
CREATE INDEX topic_sources_by_source ON topic_sources (cluster_id, hashtextextended(source, 0));
CREATE INDEX topic_sources_by_version ON topic_sources (cluster_id, version);

-- Counts the transactions that have written to a cluster's topic_sources. A file that changes nothing
-- makes no event, so replicas compare this, beside the history's head, with their snapshots.
CREATE TABLE source_versions (
    cluster_id text PRIMARY KEY,
    version    bigint NOT NULL
);

-- What the file of an open change lists, to be recorded when the change is applied.
CREATE TABLE change_listings (
    change_id    text COLLATE "C" PRIMARY KEY REFERENCES changes DEFERRABLE INITIALLY DEFERRED,
    listing      jsonb NOT NULL,
    requested_at timestamptz NOT NULL
);
