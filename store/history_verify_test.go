package store_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/store"
)

func (db database) appendEvents(count int) error {
	return db.Transact(db.t.Context(), func(tx *store.Tx) error {
		for i := range count {
			tx.Record(change.Event{
				Type: change.TopicUpdated, Actor: "alice", Cluster: "prod", ChangeID: "chg_1", Summary: "é <\"\\> \u2028",
				Topics: []string{fmt.Sprint("b", i), "", "A"}, Diff: []change.Diff{{Field: "labels.é"}, {Field: "labels.Z"}},
			}, change.Event{Type: change.TokenCreated})
		}
		return nil
	})
}

func (db database) verify(earlier change.Link) change.Verification {
	db.t.Helper()
	v, err := db.VerifyHistory(db.t.Context(), earlier)
	must(db.t, err)
	return v
}

func TestEveryEditOfTheHistoryIsFound(t *testing.T) {
	db := migrated(t)
	must(t, db.appendEvents(3))
	must(t, db.ListHistoryTopics(t.Context()))
	head := db.verify(change.Link{})
	if head.Fault != nil || head.Position != 6 || db.verify(head.Link) != head {
		t.Fatalf("an untouched history: %+v, %+v", head, head.Fault)
	}
	conn, err := pgx.Connect(t.Context(), db.url)
	must(t, err)
	defer func() { _ = conn.Close(t.Context()) }()
	run := func(sql string) {
		t.Helper()
		_, err := conn.Exec(t.Context(), sql)
		must(t, err)
	}
	run(`CREATE TABLE a AS TABLE history; CREATE TABLE b AS TABLE history_terms; CREATE TABLE c AS TABLE history_head; CREATE TABLE d AS TABLE history_topics`)

	const (
		forge   = `UPDATE history SET payload = replace(payload, 'alice', 'bob'), actor = replace(actor, 'alice', 'bob') WHERE position = %d;`
		rehash  = `UPDATE history h SET hash = 'sha256:' || encode(sha256(convert_to((SELECT hash FROM history WHERE position = h.position - 1) || E'\n' || payload, 'UTF8')), 'hex') WHERE position = %d;`
		fitHead = `UPDATE history_head SET (position, hash) = (SELECT position, hash FROM history ORDER BY position DESC LIMIT 1);`
	)
	third := func(set string) string { return "UPDATE history SET " + set + " WHERE position = 3" }
	for _, c := range []struct {
		edit      string
		position  int64
		reason    string
		needsHead bool // the chain is sound in itself
	}{
		{fmt.Sprintf(forge, 3), 3, "does not match its hash", false},
		{fmt.Sprintf(forge+rehash, 3, 3), 4, "does not match its hash", false},
		{third("payload = payload || ' '"), 3, "does not match its hash", false},
		{third("payload = 'no JSON'"), 3, "does not match its hash", false},
		{third("hash = ''"), 3, "does not match its hash", false},
		{third("at = at + '1 microsecond'"), 3, "history.at", false},
		{third("at = 'infinity'"), 3, "history.at", false},
		{third("type = 'topic.created'"), 3, "history.type", false},
		{third("actor = ''"), 3, "history.actor", false},
		{third("cluster = 'test'"), 3, "history.cluster", false},
		{third("change_id = 'chg_2'"), 3, "history.change_id", false},
		{third("topics = topics || '{secret}'"), 3, "history.topics", false},
		{third("topics[2] = NULL"), 3, "history.topics", false},
		{third("topics = ARRAY[topics]"), 3, "history.topics", false},
		{third("resources = '{group:theirs}'"), 3, "history.resources", false},
		{third("resources = '{}'"), 3, "history.resources", false},
		{"DELETE FROM history_terms WHERE position = 3 AND term = 'topic:A'", 3, "history_terms", false},
		{"INSERT INTO history_terms VALUES ('field:owner', 4)", 4, "history_terms", false},
		{"DELETE FROM history_topics WHERE name = 'b1'", 3, "history_topics", false},
		{"DELETE FROM history WHERE position = 1", 1, "is missing", false},
		{"DELETE FROM history WHERE position = 3", 3, "is missing", false},
		{"DELETE FROM history WHERE position = 6", 6, "cut off", false},
		{"DELETE FROM history", 1, "cut off", false},
		{third("position = 0") + "; UPDATE history SET position = 3 WHERE position = 5; UPDATE history SET position = 5 WHERE position = 0", 3, "holds event 5", false},
		{"INSERT INTO history SELECT -1, at, type, actor, cluster, change_id, topics, payload, hash FROM a LIMIT 1", -1, "has been added", false},
		{"UPDATE history_head SET position = 4", 5, "rows were added", false},
		{"UPDATE history_head SET hash = ''", 6, "than the head", false},
		{"DELETE FROM history_head", 7, "history_head is missing", false},
		{"DELETE FROM history WHERE position > 4;" + fitHead, 5, "before the given position 6", true},
		{fmt.Sprintf(forge+rehash+rehash, 5, 5, 6) + fitHead, 6, "rewritten", true},
	} {
		run(c.edit)
		if fault := db.verify(head.Link).Fault; fault == nil || fault.Position != c.position || !strings.Contains(fault.Reason, c.reason) {
			t.Errorf("%s: got %+v, want %q at %d", c.edit, fault, c.reason, c.position)
		}
		if fault := db.verify(change.Link{}).Fault; (fault == nil) != c.needsHead {
			t.Errorf("%s, without an earlier head: got %+v", c.edit, fault)
		}
		run(`DELETE FROM history; DELETE FROM history_terms; DELETE FROM history_head; DELETE FROM history_topics;
			INSERT INTO history TABLE a; INSERT INTO history_terms TABLE b; INSERT INTO history_head TABLE c; INSERT INTO history_topics TABLE d`)
	}

	run(`INSERT INTO topicgate_migrations (version_id, is_applied) VALUES (9999, true)`)
	if err := db.CheckSchema(t.Context()); err == nil || !strings.Contains(err.Error(), "newer release") {
		t.Errorf("a newer schema: %v", err)
	}
	if err := open(t, testenv.Database(t)).CheckSchema(t.Context()); err == nil || !strings.Contains(err.Error(), "no Topicgate history") {
		t.Errorf("an empty database: %v", err)
	}
}

