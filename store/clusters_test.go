package store_test

import (
	"database/sql"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/pressly/goose/v3"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/migrations"
	"github.com/topicgate/topicgate/store"
)

// atSchema11 returns a database as the release that went by names left it.
func atSchema11(t *testing.T) database {
	db := atSchema(t, 11)
	// The Kafka cluster K1 was named "first", and then "prod". Before that, "prod" stood for K0.
	db.run(`INSERT INTO clusters (name, baseline_of, observed_at) VALUES ('first', 'K1', '2020-01-01'), ('prod', 'K1', '2021-01-01'), ('staging', 'K2', '2021-01-01');
		INSERT INTO topic_baselines VALUES ('first', 'a', '', '{"id": "A"}'), ('prod', 'a', '', '{"id": "A"}'), ('staging', 'a', '', '{"id": "A"}')`)
	return db
}

func atSchema(t *testing.T, version int64) database {
	url := testenv.Database(t)
	conn, err := sql.Open("pgx", url)
	must(t, err)
	defer conn.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, conn, migrations.FS, goose.WithTableName("topicgate_migrations"))
	must(t, err)
	_, err = provider.UpTo(t.Context(), version)
	must(t, err)
	return open(t, url)
}

// fileAsSchema11 stores a change in the columns that the release of that schema wrote.
func (db database) fileAsSchema11(c change.Change) change.Change {
	db.t.Helper()
	_, err := db.connect().Exec(db.t.Context(), `INSERT INTO changes (id, cluster, state, summary, requested_by, via, reason, source, overrides,
			break_glass, digest, risk, approvals_required, topics, locks, findings, plan_version, plan, created_at, expires_at)
		VALUES ($1, $2, $3, '', 'alice', '', '', '', '{}', false, '', 'low', 0, $4, $4, '[]', 1, $5, now(), now() + interval '1 hour')`,
		c.ID, c.Cluster, c.State, c.Topics, c.Plan)
	must(db.t, err)
	return c
}

func (db database) run(statements string) {
	db.t.Helper()
	_, err := db.connect().Exec(db.t.Context(), statements)
	must(db.t, err)
}

func requireEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestNotesOfSchema11FollowTheClusterID(t *testing.T) {
	t.Parallel()
	db := atSchema11(t)
	db.run(`INSERT INTO topic_metadata VALUES
			('first', 'A', '{"owner": "earlier", "kind": "connect-offsets", "labels": {"tier": "1"}}'),
			('prod', 'A', '{"owner": "later", "labels": {"pii": "no"}}'),
			('prod', 'OF-K0', '{"owner": "k0"}'),
			('staging', 'A', '{"owner": "staging"}');
		INSERT INTO topic_classes VALUES ('first', 'A', '{"kind": "schemas"}')`)
	must(t, db.Migrate(t.Context()))
	renamed := store.Cluster{Name: "renamed", ID: "K1"}
	notes := func(c store.Cluster, id string) store.Notes {
		byID, err := db.NotesOn(t.Context(), c, []string{id})
		must(t, err)
		return byID[id]
	}
	save := func(id string, metadata cluster.Metadata) {
		db.transact(func(tx *store.Tx) error {
			return tx.SaveMetadata(t.Context(), renamed, map[string]cluster.Metadata{id: metadata})
		})
	}

	requireEqual(t, "the notes of two earlier names", notes(renamed, "A"), store.Notes{
		Metadata: cluster.Metadata{Owner: "later", Kind: cluster.ConnectOffsets, Labels: map[string]string{"tier": "1", "pii": "no"}},
		Class:    &cluster.Class{Kind: "schemas"},
	})
	requireEqual(t, "a name's own owner", notes(store.Cluster{Name: "first", ID: "K1"}, "A").Metadata.Owner, "earlier")
	requireEqual(t, "a cluster that its name had left", notes(store.Cluster{Name: "back", ID: "K0"}, "OF-K0").Metadata.Owner, "k0")
	save("A", cluster.Metadata{Owner: "new"})
	requireEqual(t, "after a write", notes(store.Cluster{Name: "first", ID: "K1"}, "A").Metadata, cluster.Metadata{Owner: "new"})
	save("A", cluster.Metadata{})
	db.transact(func(tx *store.Tx) error { return tx.ForgetNotes(t.Context(), renamed, []string{"A"}) })
	requireEqual(t, "after the topic's end", notes(renamed, "A"), store.Notes{})
	requireEqual(t, "another cluster's topic with that id", notes(store.Cluster{Name: "prod", ID: "K2"}, "A").Metadata.Owner, "staging")

	// A replica of schema 11 that still runs reads and writes in this way.
	save("B", cluster.Metadata{Kind: cluster.ConnectConfigs})
	var kind string
	must(t, db.connect().QueryRow(t.Context(), `SELECT metadata ->> 'kind' FROM topic_metadata WHERE cluster = 'prod' AND topic_id = 'B'`).Scan(&kind))
	requireEqual(t, "the kind that it reads", kind, "connect-configs")
	db.run(`INSERT INTO topic_metadata SELECT 'prod', key, value FROM jsonb_each('{"B": {"owner": "b"}, "C": {"owner": "c"}}')
		ON CONFLICT (cluster, topic_id) DO UPDATE SET metadata = excluded.metadata`)
	requireEqual(t, "what it wrote", []cluster.Metadata{notes(renamed, "B").Metadata, notes(renamed, "C").Metadata}, []cluster.Metadata{{Owner: "b"}, {Owner: "c"}})
}

