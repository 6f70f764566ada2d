-- +goose Up

-- Before Kafka 4.0, and once it is unregistered, a broker that is down is only a number in replica lists.
-- This keeps its address and its rack for as long as it is listed.
CREATE TABLE known_brokers (
    cluster    text NOT NULL,
    id         integer NOT NULL,
    cluster_id text NOT NULL,
    host       text NOT NULL,
    port       integer NOT NULL,
    rack       text NOT NULL,
    served     boolean NOT NULL, -- it has been seen with a replica in sync
    PRIMARY KEY (cluster, id)
);
