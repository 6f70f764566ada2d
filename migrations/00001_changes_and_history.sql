-- +goose Up

-- Every cluster that was ever in a config: the history of one that has left stays readable.
CREATE TABLE clusters (
    name text PRIMARY KEY
);

-- A change is also the executor's queue entry: attempt and lease_until say who may write.
CREATE TABLE changes (
    id                 text COLLATE "C" PRIMARY KEY,
    cluster            text NOT NULL,
    state              text NOT NULL,
    summary            text NOT NULL,
    requested_by       text NOT NULL,
    via                text NOT NULL,
    reason             text NOT NULL,
    source             text NOT NULL,
    overrides          text[] NOT NULL,
    break_glass        boolean NOT NULL,
    digest             text NOT NULL,
    risk               text NOT NULL,
    approvals_required integer NOT NULL,
    approvals          jsonb NOT NULL DEFAULT '[]',
    topics             text[] NOT NULL,
    locks              text[] NOT NULL,
    findings           json NOT NULL,
    detail             text NOT NULL DEFAULT '',
    plan_version       integer NOT NULL,
    plan               json NOT NULL,
    created_at         timestamptz NOT NULL,
    expires_at         timestamptz NOT NULL,
    not_before         timestamptz,
    attempt            integer NOT NULL DEFAULT 0,
    lease_until        timestamptz NOT NULL DEFAULT '-infinity'
);
CREATE INDEX changes_open ON changes (id) WHERE state IN ('pending', 'approved', 'applying');
CREATE INDEX changes_by_state ON changes (state, id);
CREATE INDEX changes_by_cluster ON changes (cluster, id);
CREATE INDEX changes_by_requester ON changes (requested_by, id);
CREATE INDEX changes_by_risk ON changes (risk, id);

CREATE TABLE change_topics (
    topic     text COLLATE "C" NOT NULL,
    change_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (topic, change_id)
);

-- A step without a row is pending.
CREATE TABLE change_steps (
    change_id text COLLATE "C" NOT NULL REFERENCES changes,
    index     integer NOT NULL,
    state     text NOT NULL,
    tries     integer NOT NULL,
    error     text NOT NULL,
    PRIMARY KEY (change_id, index)
);

-- One running change for each resource. Held from the claim to the change's end.
CREATE TABLE change_locks (
    cluster   text NOT NULL,
    resource  text NOT NULL,
    change_id text COLLATE "C" NOT NULL REFERENCES changes,
    PRIMARY KEY (cluster, resource)
);
CREATE INDEX change_locks_by_change ON change_locks (change_id);

CREATE TABLE idempotency_keys (
    subject     text NOT NULL,
    key         text NOT NULL,
    fingerprint text NOT NULL,
    change_id   text COLLATE "C" NOT NULL REFERENCES changes DEFERRABLE INITIALLY DEFERRED,
    PRIMARY KEY (subject, key)
);

-- By topic id, so that a recreated topic does not inherit its predecessor's owner.
CREATE TABLE topic_metadata (
    cluster  text NOT NULL,
    topic_id text NOT NULL,
    metadata jsonb NOT NULL,
    PRIMARY KEY (cluster, topic_id)
);

-- payload is the event, byte for byte as it was hashed. The other columns repeat parts of it for searching.
CREATE TABLE history (
    position  bigint PRIMARY KEY,
    at        timestamptz NOT NULL,
    type      text NOT NULL,
    actor     text NOT NULL,
    cluster   text NOT NULL,
    change_id text NOT NULL,
    topics    text[] NOT NULL,
    payload   text NOT NULL,
    hash      text NOT NULL
);
CREATE INDEX history_by_time ON history (at, position);
CREATE INDEX history_by_type ON history (type, position);
CREATE INDEX history_by_actor ON history (actor, position);
CREATE INDEX history_by_cluster ON history (cluster, position);
CREATE INDEX history_by_change ON history (change_id, position);

-- The topics and fields of each event, as "topic:NAME" and "field:NAME", in the order of a page.
CREATE TABLE history_terms (
    term     text COLLATE "C" NOT NULL,
    position bigint NOT NULL,
    PRIMARY KEY (term, position)
);

-- Writers queue on this row, so positions have no gaps and follow commit order.
CREATE TABLE history_head (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    position bigint NOT NULL,
    at       timestamptz NOT NULL,
    hash     text NOT NULL
);
INSERT INTO history_head (position, at, hash) VALUES (0, 'epoch', '');
