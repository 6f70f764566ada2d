package store_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/store"
)

func TestScopeInSQLEqualsScopeInGo(t *testing.T) {
	t.Run("few rows", func(t *testing.T) { testScopes(t, 0, 0) })
	t.Run("few rows of too many topics to look up", func(t *testing.T) { testScopes(t, 0, 600) })
	t.Run("behind too many to test each", func(t *testing.T) { testScopes(t, 6000, 600) })
}

// bury adds newer changes and events, on a cluster that nobody may see.
func (db database) bury(rows int) {
	db.transact(func(tx *store.Tx) error {
		tx.Record(slices.Repeat([]change.Event{{Type: change.TopicUpdated, Cluster: "staging", Topics: []string{"payments.a"}}}, rows)...)
		return nil
	})
	_, err := db.connect().Exec(db.t.Context(), `INSERT INTO changes SELECT copy.* FROM changes c, generate_series(1, $1) i,
		jsonb_populate_record(c, jsonb_build_object('id', c.id || i)) copy WHERE c.cluster = 'staging'`, rows)
	must(db.t, err)
}

func testScopes(t *testing.T, newer, otherTopics int) {
	db := migrated(t)
	var all []change.Change
	for i, topics := range [][]string{
		{"payments.a"}, {"payments_a"}, {"paymentsXa"}, {"Payments.a"}, {"payments."}, {"old.payments.a"}, {"payments.a", "orders"},
		{"orders"}, {"orders2"}, {"a"}, {"B"}, {"-"}, {"_"}, {"7"}, {access.WholeCluster},
	} {
		all = append(all, db.file(newChange(fmt.Sprintf("chg_%02d", i), change.Pending, topics...), time.Hour))
		if i == 6 { // the later topics are known only from their events
			must(t, db.ListHistoryTopics(t.Context()))
		}
	}
	db.transact(func(tx *store.Tx) error {
		for i := range otherTopics {
			tx.Record(change.Event{Type: change.TopicUpdated, Cluster: "staging", Topics: []string{fmt.Sprint("other", i, ".a")}})
		}
		return nil
	})
	elsewhere := newChange("chg_99", change.Pending, "orders")
	elsewhere.Cluster = "staging"
	all = append(all, db.file(elsewhere, time.Hour))
	slices.Reverse(all)
	db.bury(newer)

	for _, globs := range [][]string{
		{"*"}, {"payments.*"}, {"payments.*", "orders"}, {"orders", "*"}, {"*.a"}, {"*ment*", "orders"}, {"*nothing"}, {"payments?a"}, {"?"}, {"?*"}, {"nothing"},
		{"[a-z]"}, {"[!a-z]*"}, {"[^-a]"}, {"[.a.]"}, {"[a-z_-]"}, {"[--9]"}, {"[a-z-_]"}, {"[0-9-a-c]"},
		{"*s"}, {"*.a", "ord*"}, {"*_a", "*2"}, {"?ayments.a"}, {"[pP]ayments.a"}, {"*[._]a"}, {"*s.?"}, {"*.", "*-", "*B"}, {"*.a", "p*nts_a"}, {"*pay*.a"},
	} {
		t.Run(fmt.Sprint(globs), func(t *testing.T) {
			scopes := scopeOf(t, globs...)
			var want, listed, recorded []string
			for _, c := range all {
				if scopes[c.Cluster].HasAll(c.Topics) {
					want = append(want, c.ID)
				}
			}
			changes, err := db.Changes(t.Context(), store.ChangeFilter{Visible: scopes, Limit: 100})
			must(t, err)
			for _, c := range changes {
				listed = append(listed, c.ID)
			}
			events, err := db.Events(t.Context(), store.EventFilter{Visible: scopes, Limit: 100})
			must(t, err)
			for _, event := range events {
				recorded = append(recorded, event.ChangeID)
			}
			if !slices.Equal(listed, want) || !slices.Equal(recorded, want) {
				t.Errorf("changes %q and events %q, want %q", listed, recorded, want)
			}
			oldest, err := db.Events(t.Context(), store.EventFilter{Visible: scopes, After: new(int64(0)), Limit: 1})
			must(t, err)
			if len(oldest) != min(len(want), 1) || len(want) > 0 && oldest[0].ChangeID != want[len(want)-1] {
				t.Errorf("the oldest event is %+v, want the last of %q", oldest, want)
			}
		})
	}
}

func TestChangeFilters(t *testing.T) {
	db := migrated(t)
	db.file(newChange("1", change.Pending, "a"), time.Hour)
	db.file(newChange("2", change.Applied, "a", "b"), time.Hour)
	db.file(newChange("3", change.Pending, "b"), -time.Hour)
	risky := newChange("4", change.Pending, "b")
	risky.Risk, risky.RequestedBy = change.High, "bob"
	risky = db.file(risky, time.Hour)
	risky.Approvals = []change.Approval{{By: "carol"}}
	db.transact(func(tx *store.Tx) error { return tx.SaveApprovals(t.Context(), risky) })

	type filter = store.ChangeFilter
	awaiting := func(subject string, globs ...string) filter {
		return filter{Awaiting: &store.Awaiting{Names: []string{subject}, Approver: scopeOf(t, globs...)}}
	}
	for name, c := range map[string]struct {
		filter filter
		want   string
	}{
		"none":                 {filter{}, "4321"},
		"state":                {filter{States: []change.State{change.Applied, change.Failed}}, "2"},
		"risk":                 {filter{Risks: []change.Risk{change.High}}, "4"},
		"requester":            {filter{RequestedBy: "alice"}, "321"},
		"topic, second page":   {filter{Topic: "b", Before: "4"}, "32"},
		"awaiting anyone":      {awaiting("dave"), "41"},
		"not their own":        {awaiting("alice"), "4"},
		"not approved by them": {awaiting("carol"), "1"},
		"within their grant":   {awaiting("dave", "a"), "1"},
	} {
		c.filter.Visible, c.filter.Limit = scopeOf(t), 10
		changes, err := db.Changes(t.Context(), c.filter)
		must(t, err)
		got := ""
		for _, found := range changes {
			got += found.ID
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOnlyWaitingChangesExpire(t *testing.T) {
	db := migrated(t)
	for _, state := range change.StoredStates {
		db.file(newChange(string(state), state, "a"), -time.Hour)
	}
	db.file(newChange("young", change.Pending, "a"), time.Hour)
	db.transact(func(tx *store.Tx) error {
		expired, err := tx.LockExpired(t.Context(), 100)
		if len(expired) != 2 || expired[0].ID != "approved" || expired[1].ID != "pending" {
			t.Errorf("got %+v", expired)
		}
		return err
	})
}
