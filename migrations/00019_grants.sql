-- +goose Up

-- The grants that have been applied, each with the entries that it needs. Both tables go by Kafka's cluster id.
-- A row's key is a hash, since its parts together can be longer than an index's entry may be.
CREATE TABLE acl_grants (
    cluster_id text NOT NULL,
    key        bytea NOT NULL,
    principal  text NOT NULL,
    granted    jsonb NOT NULL,
    PRIMARY KEY (cluster_id, key)
);
CREATE INDEX acl_grants_by_principal ON acl_grants (cluster_id, principal);

-- The entries that a grant has created. A revoke removes no others.
CREATE TABLE acl_made (
    cluster_id text NOT NULL,
    key        bytea NOT NULL,
    principal  text NOT NULL,
    entry      jsonb NOT NULL,
    PRIMARY KEY (cluster_id, key)
);
CREATE INDEX acl_made_by_principal ON acl_made (cluster_id, principal);
