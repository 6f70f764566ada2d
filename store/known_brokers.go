package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// BrokerMemory is what every replica must know alike about a cluster's brokers.
type BrokerMemory struct {
	Brokers []cluster.KnownBroker // by id
	// Open holds the open findings on brokers and on the cluster as a whole, with only their code, severity and resource.
	Open []change.Finding
}

// mayBeOnBroker must stay as the index open_findings_on_brokers has it.
const mayBeOnBroker = `finding::text LIKE '%"type":"broker"%'`

// BrokerMemory reads it. What another name of the same Kafka cluster has seen of a broker fills in for this one's.
func (q Queries) BrokerMemory(ctx context.Context, c Cluster) (memory BrokerMemory, err error) {
	scanBroker := func(row pgx.CollectableRow) (b cluster.KnownBroker, err error) {
		err = row.Scan(&b.ID, &b.Host, &b.Port, &b.Rack, &b.Served)
		return b, err
	}
	memory.Brokers, err = collect(ctx, q.unconfirmed(), scanBroker, `SELECT DISTINCT ON (id) id, host, port, rack, served
		FROM known_brokers WHERE cluster_id = $2 ORDER BY id, cluster = $1 DESC, cluster`, c.Name, c.ID)
	if err != nil {
		return memory, err
	}
	scanFinding := func(row pgx.CollectableRow) (f change.Finding, err error) {
		err = row.Scan(&f.Code, &f.Severity, &f.Resource)
		return f, err
	}
	memory.Open, err = collect(ctx, q.unconfirmed(), scanFinding, `
		SELECT code, severity, NULL::json FROM open_findings WHERE cluster = $1 AND topic = ''
		UNION ALL SELECT finding ->> 'code', finding ->> 'severity', finding -> 'resource' FROM open_resource_findings
		WHERE cluster = $1 AND `+mayBeOnBroker+` AND finding -> 'resource' ->> 'type' = $2`, c.Name, string(change.BrokerResource))
	return memory, err
}

// SaveBrokers replaces the brokers that are known under the cluster's name. The caller holds the observer's lease.
func (tx *Tx) SaveBrokers(ctx context.Context, c Cluster, brokers []cluster.KnownBroker) error {
	_, err := tx.exec(ctx, `
		WITH given AS (SELECT $1::text AS cluster, "ID" AS id, $2::text AS cluster_id, "Host", "Port", "Rack", "Served"
			FROM json_to_recordset($3) AS b ("ID" integer, "Host" text, "Port" integer, "Rack" text, "Served" boolean)),
		gone AS (DELETE FROM known_brokers WHERE cluster = $1 AND id NOT IN (SELECT id FROM given))
		INSERT INTO known_brokers SELECT * FROM given EXCEPT SELECT * FROM known_brokers WHERE cluster = $1
		ON CONFLICT (cluster, id) DO UPDATE
		SET cluster_id = excluded.cluster_id, host = excluded.host, port = excluded.port, rack = excluded.rack, served = excluded.served`,
		c.Name, c.ID, brokers)
	return err
}
