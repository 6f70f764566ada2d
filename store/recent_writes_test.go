package store_test

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/store"
)

var prodCluster = store.Cluster{Name: "prod", ID: "K1"}

// copies follows the cluster "prod".
type copies struct {
	db       database
	topics   int
	observed store.ObservedCopy
	notes    store.NotesCopy
}

// newCopies gives each topic a baseline, a finding, an owner, a class and a file, and reads them all.
func newCopies(t *testing.T, topics int) *copies {
	db := migrated(t)
	c := &copies{db: db, topics: topics}
	must(t, db.RegisterClusters(t.Context(), []string{"prod"}))
	db.transact(func(tx *store.Tx) error { return tx.StartBaselines(t.Context(), "prod", "K1") })
	all := make([]int, topics)
	for i := range all {
		all[i] = i
	}
	c.write("first", all...)
	db.record(store.File{Cluster: prodCluster, Subject: "ci", Source: "a.yaml"}, listingOf(topics))
	c.update()
	return c
}

func baselineOf(text string) *cluster.Baseline { return &cluster.Baseline{ID: text} }

// write puts the text into all that is kept about the topics, but their files.
func (c *copies) write(text string, topics ...int) {
	c.db.transact(func(tx *store.Tx) error { return c.writeIn(tx, text, topics) })
}

func (c *copies) writeIn(tx *store.Tx, text string, topics []int) error {
	ctx := c.db.t.Context()
	baselines, metadata, classes := map[string]*cluster.Baseline{}, map[string]cluster.Metadata{}, map[string]cluster.Class{}
	var findings []change.Finding
	for _, i := range topics {
		name, id := fmt.Sprint("t", i), fmt.Sprint("id", i)
		baselines[name] = baselineOf(text)
		metadata[id] = cluster.Metadata{Owner: text}
		classes[id] = cluster.Class{Kind: "schemas", Application: text}
		onConnector := change.ConnectorRef{Cluster: "etl", Name: name}.Ref()
		findings = append(findings, change.Finding{Code: "a", Topic: name, Message: text}, change.Finding{Code: "b", Resource: &onConnector, Message: text})
	}
	return errors.Join(
		tx.SaveBaselines(ctx, "prod", baselines),
		tx.SaveFindings(ctx, "prod", findings, findings),
		tx.SaveMetadata(ctx, prodCluster, metadata),
		tx.SaveClasses(ctx, prodCluster, classes),
	)
}

func (c *copies) bareTopics() []cluster.Topic {
	topics := make([]cluster.Topic, c.topics)
	for i := range topics {
		topics[i] = cluster.Topic{Name: fmt.Sprint("t", i), ID: fmt.Sprint("id", i)}
	}
	return topics
}

// update brings both copies up to date. It returns the topics with their notes, and how many rows about topics PostgreSQL read.
func (c *copies) update() (topics []cluster.Topic, rowsRead int) {
	t := c.db.t
	t.Helper()
	topics = c.bareTopics()
	c.db.transact(func(tx *store.Tx) error {
		before := tx.RowsReadAboutTopics(t)
		must(t, c.observed.Update(t.Context(), tx.Queries, "prod"))
		must(t, c.notes.Fill(t.Context(), tx.Queries, prodCluster, topics))
		_, err := tx.BrokerMemory(t.Context(), prodCluster)
		rowsRead = tx.RowsReadAboutTopics(t) - before
		return err
	})
	return topics, rowsRead
}

// requireTrue sets the copies against plain reads of the tables.
func (c *copies) requireTrue(when string) {
	t := c.db.t
	t.Helper()
	got, _ := c.update()
	want := c.bareTopics()
	var ids, names []string
	for _, topic := range want {
		ids = append(ids, topic.ID)
	}
	for i := range c.topics + 1 { // one may be hidden
		names = append(names, fmt.Sprint("t", i))
	}
	notes, err := c.db.NotesOn(t.Context(), prodCluster, ids)
	must(t, err)
	files, err := c.db.FilesOf(t.Context(), prodCluster, ids)
	must(t, err)
	for i, id := range ids {
		want[i].Metadata, want[i].File = notes[id].Metadata, files[id]
		if class := notes[id].Class; class != nil {
			want[i].Class = *class
		}
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("%s: got %+v, want %+v", when, got[i], want[i])
		}
	}
	baselines, err := c.db.Baselines(t.Context(), "prod", names)
	must(t, err)
	requireEqual(t, when+", topics", slices.Sorted(c.observed.Topics()), slices.Sorted(maps.Keys(baselines)))
	for name, baseline := range baselines {
		if !c.observed.HasBaseline(name, baseline) || c.observed.HasBaseline(name, baselineOf("another")) {
			t.Fatalf("%s: the baseline of %s is not %+v", when, name, baseline)
		}
	}
	open, err := c.db.OpenFindings(t.Context(), "prod")
	must(t, err)
	if !reflect.DeepEqual(c.observed.OpenFindings(), open) {
		t.Fatalf("%s: got the findings %+v, want %+v", when, c.observed.OpenFindings(), open)
	}
}

func TestNoRowIsReadForATopicThatDidNotChange(t *testing.T) {
	t.Parallel()
	c := newCopies(t, 1200) // more than one write lists
	c.db.run(`ANALYZE`)
	c.requireTrue("at first")
	if _, rows := c.update(); rows != 0 {
		t.Errorf("%d rows were read at rest", rows)
	}
	for round := range 30 { // enough for old writes to leave the list
		c.write(fmt.Sprint("round ", round), round)
		// Each of the six tables has one row of the topic, and its index may still have the row before.
		if topics, rows := c.update(); rows == 0 || rows > 12 || topics[round].Metadata.Owner != fmt.Sprint("round ", round) {
			t.Fatalf("%d rows were read for one topic, which is now %+v", rows, topics[round])
		}
	}
	c.requireTrue("at last")
}

