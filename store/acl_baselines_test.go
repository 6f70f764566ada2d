package store_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/store"
)

func readerOf(topic string) []acl.Entry {
	return []acl.Entry{{Resource: acl.Named(acl.Topic, topic), Principal: "User:a", Host: acl.Any, Operation: acl.Read, Permission: acl.Allow}}
}

func TestOwnStepsMoveTheBaselineUnderEveryNameOfTheCluster(t *testing.T) {
	db, ctx := migrated(t), t.Context()
	for _, seen := range []struct{ name, clusterID, topicID string }{{"prod", "x", "1"}, {"old", "x", "1"}, {"twin", "x", "2"}, {"test", "y", "3"}} {
		must(t, db.RegisterClusters(ctx, []string{seen.name}))
		db.transact(func(tx *store.Tx) error {
			must(t, tx.StartBaselines(ctx, seen.name, seen.clusterID))
			must(t, tx.SaveBaselines(ctx, seen.name, map[string]*cluster.Baseline{"orders": {ID: seen.topicID}}))
			return tx.StartACLBaseline(ctx, store.Cluster{Name: seen.name, ID: seen.clusterID}, readerOf("before"), time.Now())
		})
	}
	db.transact(func(tx *store.Tx) error {
		return tx.SaveACLs(ctx, store.Cluster{Name: "prod", ID: "x"}, []acl.Update{
			{Create: readerOf("brief"), Delete: readerOf("before")},
			{Create: readerOf("after"), Delete: readerOf("brief")},
		})
	})
	for name, topic := range map[string]string{"prod": "after", "old": "after", "twin": "before", "test": "before"} {
		baseline, err := db.ACLBaseline(ctx, name)
		must(t, err)
		if diff := cmp.Diff(readerOf(topic), baseline.Entries()); diff != "" {
			t.Errorf("under %s: %s", name, diff)
		}
	}
}

// The observer reads Kafka before its transaction, and a step can have its outcome in between.
func TestAPrincipalIsInFluxForReadsFromBeforeItsEvent(t *testing.T) {
	db, ctx := migrated(t), t.Context()
	db.transact(func(tx *store.Tx) error {
		tx.Record(change.Event{Type: change.AccessGranted, Cluster: "prod", Resource: new(change.PrincipalRef("User:a"))})
		return nil
	})
	for position, want := range []map[string]bool{{"User:a": true}, {}} {
		got, err := db.PrincipalsInFlux(ctx, store.Cluster{Name: "prod", ID: "x"}, int64(position))
		must(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("since %d: %s", position, diff)
		}
	}
}
