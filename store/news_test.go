package store_test

import (
	"errors"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/store"
)

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func TestOnlyCommittedEndingsAreTold(t *testing.T) {
	db := migrated(t)
	rejected := db.file(newChange("rejected", change.Pending, "a"), time.Hour)
	open := db.file(newChange("open", change.Pending, "b"), time.Hour)
	db.transact(func(tx *store.Tx) error { return tx.EndChange(t.Context(), rejected, change.Rejected, "bob", "") })
	errUndone := errors.New("undone")
	err := db.Transact(t.Context(), func(tx *store.Tx) error {
		return errors.Join(tx.EndChange(t.Context(), open, change.Rejected, "bob", ""), errUndone)
	})
	if !errors.Is(err, errUndone) {
		t.Fatal(err)
	}
	stored, err := db.Ended(t.Context(), []string{"rejected", "open", "unknown"})
	must(t, err)
	requireEqual(t, "in the database", stored, []string{"rejected"})
	requireEqual(t, "as told", db.EndedHere(), []string{"rejected"})
}

func TestTheQueueIsToldOnlyOfChangesThatCanBeClaimed(t *testing.T) {
	db := migrated(t)
	tells := func(work func()) bool {
		queued := db.Queued()
		work()
		return isClosed(queued)
	}
	var c change.Change
	var claim store.Claim
	approve := func(tx *store.Tx) error {
		c.State = change.Approved
		return tx.SaveApprovals(t.Context(), c)
	}
	requireEqual(t, "a pending change", tells(func() { c = db.file(newChange("first", change.Pending, "a"), time.Hour) }), false)
	requireEqual(t, "its approval", tells(func() { db.transact(approve) }), true)
	requireEqual(t, "its claim", tells(func() { claim = db.claim("first", time.Hour) }), false)
	requireEqual(t, "one that needs no approval", tells(func() { db.file(newChange("second", change.Approved, "a"), time.Hour) }), true)

	turn, err := db.NextTurn(t.Context(), []string{"prod"}, time.Hour)
	must(t, err)
	requireEqual(t, "the turn while its lock is taken", turn, store.Turn{Waiting: []string{"prod"}})
	requireEqual(t, "handing one back", tells(func() { must(t, db.Release(t.Context(), claim, 0, "")) }), true)
}
