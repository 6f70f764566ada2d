-- +goose Up

-- Each topic that the history names, once, so that a pattern like *.orders finds its topics by a range.
-- It is filled in the background up to the position in history_topics_head, so writers of events pay nothing for it.
CREATE TABLE history_topics (
    name text COLLATE "C" PRIMARY KEY
);
CREATE INDEX history_topics_by_end ON history_topics (reverse(name));

CREATE TABLE history_topics_head (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    position bigint NOT NULL
);

-- This skips from one name to the next, so its cost follows the topics and not the events. It holds up no writer.
WITH RECURSIVE walk (term) AS (
    SELECT min(term) FROM history_terms WHERE term >= 'topic:'
    UNION ALL SELECT (SELECT min(term) FROM history_terms WHERE term > walk.term) FROM walk WHERE starts_with(term, 'topic:')
), listed AS (
    INSERT INTO history_topics SELECT substr(term, 7) FROM walk WHERE starts_with(term, 'topic:')
)
INSERT INTO history_topics_head (position) SELECT position FROM history_head;
ANALYZE history_topics;

-- A replica keeps a copy of the rows that each refresh needs, and reads again only those that have been written.
-- This table lists the last writes of each subject; store/recent_writes.go explains how it is read.
-- Triggers fill it, so it also has the writes of older replicas, and those made by hand.
CREATE TABLE recent_writes (
    -- 'observed:' and a cluster's name, for its baselines and open findings; 'notes:' and its id, for what is kept about its topics.
    subject text NOT NULL,
    id      bigint GENERATED ALWAYS AS IDENTITY,
    keys    text[], -- null if there were too many to list
    mark    bigint NOT NULL, -- random, below 2^48
    carried bigint NOT NULL, -- the sum of the marks of the rows that this one has replaced, modulo 2^48
    PRIMARY KEY (subject, id)
);

-- Writers never wait for each other here: each adds a row of its own, and passes over old rows that another is removing.
-- +goose StatementBegin
CREATE FUNCTION list_write(written_subject text, written_keys text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH replaced AS (
        DELETE FROM recent_writes WHERE subject = written_subject AND id = ANY(ARRAY(
            SELECT id FROM recent_writes WHERE subject = written_subject
            AND id <= (SELECT id FROM recent_writes WHERE subject = written_subject ORDER BY id DESC OFFSET 63 LIMIT 1)
            FOR UPDATE SKIP LOCKED))
        RETURNING mark + carried AS total)
    INSERT INTO recent_writes (subject, keys, mark, carried)
    SELECT written_subject, CASE WHEN cardinality(written_keys) <= 1000 THEN written_keys END,
        floor(random() * 2 ^ 48), coalesce(sum(total), 0) % (1::bigint << 48) FROM replaced;
END
$$;

CREATE FUNCTION list_written_rows() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    CASE TG_TABLE_NAME
    WHEN 'topic_baselines' THEN
        PERFORM list_write('observed:' || cluster, array_agg(name)) FROM written GROUP BY cluster;
        IF TG_OP = 'UPDATE' THEN -- baselines that are put aside leave their cluster's name
            PERFORM list_write('observed:' || cluster, NULL) FROM (SELECT cluster FROM earlier EXCEPT SELECT cluster FROM written) left_behind;
        END IF;
    WHEN 'open_findings' THEN
        PERFORM list_write('observed:' || cluster, array_agg(topic)) FROM written GROUP BY cluster;
    WHEN 'open_resource_findings' THEN
        PERFORM list_write('observed:' || cluster, array_agg('/' || encode(key, 'hex'))) FROM written GROUP BY cluster;
    ELSE
        PERFORM list_write('notes:' || cluster_id, array_agg(topic_id)) FROM written GROUP BY cluster_id;
    END CASE;
    RETURN NULL;
END
$$;
-- +goose StatementEnd

-- Running replicas write these tables in several orders, so waiting for one while holding another could deadlock.
-- This takes all of them or none, and tries again.
-- +goose StatementBegin
DO $$
BEGIN
    LOOP
        BEGIN
            SET LOCAL lock_timeout = '100ms';
            LOCK topic_baselines, topic_sources, topic_classes, topic_metadata, open_resource_findings, open_findings IN SHARE ROW EXCLUSIVE MODE;
            SET LOCAL lock_timeout TO DEFAULT;
            RETURN;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            PERFORM pg_sleep(0.1);
        END;
    END LOOP;
END
$$;
-- +goose StatementEnd

-- +goose StatementBegin
DO $$
DECLARE
    copied text;
BEGIN
    FOREACH copied IN ARRAY ARRAY['topic_sources', 'topic_classes', 'topic_metadata', 'topic_baselines', 'open_resource_findings', 'open_findings'] LOOP
        EXECUTE format('CREATE TRIGGER list_inserts AFTER INSERT ON %I REFERENCING NEW TABLE AS written
            FOR EACH STATEMENT EXECUTE FUNCTION list_written_rows()', copied);
        EXECUTE format('CREATE TRIGGER list_updates AFTER UPDATE ON %I REFERENCING OLD TABLE AS earlier NEW TABLE AS written
            FOR EACH STATEMENT EXECUTE FUNCTION list_written_rows()', copied);
        EXECUTE format('CREATE TRIGGER list_deletes AFTER DELETE ON %I REFERENCING OLD TABLE AS written
            FOR EACH STATEMENT EXECUTE FUNCTION list_written_rows()', copied);
    END LOOP;
END
$$;
-- +goose StatementEnd

-- Each refresh reads the open findings on brokers, which can be few among thousands on ACLs.
-- The finding is searched as text, because JSON operators refuse a document that holds \u0000.
CREATE INDEX open_findings_on_brokers ON open_resource_findings (cluster) WHERE finding::text LIKE '%"type":"broker"%';