func TestAGrowingHistoryVerifies(t *testing.T) {
	db := migrated(t)
	must(t, db.CheckSchema(t.Context()))
	if v := db.verify(change.Link{}); v != (change.Verification{}) {
		t.Errorf("an empty history: %+v", v)
	}
	must(t, db.appendEvents(500)) // ends where a read does
	if v := db.verify(change.Link{}); v.Fault != nil || v.Position != 1000 {
		t.Errorf("got %+v, %+v", v, v.Fault)
	}
	var last change.Verification
	together(t, 2, func(i int) (err error) {
		for round := 0; round < 10 && err == nil; round++ {
			if i == 0 {
				err = db.appendEvents(3)
			} else if last, err = db.VerifyHistory(t.Context(), last.Link); last.Fault != nil {
				t.Error(last.Fault.Reason)
			}
		}
		return err
	})
}

func BenchmarkVerifying100000Events(b *testing.B) {
	db, err := store.Open(testenv.Database(b))
	if err != nil {
		b.Fatal(err)
	}
	defer db.Close()
	err = db.Migrate(b.Context())
	for batch := 0; batch < 100 && err == nil; batch++ {
		err = db.Transact(b.Context(), func(tx *store.Tx) error {
			for i := range 1000 {
				tx.Record(change.Event{Type: change.TopicUpdated, Cluster: "prod", Topics: []string{fmt.Sprint("t", i)}, Diff: []change.Diff{{Field: "owner"}}})
			}
			return nil
		})
	}
	for b.Loop() {
		if v, verifyErr := db.VerifyHistory(b.Context(), change.Link{}); err != nil || verifyErr != nil || v.Position != 100_000 {
			b.Fatal(v, err, verifyErr)
		}
	}
}
