package store_test

import (
	"sync"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/store"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// database is a migrated store, with its URL for what the store has no method for.
type database struct {
	*store.Store
	t   *testing.T
	url string
}

func open(t *testing.T, url string) database {
	t.Helper()
	db, err := store.Open(url)
	must(t, err)
	t.Cleanup(db.Close)
	return database{db, t, url}
}

func migrated(t *testing.T) database {
	t.Helper()
	db := open(t, testenv.Database(t))
	must(t, db.Migrate(t.Context()))
	return db
}

func (db database) transact(work func(*store.Tx) error) {
	db.t.Helper()
	must(db.t, db.Transact(db.t.Context(), work))
}

func newChange(id string, state change.State, topics ...string) change.Change {
	c := change.Change{ID: id, Cluster: "prod", State: state, RequestedBy: "alice", Risk: change.Low, Topics: topics, Plan: change.Plan{Version: change.PlanVersion}}
	for _, topic := range topics {
		c.Plan.Actions = append(c.Plan.Actions, change.Action{Kind: change.Create, Topic: topic})
	}
	return c
}

// file stores a change that locks its topics, with the event of its request.
func (db database) file(c change.Change, lifetime time.Duration) change.Change {
	db.t.Helper()
	db.transact(func(tx *store.Tx) error {
		tx.Record(c.Event(change.ChangeRequested, c.RequestedBy, ""))
		return tx.InsertChange(db.t.Context(), &c, c.Topics, lifetime)
	})
	return c
}

// scopeOf gives the cluster "prod" one grant for each glob, or one on everything.
func scopeOf(t *testing.T, globs ...string) store.Scopes {
	t.Helper()
	if len(globs) == 0 {
		globs = []string{"*"}
	}
	var caller access.Caller
	for _, glob := range globs {
		topics, err := access.ParsePatterns(glob)
		must(t, err)
		caller.Grants = append(caller.Grants, access.Grant{Role: access.Viewer, Topics: topics})
	}
	return store.Scopes{"prod": caller.Scope(access.Viewer, "prod")}
}

func together(t *testing.T, n int, work func(i int) error) {
	t.Helper()
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() {
			if err := work(i); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
}
