package store_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/store"
)

func listingOf(n int) change.Listing {
	var listing change.Listing
	for i := range n {
		wants := cluster.Wants{Fields: change.Fields{"configs.retention.ms": new("86400000"), "owner": nil}}
		listing.Topics = append(listing.Topics, change.Listed{Name: fmt.Sprint("t", i), ID: fmt.Sprint("id", i), Wants: wants})
	}
	return listing
}

func (db database) record(f store.File, listing change.Listing) {
	db.t.Helper()
	db.transact(func(tx *store.Tx) error {
		waiting, err := tx.WaitingListings(db.t.Context(), f)
		if err != nil {
			return err
		}
		return tx.RecordListing(db.t.Context(), f, listing, waiting)
	})
}

func TestAFileAtRestNeitherWritesNorLocksARow(t *testing.T) {
	db := migrated(t)
	conn, err := pgx.Connect(t.Context(), db.url)
	must(t, err)
	defer conn.Close(t.Context())
	rowVersions := func() (digest string) {
		must(t, conn.QueryRow(t.Context(), `SELECT md5(string_agg(v, ' ' ORDER BY v)) FROM (
			SELECT concat(ctid, xmin, xmax) FROM topic_sources UNION ALL
			SELECT concat(ctid, xmin, xmax) FROM source_versions UNION ALL
			SELECT concat(ctid, xmin, xmax) FROM history_head) AS rows (v)`).Scan(&digest))
		return digest
	}
	file := store.File{Cluster: store.Cluster{Name: "prod", ID: "one"}, Subject: "service:ci", Source: "topics.yaml"}
	listing := listingOf(1000)
	db.record(file, listing)
	before := rowVersions()
	db.record(file, listing)
	if rowVersions() != before {
		t.Error("the same listing has written or locked a row")
	}

	listing.Topics[7].Wants.Exact.Configs = true
	db.record(file, listing)
	writes, err := db.WritesSince(t.Context(), file.Cluster, store.Head{Sources: 1})
	must(t, err)
	if fmt.Sprint(writes.Topics) != "[t7]" {
		t.Errorf("after an edit of t7, these were written: %v", writes.Topics)
	}
}

func TestAFileHoldsNoTopicOfAnotherClusterWithTheSameID(t *testing.T) {
	db := migrated(t)
	must(t, db.RegisterClusters(t.Context(), []string{"prod", "renamed", "staging"}))
	file := store.File{Cluster: store.Cluster{Name: "prod", ID: "shared"}, Subject: "service:ci", Source: "topics.yaml"}
	db.record(file, listingOf(1))
	db.transact(func(tx *store.Tx) error {
		return tx.SaveBaselines(t.Context(), "renamed", map[string]*cluster.Baseline{"t0": {ID: "id0"}})
	})
	for name, want := range map[string]string{"prod": "[t0]", "renamed": "[t0]", "staging": "[]"} {
		file.Cluster.Name = name
		held, err := db.TopicsHeld(t.Context(), file)
		must(t, err)
		if fmt.Sprint(held) != want {
			t.Errorf("under the name %s the file holds %v, want %s", name, held, want)
		}
	}
}

func TestTheListingOfAnEndedChangeGoesThoughItsFileIsNeverPostedAgain(t *testing.T) {
	db := migrated(t)
	for _, state := range []change.State{change.Pending, change.Rejected, change.Failed} {
		c := newChange(string(state), state, "a")
		c.Source = "branch/" + string(state)
		db.file(c, time.Hour)
		db.transact(func(tx *store.Tx) error { return tx.SaveListing(t.Context(), c.ID, listingOf(1)) })
	}
	db.record(store.File{Cluster: store.Cluster{Name: "prod", ID: "one"}, Subject: "service:ci", Source: "topics.yaml"}, listingOf(1))
	var kept string
	must(t, db.connect().QueryRow(t.Context(), `SELECT string_agg(change_id, ' ') FROM change_listings`).Scan(&kept))
	if kept != "pending" {
		t.Errorf("these changes have a listing: %s", kept)
	}
}
