-- +goose Up

-- All are null in a row that involves no team, group or connector, as in those of earlier releases.
ALTER TABLE changes
    ADD COLUMN resources text[], -- "type:name" of all that it writes, if a group or a connector is among that
    ADD COLUMN needs     jsonb,  -- whose approvals it takes, fixed when it is filed
    ADD COLUMN awaited   text[], -- the teams whose approval would bring it nearer; '' is an approver by auth.grants
    ADD COLUMN consulted text[]; -- the teams that must approve it, and whose approvers therefore see it
CREATE INDEX changes_consulted ON changes (id) WHERE consulted IS NOT NULL;

-- The groups and connectors among a change's resources. An event has its own in history_terms.
CREATE TABLE change_terms (
    term      text COLLATE "C" NOT NULL,
    change_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (term, change_id)
);

ALTER TABLE history ADD COLUMN resources text[];