func TestCopiesFollowEveryKindOfWrite(t *testing.T) {
	t.Parallel()
	c, ctx := newCopies(t, 5), t.Context()
	inTx := func(work func(*store.Tx) error) func() { return func() { c.db.transact(work) } }
	applying := newChange("chg_1", change.Applying, "t3")
	applying.Plan.ClusterID = "K1"
	for _, step := range []struct {
		name string
		do   func()
	}{
		{"a deletion", inTx(func(tx *store.Tx) error {
			return errors.Join(tx.SaveBaselines(ctx, "prod", map[string]*cluster.Baseline{"t0": nil}), tx.ForgetNotes(ctx, prodCluster, []string{"id0"}))
		})},
		{"resolved findings", inTx(func(tx *store.Tx) error { return tx.SaveFindings(ctx, "prod", nil, c.observed.OpenFindings()[3:7]) })},
		{"a release", inTx(func(tx *store.Tx) error {
			_, err := tx.ReleaseTopic(ctx, prodCluster, "id1")
			return err
		})},
		{"a file being applied", inTx(func(tx *store.Tx) error {
			return errors.Join(tx.InsertChange(ctx, &applying, applying.Topics, time.Hour), tx.SaveListing(ctx, applying.ID, change.Listing{}))
		})},
		{"its failure", func() { c.db.run(`UPDATE changes SET state = 'failed'`) }},
		{"a note of schema 11", func() { c.db.run(`INSERT INTO topic_metadata VALUES ('prod', 'id0', '{"owner": "old"}')`) }},
		{"notes on a topic that is hidden", func() { c.write("hidden", 5) }},
		{"nothing", func() {}},
		{"its showing", func() { c.topics = 6 }},
		{"more writes than are listed", func() {
			c.write("missed", 1)
			for i := range 70 {
				c.write(fmt.Sprint(i), 2)
			}
		}},
		{"another Kafka cluster under the name", inTx(func(tx *store.Tx) error { return tx.StartBaselines(ctx, "prod", "K2") })},
		{"the first one again", inTx(func(tx *store.Tx) error { return tx.InheritBaselines(ctx, prodCluster, []string{"first"}, time.Now()) })},
	} {
		step.do()
		c.requireTrue("after " + step.name)
	}
}

func TestCopiesForgetWhatARestoreTakesBack(t *testing.T) {
	t.Parallel()
	c := newCopies(t, 3)
	var backup, restore string
	for _, table := range []string{"recent_writes", "topic_baselines", "open_findings", "open_resource_findings", "topic_metadata", "topic_classes"} {
		backup += fmt.Sprintf("CREATE TABLE saved_%[1]s AS TABLE %[1]s;", table)
		restore += fmt.Sprintf(`ALTER TABLE %[1]s DISABLE TRIGGER USER; DELETE FROM %[1]s;
			INSERT INTO %[1]s OVERRIDING SYSTEM VALUE TABLE saved_%[1]s; ALTER TABLE %[1]s ENABLE TRIGGER USER;`, table)
	}
	restore += `SELECT setval('recent_writes_id_seq', max(id)) FROM recent_writes`
	c.db.run(backup)

	c.write("lost", 0)
	c.requireTrue("before the restore")
	c.db.run(restore)
	c.requireTrue("after the restore")

	c.write("lost", 0)
	c.requireTrue("before the second restore")
	c.db.run(restore)
	c.write("under the same ids", 1)
	c.requireTrue("after a restore and as many other writes")
}

func TestAWriteThatCommitsLateIsFollowedAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	c := newCopies(t, 3)
	for _, meanwhile := range []int{1, 70} {
		late, err := c.db.connect().Begin(t.Context())
		must(t, err)
		_, err = late.Exec(t.Context(), `UPDATE topic_metadata SET metadata = jsonb_build_object('owner', $1::text) WHERE topic_id = 'id0'`, fmt.Sprint(meanwhile))
		must(t, err)
		for i := range meanwhile {
			c.write(fmt.Sprint(i), 1)
		}
		c.requireTrue("before the commit")
		must(t, late.Commit(t.Context()))
		c.requireTrue("after the commit")
	}
	c.write("last", 2)
	var listed int
	must(t, c.db.connect().QueryRow(t.Context(), `SELECT count(*) FROM recent_writes WHERE subject = 'notes:K1'`).Scan(&listed))
	requireEqual(t, "writes listed", listed, 64)
}

func TestTheUpgradeDoesNotDeadlockWithAnOlderReplica(t *testing.T) {
	t.Parallel()
	db := atSchema(t, 21)
	older, err := db.connect().Begin(t.Context())
	must(t, err)
	_, err = older.Exec(t.Context(), `DELETE FROM open_findings`) // the last table that the upgrade locks
	must(t, err)
	upgraded := make(chan error, 1)
	go func() { upgraded <- db.Migrate(t.Context()) }()
	testenv.Eventually(t, "the upgrade to wait", func() (waits bool) {
		must(t, older.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid)))`).Scan(&waits))
		return waits
	})
	_, err = older.Exec(t.Context(), `DELETE FROM topic_baselines`) // and the first
	must(t, err)
	must(t, older.Commit(t.Context()))
	must(t, <-upgraded)
}
