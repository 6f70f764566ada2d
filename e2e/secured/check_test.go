package secured

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/topicgate/topicgate/internal/app/checkup"
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/store"
)

// wantExit runs check-config, and returns what it printed.
func wantExit(t *testing.T, status int, env []string, args ...string) string {
	t.Helper()
	program := apitest.Run(t, env, append([]string{"check-config"}, args...)...)
	apitest.Equal(t, "exit status", program.ExitCode(), status)
	return program.Log()
}

func testCheckWritesNothing(t *testing.T, b *broker) {
	must(0, outcome(t, connect(t, b.login, b.as("admin"))))(t) // a JVM's first handshake is slow
	url := testenv.Database(t)
	printed := wantExit(t, 0, []string{"DATABASE_URL=" + url}, "--strict", "--config", configFile(t, b.login, b.as("admin")))
	t.Log(printed)
	apitest.Contains(t, printed, "1 broker, 0 topics in sight", "may create topics", "do not tell whether it has these ACLs: group Describe", "0 faults, 0 warnings")
	apitest.Lacks(t, printed, password)

	b.witness.Create("first", 1, 1, nil) // the controller has by then made any topic that was asked for before
	apitest.Equal(t, "topics", must(b.witness.Admin.ListTopicsWithInternal(t.Context()))(t).Names(), []string{"first"})
}

func TestCheckExitStatus(t *testing.T) {
	t.Parallel()
	address, dead, dataDir := simulate(t).ListenAddrs()[0], testenv.FreeAddr(t), filepath.Join(t.TempDir(), "data")
	apitest.Contains(t, wantExit(t, 0, nil, "--brokers", address+","+dead, "--data-dir", dataDir), "embedded", "broker "+dead, "0 faults, 1 warning")
	_, err := os.Stat(dataDir)
	apitest.Equal(t, "the data folder is absent", os.IsNotExist(err), true)
	wantExit(t, 1, nil, "--brokers", address+","+dead, "--strict")
	apitest.Contains(t, wantExit(t, 1, nil, "--brokers", dead, "--listen", "0.0.0.0:8080"), "loopback only", "connection refused", "2 faults")
	apitest.Contains(t, wantExit(t, 1, nil, "--config", configFile(t, address, "sasl: {mechanism: kerberos}")), "topicgate.yaml:4: mechanism must be one of")
	wantExit(t, 2, nil)
}

func TestCheckOfTheDatabase(t *testing.T) {
	t.Parallel()
	url := testenv.Database(t)
	said := func(url string) string {
		return checkup.Run(t.Context(), config.Config{Listen: "127.0.0.1:0", DatabaseURL: config.Secret(url)}).String()
	}
	conn := must(pgx.Connect(t.Context(), url))(t)
	defer func() { _ = conn.Close(t.Context()) }()

	must(conn.Exec(t.Context(), "DROP SCHEMA public CASCADE"))(t)
	apitest.Contains(t, said(url), "fault", "cannot create tables")
	must(conn.Exec(t.Context(), "CREATE SCHEMA public"))(t)
	apitest.Contains(t, said(url), "will migrate the schema from version 0")
	apitest.Equal(t, "tables", must(conn.Exec(t.Context(), "SELECT FROM pg_tables WHERE schemaname = 'public'"))(t).RowsAffected(), 0)

	db := must(store.Open(url))(t)
	defer db.Close()
	must(0, db.Migrate(t.Context()))(t)
	apitest.Contains(t, said(url), "with the current schema")
	apitest.Contains(t, said(url+"&default_transaction_read_only=on"), "fault", "read-only")
	must(conn.Exec(t.Context(), "INSERT INTO topicgate_migrations (version_id, is_applied) VALUES (9999, true)"))(t)
	apitest.Contains(t, said(url), "fault", "schema version 9999")

	away := said("postgres://topicgate:" + password + "@" + testenv.FreeAddr(t) + "/topicgate")
	apitest.Contains(t, away, "fault", "cannot reach Postgres")
	apitest.Lacks(t, away, password)
}

func TestCheckOfFilesAndAddresses(t *testing.T) {
	t.Parallel()
	address, other := simulate(t, kfake.ClusterID("ours")).ListenAddrs()[0], simulate(t, kfake.ClusterID("theirs")).ListenAddrs()[0]
	workers := func(version, clusterID string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/" {
				fmt.Fprintf(w, `{"version": "%s", "kafka_cluster_id": %q}`, version, clusterID)
			} else {
				fmt.Fprint(w, "{}")
			}
		}))
		t.Cleanup(server.Close)
		return fmt.Sprintf("connect: [{name: cdc, url: %q}]", server.URL)
	}
	for _, c := range []struct{ brokers, keys, summary, phrase string }{
		{address, workers("4.0.0", "ours"), "0 faults, 0 warnings", "Connect cdc: version 4.0.0, 0 connectors"},
		{address, workers(`4\u001b[2J\nok`, "ours"), "0 faults, 0 warnings", `version 4\x1b[2J ok,`},
		{address, workers("4.0.0", "theirs"), "1 fault, 0 warnings", "its workers use the Kafka cluster"},
		{address, "connect: [{name: cdc, url: 'http://" + testenv.FreeAddr(t) + "'}]", "1 fault, 0 warnings", "cdc"},
		{address, "connect: [{name: cdc, config_topic: a, offset_topic: b, status_topic: c}]", "0 faults, 1 warning", "cdc"},
		{address, "connect: [{name: cdc, worker_config: absent.properties}]", "1 fault, 0 warnings", "cannot read its worker_config"},
		{address, "tls: {ca_file: absent.pem}", "1 fault, 0 warnings", "cannot read tls.ca_file"},
		{address, "cluster_id: theirs", "1 fault, 0 warnings", "another cluster"},
		{address + "," + other, "", "1 fault, 0 warnings", "another cluster"},
		{testenv.FreeAddr(t), withPassword("plain", "admin", password), "1 fault, 1 warning", "read the credentials"},
	} {
		report := check(t, c.brokers, c.keys)
		wantSummary(t, report, c.summary)
		apitest.Contains(t, report.String(), c.phrase)
	}
}
