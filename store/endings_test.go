package store_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/store"
)

func TestEndingsAreFoundByPositionAndByID(t *testing.T) {
	db := migrated(t)
	end := func(id string, state change.State) {
		c := db.file(newChange(id, change.Pending, id), time.Hour)
		db.transact(func(tx *store.Tx) error { return tx.EndChange(t.Context(), c, state, "bob", "") })
	}
	end("early", change.Rejected)
	db.file(newChange("open", change.Pending, "open"), time.Hour)
	before, err := db.Endings(t.Context(), math.MaxInt64, []string{"early", "open"})
	must(t, err)
	end("late", change.Expired)
	db.file(newChange("filed", change.Pending, "filed"), time.Hour)
	since, err := db.Endings(t.Context(), before.Position, nil)
	must(t, err)
	if !slices.Equal(before.ChangeIDs, []string{"early"}) || !slices.Equal(since.ChangeIDs, []string{"late"}) {
		t.Errorf("got %+v, and then %+v", before, since)
	}
}
