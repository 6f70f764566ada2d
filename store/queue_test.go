package store_test

import (
	"errors"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/store"
)

// claim expects to be given the change with this id, or none if that is empty.
func (db database) claim(want string, lease time.Duration) store.Claim {
	db.t.Helper()
	claim, found, err := db.Claim(db.t.Context(), []string{"prod"}, lease)
	if err != nil || found != (want != "") || found && claim.ChangeID != want {
		db.t.Fatalf("claimed %+v (%t, %v), want %q", claim, found, err, want)
	}
	return claim
}

func (db database) end(c change.Change, state change.State) {
	db.t.Helper()
	db.transact(func(tx *store.Tx) error { return tx.EndChange(db.t.Context(), c, state, "alice", "") })
}

func TestWhatMayNotRunIsNotClaimed(t *testing.T) {
	db := migrated(t)
	db.file(newChange("pending", change.Pending, "a"), time.Hour)
	db.file(newChange("expired", change.Approved, "b"), -time.Hour)
	newer, elsewhere := newChange("newer plan", change.Approved, "c"), newChange("elsewhere", change.Approved, "d")
	newer.Plan.Version, elsewhere.Cluster = change.PlanVersion+1, "staging"
	db.file(newer, time.Hour)
	db.file(elsewhere, time.Hour)
	early := db.file(newChange("early", change.Approved, "e"), time.Hour)
	early.NotBefore = &early.ExpiresAt
	db.transact(func(tx *store.Tx) error { return tx.SaveApprovals(t.Context(), early) })
	db.claim("", time.Hour)

	db.file(newChange("begun", change.Applying, "f"), -time.Hour)
	db.claim("begun", time.Hour)
}

func TestRivalClaimsNeverShareATopic(t *testing.T) {
	const changes, topics = 24, 5
	db := migrated(t)
	byID := map[string]change.Change{}
	for i := range changes {
		c := newChange(strconv.Itoa(i), change.Approved, strconv.Itoa(i%topics), strconv.Itoa((i+1)%topics))
		byID[c.ID] = db.file(c, time.Hour)
	}
	for len(byID) > 0 {
		var claimed sync.Map
		together(t, 8, func(int) error {
			claim, found, err := db.Claim(t.Context(), []string{"prod"}, time.Hour)
			if found {
				claimed.Store(claim, true)
			}
			return err
		})
		var busy []string
		for key := range claimed.Range {
			c, open := byID[key.(store.Claim).ChangeID]
			if !open || slices.Contains(busy, c.Topics[0]) || slices.Contains(busy, c.Topics[1]) {
				t.Fatalf("%+v was claimed twice, or while %q were held", key, busy)
			}
			busy = append(busy, c.Topics...)
			delete(byID, c.ID)
			db.end(c, change.Applied)
		}
		if len(busy) == 0 {
			t.Fatalf("nobody claimed any of the %d changes that are left", len(byID))
		}
	}
}

func TestLostLeaseStopsEveryWrite(t *testing.T) {
	db := migrated(t)
	c := db.file(newChange("1", change.Approved, "a"), time.Hour)
	expectLost := func(when string, claim store.Claim) {
		t.Helper()
		for name, err := range map[string]error{
			"Renew":        db.Renew(t.Context(), claim, time.Hour),
			"Release":      db.Release(t.Context(), claim, 0, ""),
			"MarkApplying": db.Transact(t.Context(), func(tx *store.Tx) error { return tx.MarkApplying(t.Context(), claim) }),
		} {
			if !errors.Is(err, store.ErrLeaseLost) {
				t.Errorf("%s %s: got %v", name, when, err)
			}
		}
	}
	lapsed := db.claim("1", -time.Second)
	expectLost("after the lease ran out", lapsed)
	successor := db.claim("1", time.Hour)
	expectLost("after a takeover", lapsed)
	db.claim("", time.Hour)
	must(t, db.Release(t.Context(), successor, 0, ""))
	expectLost("after a release", successor)
	last := db.claim("1", time.Hour)
	must(t, db.Renew(t.Context(), last, time.Hour))
	db.end(c, change.Cancelled)
	expectLost("after a cancellation", last)
}

func TestAChangeThatHasNotBegunHoldsUpNoOtherWhileItWaits(t *testing.T) {
	db := migrated(t)
	db.file(newChange("1", change.Approved, "a"), time.Hour)
	db.file(newChange("2", change.Approved, "a"), time.Hour)
	must(t, db.Release(t.Context(), db.claim("1", time.Hour), time.Hour, "waiting"))
	db.claim("2", time.Hour)
}

func TestLocksOutlastAPauseAndEndWithTheChange(t *testing.T) {
	db := migrated(t)
	first := db.file(newChange("1", change.Applying, "a", "b"), time.Hour)
	db.file(newChange("2", change.Approved, "b"), time.Hour)
	db.file(newChange("3", change.Approved, "c"), time.Hour)
	must(t, db.Release(t.Context(), db.claim("1", time.Hour), time.Hour, "waiting"))
	db.claim("3", time.Hour)
	db.claim("", time.Hour)
	db.end(first, change.Failed)
	db.claim("2", time.Hour)
}

func TestStepsSurviveAndTheRestAreSkipped(t *testing.T) {
	db := migrated(t)
	c := db.file(newChange("1", change.Applying, "a", "b"), time.Hour)
	failed := change.Step{Index: 0, State: change.StepFailed, Tries: 2, Error: `no "way"`}
	for _, step := range []change.Step{{Index: 0, State: change.StepApplying, Tries: 1}, failed} {
		db.transact(func(tx *store.Tx) error { return tx.SaveSteps(t.Context(), c.ID, []change.Step{step}) })
	}
	db.end(c, change.Failed)
	got, _, err := db.Change(t.Context(), c.ID)
	if want := []change.Step{failed, {Index: 1, State: change.StepSkipped}}; err != nil || !slices.Equal(got.Steps, want) {
		t.Errorf("got %+v, %v", got.Steps, err)
	}
}

func TestAChangeThatWasHandedBackStarvesNoOther(t *testing.T) {
	db := migrated(t)
	db.file(newChange("1 stuck", change.Approved, "a"), time.Hour)
	db.file(newChange("2 waiting", change.Approved, "b"), time.Hour)
	must(t, db.Release(t.Context(), db.claim("1 stuck", time.Hour), 0, "waiting"))
	db.file(newChange("3 later", change.Approved, "c"), time.Hour)
	for _, id := range []string{"2 waiting", "1 stuck", "3 later"} {
		db.claim(id, time.Hour)
	}
}

func TestAChangeThatCannotBeReadHoldsUpNoOther(t *testing.T) {
	db := migrated(t)
	for _, id := range []string{"a", "b", "c"} {
		db.file(newChange(id, change.Approved, id), time.Hour)
	}
	db.run(`UPDATE changes SET plan = '{"actions": 7}' WHERE id = 'a';
		INSERT INTO change_steps (change_id, index, state, tries, error) VALUES ('b', 99, 'applied', 1, '')`)
	for _, id := range []string{"a", "b", "c"} {
		turn, err := db.NextTurn(t.Context(), []string{"prod"}, time.Hour)
		if err != nil || turn.Claim == nil || turn.Claim.ChangeID != id || (turn.Start != nil) != (id == "c") {
			t.Fatalf("the turn of %s is %+v (%v)", id, turn, err)
		}
	}
}
