-- +goose Up

-- Like open_findings, for findings on anything but a topic or a whole cluster. They have a table of their own
-- because older replicas may still be running, and those would resolve any row of open_findings that they do not find.
CREATE TABLE open_resource_findings (
    cluster text NOT NULL,
    -- The SHA-256 of the finding's code and resource. A connector's name can be too long for an index.
    key     bytea NOT NULL,
    finding json NOT NULL,
    PRIMARY KEY (cluster, key)
);
