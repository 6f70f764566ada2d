package store_test

import (
	"fmt"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/store"
)

func (db database) topicsListed() (count int) {
	db.t.Helper()
	must(db.t, db.connect().QueryRow(db.t.Context(), `SELECT count(*) FROM history_topics`).Scan(&count))
	return count
}

func TestReplicasListEveryTopicOfALongHistory(t *testing.T) {
	t.Parallel()
	const events = 5100 // more than one statement lists
	db := migrated(t)
	db.transact(func(tx *store.Tx) error {
		for i := range events {
			tx.Record(change.Event{Type: change.TopicUpdated, Cluster: "prod", Topics: []string{fmt.Sprint("t", i), "shared"}})
		}
		return nil
	})
	together(t, 3, func(int) error { return db.ListHistoryTopics(t.Context()) })
	requireEqual(t, "topics", db.topicsListed(), events+1)
	requireEqual(t, "fault", db.verify(change.Link{}).Fault, nil)
}

func TestTheUpgradeListsTheTopicsOfEarlierEvents(t *testing.T) {
	t.Parallel()
	db := atSchema(t, 21)
	db.run(`INSERT INTO history_terms VALUES ('field:owner', 1), ('topic:', 1), ('topic:a', 1), ('topic:a', 2), ('topic:~b', 2), ('zone:c', 2);
		UPDATE history_head SET position = 2`)
	must(t, db.Migrate(t.Context()))
	var names []string
	var position int
	must(t, db.connect().QueryRow(t.Context(), `SELECT ARRAY(SELECT name FROM history_topics ORDER BY name), position FROM history_topics_head`).Scan(&names, &position))
	requireEqual(t, "topics", names, []string{"", "a", "~b"})
	requireEqual(t, "position", position, 2)
}
