package demo

import (
	"fmt"
	"time"
)

// pair is a record. An empty key stands for none.
type pair struct{ key, value string }

const (
	sourceSettings = `"name":"` + SourceConnector + `","connector.class":"io.debezium.connector.mysql.MySqlConnector","tasks.max":"1",` +
		`"database.hostname":"inventory-db.example","database.user":"debezium","database.password":"${file:/run/secrets/db:password}",` +
		`"topic.prefix":"inventory","schema.history.internal.kafka.topic":"` + SchemaHistory + `"`
	sinkSettings = `"name":"` + SinkConnector + `","connector.class":"org.apache.kafka.connect.file.FileStreamSinkConnector","tasks.max":"1",` +
		`"topics":"orders.shipped","file":"/var/lib/warehouse/orders.jsonl"`
)

func connectConfigs(time.Time) []pair {
	var records []pair
	for _, c := range []struct{ name, settings, task string }{
		{SourceConnector, sourceSettings, "io.debezium.connector.mysql.MySqlConnectorTask"},
		{SinkConnector, sinkSettings, "org.apache.kafka.connect.file.FileStreamSinkTask"},
	} {
		records = append(records,
			pair{"connector-" + c.name, `{"properties":{` + c.settings + `}}`},
			pair{"task-" + c.name + "-0", `{"properties":{` + c.settings + `,"task.class":"` + c.task + `"}}`},
			pair{"commit-" + c.name, `{"tasks":1}`},
		)
	}
	return records
}

// connectOffsets includes the offset that a deleted connector left behind.
func connectOffsets(now time.Time) []pair {
	records := []pair{{`["legacy-import",{"filename":"/var/lib/import/customers.csv"}]`, `{"position":48211}`}}
	for i := range int64(6) {
		records = append(records, pair{
			`["` + SourceConnector + `",{"server":"inventory"}]`,
			fmt.Sprintf(`{"ts_sec":%d,"file":"mysql-bin.000042","pos":%d}`, now.Unix()-60*(6-i), 18_000+1_373*i),
		})
	}
	return records
}

func connectStatus(now time.Time) []pair {
	const running = `{"state":"RUNNING","trace":null,"worker_id":"connect-1.example:8083","generation":4}`
	var records []pair
	for _, c := range []struct{ name, topic string }{{SourceConnector, "inventory.stock-levels"}, {SinkConnector, "orders.shipped"}} {
		records = append(records,
			pair{"status-connector-" + c.name, running},
			pair{"status-task-" + c.name + "-0", running},
			pair{
				"status-topic-" + c.topic + ":connector-" + c.name,
				fmt.Sprintf(`{"topic":{"name":%q,"connector":%q,"task":0,"discoverTimestamp":%d}}`, c.topic, c.name, now.UnixMilli()),
			},
		)
	}
	return records
}

func schemas(time.Time) []pair {
	records := []pair{{`{"keytype":"CONFIG","subject":null,"magic":0}`, `{"compatibilityLevel":"BACKWARD"}`}}
	for i, s := range []struct{ subject, record string }{
		{"orders.created-value", "Order"}, {"payments.authorized-value", "Payment"}, {"customers.profiles-value", "Customer"},
	} {
		schema := fmt.Sprintf(`{"type":"record","name":%q,"fields":[{"name":"id","type":"string"},{"name":"at","type":"string"}]}`, s.record)
		records = append(records, pair{
			fmt.Sprintf(`{"keytype":"SCHEMA","subject":%q,"version":1,"magic":1}`, s.subject),
			fmt.Sprintf(`{"subject":%q,"version":1,"id":%d,"schema":%q,"deleted":false}`, s.subject, i+1, schema),
		})
	}
	return records
}

func schemaHistory(now time.Time) []pair {
	var records []pair
	for i, ddl := range []string{
		"CREATE DATABASE inventory",
		"CREATE TABLE stock_levels (sku VARCHAR(32) PRIMARY KEY, quantity INT NOT NULL)",
		"ALTER TABLE stock_levels ADD COLUMN warehouse VARCHAR(16)",
	} {
		records = append(records, pair{value: fmt.Sprintf(
			`{"source":{"server":"inventory"},"position":{"file":"mysql-bin.000042","pos":%d},"ts_ms":%d,"databaseName":"inventory","ddl":%q,"tableChanges":[]}`,
			157+900*i, now.UnixMilli(), ddl)})
	}
	return records
}

func orderTotals(time.Time) []pair {
	records := make([]pair, 120)
	for i := range records {
		records[i] = pair{fmt.Sprintf("customer-%06d", i+1), fmt.Sprintf(`{"orders":%d,"cents":%d}`, 1+i%7, 1_999*(1+i%7))}
	}
	return records
}
