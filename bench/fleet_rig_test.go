//go:build bench && linux

package bench

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/benchtable"
)

const (
	fleetTopics  = 2000
	fleetGroups  = 100
	fleetRefresh = 30 * time.Second
	slowClusters = 8
	slowReply    = time.Second
)

// fleetRig is many simulated clusters with the same topics, and the two replicas before them. The first is named "main".
type fleetRig struct {
	t        *testing.T
	rows     *benchtable.Table
	size     int
	topics   []string
	options  apitest.Options
	replicas []*apitest.Service
	db       *pgx.Conn

	slowNames []string
	slow      atomic.Bool // whether those clusters are slow now
}

func newFleetRig(t *testing.T, rows *benchtable.Table, size int) *fleetRig {
	f := &fleetRig{t: t, rows: rows, size: size}
	for i := range fleetTopics {
		f.topics = append(f.topics, fmt.Sprintf("team-%02d.events-%05d", i%50, i))
	}
	settings := fmt.Sprintf("refresh: %s, approvals: {low: 0, medium: 0, high: 1}", fleetRefresh)
	f.options = apitest.Options{
		Brokers:  f.startCluster("main"),
		Cluster:  "{" + settings + "}",
		Config:   "rate_limit: 0\nexecutor: {poll: 1s}\nclusters:\n",
		Database: testenv.Database(t),
		Binary:   true,
	}
	for i := 1; i < size; i++ {
		name := fmt.Sprintf("cluster-%03d", i)
		brokers := f.startCluster(name)
		if i <= slowClusters {
			brokers = f.delayed(brokers)
			f.slowNames = append(f.slowNames, name)
		}
		f.options.Config += fmt.Sprintf("  - {name: %s, brokers: [%q], %s}\n", name, brokers[0], settings)
	}
	var err error
	f.db, err = pgx.Connect(t.Context(), f.options.Database)
	must(t, err)
	t.Cleanup(func() { _ = f.db.Close(t.Context()) })
	apitest.Run(t, nil, "--help").ExitCode() // builds the binary, so that no start includes that
	return f
}

func (f *fleetRig) startCluster(id string) (brokers []string) {
	fake, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.ClusterID(id))
	must(f.t, err)
	f.t.Cleanup(fake.Close)
	filler := newBare(f.t, fake.ListenAddrs())
	filler.fill(f.topics, fleetGroups)
	for _, client := range filler.clients {
		client.Close()
	}
	return fake.ListenAddrs()
}

// delayed puts a proxy before the brokers, which holds back each reply while the fleet is slow.
func (f *fleetRig) delayed(brokers []string) []string {
	proxy := apitest.NewProxy(f.t, brokers)
	for key := range kmsg.Key(kmsg.MaxKey) {
		proxy.Rewrite(key, func(kmsg.Response) {
			if f.slow.Load() {
				time.Sleep(slowReply)
			}
		})
	}
	return proxy.Brokers
}

func (f *fleetRig) startReplicas() {
	f.replicas = []*apitest.Service{apitest.Start(f.t, f.options), apitest.Start(f.t, f.options)}
}

// noteEveryTopic gives each topic an owner and a file, as a manifest would, straight in the tables.
func (f *fleetRig) noteEveryTopic() {
	_, err := f.db.Exec(f.t.Context(), `
		CREATE TEMP TABLE known AS SELECT cluster, baseline_of AS cluster_id, b.name, state ->> 'id' AS id, split_part(b.name, '.', 1) AS team
			FROM topic_baselines b JOIN clusters c ON c.name = b.cluster;
		INSERT INTO topic_metadata (cluster, cluster_id, topic_id, metadata) SELECT cluster_id, cluster_id, id, jsonb_build_object('owner', team) FROM known;
		INSERT INTO topic_sources SELECT cluster_id, id, name, cluster, 'pipeline', team || '.yaml', '{}', false, now(), 0 FROM known;
		ANALYZE`)
	must(f.t, err)
}

// await asks only once a second, since each question is a scrape that takes the replicas' time.
func (f *fleetRig) await(what string, holds func() bool) {
	for deadline := time.Now().Add(10 * time.Minute); !holds(); time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			f.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (f *fleetRig) get(path, phrase string) func() {
	return func() { call(f.t, f.replicas[0], apitest.Admin, http.MethodGet, path, "", phrase) }
}

// samples returns the values of the metrics whose lines start with the text, of one replica after the other.
func (f *fleetRig) samples(start string) (values []float64) {
	for _, replica := range f.replicas {
		for line := range strings.Lines(replica.Admin.AtRoot().Get("/metrics").Want(http.StatusOK).Body) {
			if strings.HasPrefix(line, start) {
				value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
				must(f.t, err)
				values = append(values, value)
			}
		}
	}
	return values
}

// refreshes counts those of both replicas, by a request that each sends once.
func (f *fleetRig) refreshes() (count float64) {
	for _, value := range f.samples(`topicgate_kafka_requests_total{api="DescribeLogDirs"`) {
		count += value
	}
	return count
}

func (f *fleetRig) warnings() (count int) {
	for _, replica := range f.replicas {
		for line := range strings.Lines(replica.Log()) {
			if strings.Contains(line, `"level":"WARN"`) && strings.Contains(line, `"cluster":`) {
				f.t.Log(strings.TrimSpace(line))
				count++
			}
		}
	}
	return count
}

func (f *fleetRig) number(query string) (value float64) {
	must(f.t, f.db.QueryRow(f.t.Context(), query).Scan(&value))
	return value
}

// fleetCounters only ever grow.
type fleetCounters struct {
	processor     []float64 // seconds, by replica
	refreshes     float64
	transactions  float64
	rowsRead      float64
	topicRowsRead float64
	rowsWritten   float64
}

func (f *fleetRig) counters() fleetCounters {
	const rowsRead = `SELECT sum(seq_tup_read + (SELECT coalesce(sum(idx_tup_read), 0) FROM pg_stat_user_indexes i WHERE i.relid = t.relid))
		FROM pg_stat_user_tables t`
	return fleetCounters{
		processor:     f.samples("process_cpu_seconds_total"),
		refreshes:     f.refreshes(),
		transactions:  f.number(`SELECT xact_commit + xact_rollback FROM pg_stat_database WHERE datname = current_database()`),
		rowsRead:      f.number(rowsRead),
		topicRowsRead: f.number(rowsRead + ` WHERE relname ~ '^(topic_|open_|acl_baselines|movements)'`),
		rowsWritten:   f.number(`SELECT sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_user_tables`),
	}
}
