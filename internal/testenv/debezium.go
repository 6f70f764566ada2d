package testenv

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
)

// DebeziumVersion is the release of Debezium that the tests run.
const DebeziumVersion = "3.6.1.Final"

// StartDebezium is StartConnect for a worker that has Debezium's connector for PostgreSQL, and converts to JSON.
// The plugin is fetched into the user's cache on first use.
func StartDebezium(t testing.TB, c *Cluster, properties map[string]string) *Worker {
	t.Helper()
	skipIfShort(t)
	plugins, err := cached("debezium-postgres-"+DebeziumVersion, func(work, into string) error {
		return fetchDebezium(t.Context(), work, into)
	})
	must(t, err)
	all := map[string]string{
		"plugin.path":     plugins,
		"key.converter":   "org.apache.kafka.connect.json.JsonConverter",
		"value.converter": "org.apache.kafka.connect.json.JsonConverter",
	}
	maps.Copy(all, properties)
	return StartConnect(t, c, all)
}

func fetchDebezium(ctx context.Context, work, into string) error {
	const name = "debezium-connector-postgres"
	artifact := "io.debezium:" + name + ":" + DebeziumVersion + ":tar.gz:plugin"
	if err := maven(ctx, work, "dependency:copy", "-Dartifact="+artifact, "-DoutputDirectory="+work); err != nil {
		return fmt.Errorf("fetching Debezium %s: %w", DebeziumVersion, err)
	}
	archive := filepath.Join(work, name+"-"+DebeziumVersion+"-plugin.tar.gz")
	if out, err := exec.CommandContext(ctx, "tar", "-xzf", archive, "-C", into).CombinedOutput(); err != nil {
		return fmt.Errorf("unpacking Debezium %s: %w\n%s", DebeziumVersion, err, out)
	}
	return nil
}

// LogicalPostgres starts a server whose changes Debezium can capture. It ends with the test.
// Its superuser is topicgate, who is let in with any password.
func LogicalPostgres(t testing.TB) *PostgresNode {
	t.Helper()
	node := newPostgresNode(t)
	initdb := node.run("initdb", "--username=topicgate", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
	must(t, initdb.Wait())
	node.Start()
	// The server reads this setting only when it starts.
	node.Exec("ALTER SYSTEM SET wal_level = logical")
	node.Crash()
	node.Start()
	return node
}

// LSN returns the end of the server's log, as the number that Debezium's offsets hold.
func (n *PostgresNode) LSN() (lsn int64) {
	n.t.Helper()
	must(n.t, queryRow(PostgresURL(n), "SELECT (pg_current_wal_insert_lsn() - '0/0')::bigint", &lsn))
	return lsn
}

// HoldTransaction leaves a transaction open until release is called. Meanwhile no
// replication slot drops the log from here on, and no new slot can be made.
func (n *PostgresNode) HoldTransaction() (release func()) {
	n.t.Helper()
	conn, err := pgx.Connect(n.t.Context(), PostgresURL(n))
	must(n.t, err)
	// A slot knows only of transactions that have written to the log. This one is rolled back, so nobody gets its message.
	_, err = conn.Exec(n.t.Context(), "BEGIN; SELECT pg_logical_emit_message(true, 'held', '')")
	must(n.t, err)
	return func() { must(n.t, conn.Close(context.Background())) }
}