// moveOnK1 is a change that takes the lock "move". Its plan holds what PostgreSQL's JSON operators refuse.
func moveOnK1(id, name string) change.Change {
	c := newChange(id, change.Approved, "move")
	c.Cluster, c.Plan.ClusterID, c.Plan.Actions[0].Group = name, "K1", "\x00"
	return c
}

func TestLocksAndRatesOfSchema11FollowTheClusterID(t *testing.T) {
	t.Parallel()
	db := atSchema11(t)
	running := db.fileAsSchema11(moveOnK1("running", "prod"))
	db.run(`UPDATE changes SET state = 'applying', lease_until = now() - interval '1 minute';
		INSERT INTO change_locks VALUES ('prod', 'move', 'running');
		INSERT INTO leftover_rates (cluster, rates) VALUES ('first', '{"broker": 1}'), ('prod', '{"broker": 2}')`)
	open, err := db.OpenChangesOutside(t.Context(), []string{"renamed"})
	must(t, err)
	requireEqual(t, "open before the migration", open, []store.OpenChange{{ID: "running", Cluster: "prod", State: change.Applying}})
	must(t, db.Migrate(t.Context()))

	leftovers, err := db.AllLeftovers(t.Context())
	must(t, err)
	requireEqual(t, "leftovers", leftovers, []store.Leftovers{{ClusterKey: "prod", ClusterID: "K1", Rates: []change.RateChange{{Broker: 1}, {Broker: 2}}}})

	db.file(moveOnK1("next", "renamed"), time.Hour)
	claimed := func(claim store.Claim, _ bool, err error) store.Claim {
		must(t, err)
		return claim
	}
	names := []string{"renamed"}
	requireEqual(t, "while the old name holds the lock", claimed(db.Claim(t.Context(), names, time.Hour)), store.Claim{})
	requireEqual(t, "while its own replicas may be back", claimed(db.ClaimStranded(t.Context(), names, []string{"K1"}, time.Hour)), store.Claim{})
	requireEqual(t, "for another cluster", claimed(db.ClaimStranded(t.Context(), names, []string{"K2"}, time.Minute)), store.Claim{})
	requireEqual(t, "the stranded change", claimed(db.ClaimStranded(t.Context(), names, []string{"K1"}, time.Minute)),
		store.Claim{ChangeID: "running", Cluster: "prod", Attempt: 1, ClusterID: "K1", ClusterKey: "prod"})
	db.end(running, change.Applied)
	requireEqual(t, "afterwards", claimed(db.Claim(t.Context(), names, time.Hour)),
		store.Claim{ChangeID: "next", Cluster: "renamed", Attempt: 1, ClusterID: "K1", ClusterKey: "prod"})
}

func TestLocksOfSchema11HoldUnderANameThatIsNotTheKey(t *testing.T) {
	t.Parallel()
	db := atSchema11(t)
	running := db.fileAsSchema11(moveOnK1("running", "first"))
	db.run(`UPDATE changes SET state = 'applying', lease_until = now() + interval '1 hour'; INSERT INTO change_locks VALUES ('first', 'move', 'running')`)
	must(t, db.Migrate(t.Context()))
	db.file(moveOnK1("next", "first"), time.Hour)
	claimed := func() bool {
		_, found, err := db.Claim(t.Context(), []string{"first"}, time.Hour)
		must(t, err)
		return found
	}
	requireEqual(t, "claimed while the lock is held", claimed(), false)
	db.end(running, change.Applied)
	requireEqual(t, "claimed afterwards", claimed(), true)
	var holder string
	must(t, db.connect().QueryRow(t.Context(), `SELECT change_id FROM change_locks WHERE cluster = 'first'`).Scan(&holder))
	requireEqual(t, "the holder that a replica of schema 11 sees", holder, "next")
}

func TestStepsAndProgressTakeOffsetsThatHoldANul(t *testing.T) {
	t.Parallel()
	db := migrated(t)
	c := db.file(moveOnK1("running", "prod"), time.Hour)
	db.run(`UPDATE changes SET state = 'applying'`)
	offsets := []cluster.ConnectorOffset{{Partition: []byte(`{"file":"a\u0000\\u0000"}`), Offset: []byte(`{"at":1}`)}}
	steps := []change.Step{{State: change.StepApplying, Tries: 1, Saved: &change.Saved{Offsets: offsets, Moved: 2}}}
	db.transact(func(tx *store.Tx) error { return tx.SaveSteps(t.Context(), c.ID, steps) })
	stored, _, err := db.Change(t.Context(), c.ID)
	must(t, err)
	requireEqual(t, "steps", stored.Steps, steps)
	progress, err := db.Progress(t.Context())
	must(t, err)
	requireEqual(t, "progress", progress[0].Done, 2)
}
